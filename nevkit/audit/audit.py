"""`audit`: the checks that any task gets, and those of the benchmark's own room."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import compress
from typing import Any

from nevkit import __version__
from nevkit.audit.baselines import baseline_findings
from nevkit.audit.overlap import overlap_findings
from nevkit.audit.questions import question_findings
from nevkit.audit.tables import audit_parts
from nevkit.audit.training import Train, training_findings
from nevkit.errors import BenchError
from nevkit.render.shown import ShownDict
from nevkit.scoring.judging import collector_paused, task_for
from nevkit.scoring.signature import Signature
from nevkit.scoring.summary import leading
from nevkit.scoring.tables import title
from nevkit.selection import SELECTION_KEYWORDS, Selection
from nevkit.task import Finding, Options, Task
from nevkit.views import Part

AUDIT_FORMAT = 1


class Audit(ShownDict):
    """Reads like a dict and prints as a list of findings. `raised` names the faults."""

    def __init__(self, task: Task, signature: Signature, findings: Sequence[Finding]) -> None:
        super().__init__(
            format=AUDIT_FORMAT,
            benchmark=signature.benchmark,
            config=signature.config,
            split=signature.split,
            protocol=signature.protocol or None,
            data=signature.data,
            n_rows=signature.n_rows,
            raised=[finding.check for finding in findings if finding.raised],
            findings=[asdict(finding) | {"ids": list(finding.ids)} for finding in findings],
            version=__version__,
        )
        heading = f"Audit of {title(signature)}, {signature.n_rows:,} rows"
        self._parts = audit_parts(heading, findings, task.brief_rates())

    def parts(self) -> Sequence[Part]:
        return self._parts


def audit(benchmark: str, *, train: Train | None = None, **keywords: Any) -> Audit:
    """Check a benchmark's rows for flaws and, given `train`, for overlap with those records.

    The keywords choose the rows, or are options for scoring the baselines.
    """
    selection = Selection.of(benchmark, keywords)
    selection = replace(selection, config=selection.config or selection.benchmark.overview)
    options = {k: v for k, v in keywords.items() if k not in SELECTION_KEYWORDS and v is not None}
    if unknown := sorted(options.keys() - selection.task.options.keys()):
        takes = ("train", "config", "split", "sample", "ids", *selection.task.keywords)
        raise BenchError(
            f"The audit of {selection.benchmark.name} does not take `{unknown[0]}`. "
            f"It takes: {', '.join((*takes, *selection.task.options))}."
        )
    with collector_paused():
        return _audit(selection, train, options)


def _audit(selection: Selection, train: Train | None, options: Options) -> Audit:
    rows = selection.rows()
    references = [row.reference for row in rows]
    task = task_for(references, selection.benchmark.name)
    scored = list(compress(rows, leading(task, references)))
    # Read first, so that a wrong path is told before the slow checks run.
    of_training = [] if train is None else training_findings(task, scored, train)
    findings = [
        *of_training,
        *baseline_findings(task, rows, options),
        *selection.benchmark.audit(task, selection.where),
        *question_findings(rows),
        *overlap_findings(selection, rows),
    ]
    return Audit(task, Signature.of(references, task.rule, {}), findings)
