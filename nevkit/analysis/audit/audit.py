"""`audit`: the checks that any task gets, and the benchmark's own."""

from dataclasses import asdict, replace
from itertools import compress

from nevkit import __version__
from nevkit.analysis.audit.baselines import baseline_findings
from nevkit.analysis.audit.overlap import overlap_findings
from nevkit.analysis.audit.questions import question_findings
from nevkit.analysis.audit.tables import audit_parts
from nevkit.analysis.audit.training import Train, training_findings
from nevkit.core.errors import BenchError
from nevkit.render.shown import ShownDict
from nevkit.scoring.judging import collector_paused, resolve_options
from nevkit.scoring.score import Scoring
from nevkit.scoring.signature import Signature
from nevkit.scoring.summary import leading
from nevkit.scoring.tables import title

AUDIT_FORMAT = 1
_ABOUT = ("benchmark", "config", "split", "protocol", "data", "n_rows")


@collector_paused()
def audit(scoring: Scoring, train: Train | None) -> ShownDict:
    """Check a benchmark's rows for flaws and, given `train`, for overlap with those records."""
    benchmark = scoring.selection.benchmark
    config = scoring.selection.config or benchmark.overview
    selection = replace(scoring.selection, config=config, skips_broken=True)
    task = selection.task
    if task.info.request_format == "episode":
        raise BenchError(
            f"The episodes of {task} have no requests until they are played. Audit a config of "
            "labelled steps, or run a baseline on this one."
        )
    resolve_options(task, [], scoring.options)
    references = selection.references()
    scored = compress(selection.rows(), leading(task, references))
    # Read first, so that a wrong path is told before the slow checks run.
    of_training = [] if train is None else training_findings(task, scored, train)
    findings = [
        *of_training,
        *baseline_findings(selection, scoring.options),
        *benchmark.audit(task, selection.data_options),
        *question_findings(selection.rows()),
        *overlap_findings(selection),
    ]
    signature = Signature.of(references, task.info.rule, {})
    values = {
        "format": AUDIT_FORMAT,
        **{key: getattr(signature, key) or None for key in _ABOUT},
        "raised": [finding.check for finding in findings if finding.raised],
        "findings": [asdict(finding) | {"ids": list(finding.ids)} for finding in findings],
        "version": __version__,
    }
    heading = f"Audit of {title(signature)}, {signature.n_rows:,} rows"
    return ShownDict(values, audit_parts(heading, findings, task.info.brief_rates))
