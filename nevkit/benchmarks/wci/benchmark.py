"""WCI, as shared code sees it."""

from collections.abc import Iterable, Mapping, Sequence

from nevkit.benchmarks.wci.leaderboard import board, published_rows
from nevkit.benchmarks.wci.protocol import APPROACHES, NAME
from nevkit.benchmarks.wci.report_shape import report_of
from nevkit.benchmarks.wci.reports import is_report, read_report
from nevkit.benchmarks.wci.systemone import SystemOneTask
from nevkit.benchmarks.wci.task import ApproachTask, ScenariosConfig
from nevkit.core.benchmark import Baseline, Benchmark, Finding, UpstreamFormat
from nevkit.core.options import DataOptions
from nevkit.core.probe import Probe
from nevkit.core.task import Task
from nevkit.systemone import baselines

_DESCRIPTIONS = {
    "wci-grounding": "The page's actionable WCI nodes. The answer is a node id.",
    "wci-full": "The page's WCI nodes, landmarks and displays too. The answer is a node id.",
    "raw-html": "The start of the page's HTML. The answer is a selector.",
    "dom-outline": "An outline of the page's first elements. The answer is a selector.",
    "interactive-candidates": "A numbered list of controls. The answer is a number or a selector.",
}


def _approaches(task: Task) -> Sequence[str]:
    return task.approaches if isinstance(task, ApproachTask) else ()


def _baselines(task: Task) -> Mapping[str, Baseline]:
    from nevkit.benchmarks.wci.baselines import BASELINES

    return BASELINES if _approaches(task) else baselines.BASELINES


def _audit(task: Task, options: DataOptions) -> Iterable[Finding]:
    from nevkit.benchmarks.wci.audit import findings

    return findings(_approaches(task), options) if _approaches(task) else ()


def _probes(task: Task, options: DataOptions) -> Sequence[Probe]:
    from nevkit.benchmarks.wci.probes import prompt_probes
    from nevkit.systemone.probes import STEP_PROBES

    return prompt_probes(options) if _approaches(task) else STEP_PROBES


BENCHMARK = Benchmark(
    name=NAME,
    description="name the control for a goal",
    homepage="https://github.com/amirrezaalasti/webcontextinterface",
    license="cc-by-4.0",
    citation="@misc{wci, title = {Web Context Interface}, author = {{WCI Contributors}}, "
    "doi = {10.5281/zenodo.20434088}}",
    configs=[
        *(ApproachTask(name, [name], about) for name, about in _DESCRIPTIONS.items()),
        ApproachTask("all", APPROACHES, "Every task in all five representations."),
        SystemOneTask(),
        ScenariosConfig(),
    ],
    overview="all",
    caveat="`goal-blind` never reads the goal: some of the prompts give the answer away.",
    baselines=_baselines,
    published=lambda task: published_rows(_approaches(task)) if _approaches(task) else (),
    board=lambda task, rows: board(rows) if len(_approaches(task)) > 1 else None,
    audit=_audit,
    probes=_probes,
    upstream_format=UpstreamFormat(is_report, read_report, report_of),
)
