"""web4-bench, as shared code sees it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from nevkit.benchmarks.web4 import items
from nevkit.benchmarks.web4.entry import write_entry
from nevkit.benchmarks.web4.judging import RULES_ENGINE
from nevkit.benchmarks.web4.meta import FACTS
from nevkit.benchmarks.web4.published import published_rows
from nevkit.benchmarks.web4.rules import RULES
from nevkit.benchmarks.web4.score_object import score_object_of
from nevkit.benchmarks.web4.source import SPLITS
from nevkit.benchmarks.web4.submission import is_submission, read_submission
from nevkit.benchmarks.web4.task import Web4Task
from nevkit.core.benchmark import Benchmark, Finding, ReferencesOf, Submission, UpstreamFormat
from nevkit.core.options import DataOptions
from nevkit.core.prediction import Run
from nevkit.core.probe import Probe
from nevkit.core.task import Task
from nevkit.systemone.baselines import BASELINES


def _audit(task: Task, options: DataOptions) -> Iterable[Finding]:
    from nevkit.benchmarks.web4.audit import audit_rows

    source = task.open(options)
    return audit_rows([row for split in SPLITS for row in source.rows(split)])


def _probes(task: Task, options: DataOptions) -> Sequence[Probe]:
    from nevkit.benchmarks.web4.probes import PROBES

    return PROBES


def _read(path: Path, rows: ReferencesOf) -> list[Run]:
    known = {ref["id"]: ref for split in SPLITS for ref in rows(items.CONFIG, split)}
    return [read_submission(path, known)]


BENCHMARK = Benchmark(
    name=items.BENCHMARK,
    description="decide what a page shows",
    homepage="https://github.com/shd8/web4kit",
    license="mit",
    citation="@misc{web4kit, title = {web4kit}, author = {Gómez Graciani, Fernando}, "
    "url = {https://github.com/shd8/web4kit}}",
    configs=[Web4Task()],
    caveat="Where an engine is unreliable, web4 lets the site's fixed rules (`rules`) or defaults "
    "choose instead, as for all of these: their share is 0%. That is why `random` leads on "
    "decision accuracy, level with the rules. So judge a model by the other two figures.",
    baselines=lambda task: {**BASELINES, RULES_ENGINE: RULES},
    published=lambda task: published_rows(),
    audit=_audit,
    probes=_probes,
    upstream_format=UpstreamFormat(is_submission, _read, score_object_of),
    submission=Submission(list(FACTS.values()), write_entry),
)
