"""WCI, as shared code sees it."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from nevkit.rows import Row
from nevkit.runs import Run
from nevkit.task import Benchmark, Finding, Task, Where
from nevkit.wci.protocol import APPROACHES, NAME
from nevkit.wci.systemone import SystemOneTask
from nevkit.wci.task import ApproachTask, ScenariosTask

if TYPE_CHECKING:
    from nevkit.scoring.result import Result

_DESCRIPTIONS = {
    "wci-grounding": "The page's actionable WCI nodes. The answer is a node id.",
    "wci-full": "The page's WCI nodes, landmarks and displays too. The answer is a node id.",
    "raw-html": "The start of the page's HTML. The answer is a selector.",
    "dom-outline": "An outline of the page's first elements. The answer is a selector.",
    "interactive-candidates": "A numbered list of controls. The answer is a number or a selector.",
}


class Wci(Benchmark):
    name = NAME
    overview = "all"

    def __init__(self) -> None:
        tasks = [
            *(ApproachTask(name, [name], about) for name, about in _DESCRIPTIONS.items()),
            ApproachTask("all", APPROACHES, "Every task in all five representations."),
            SystemOneTask(),
            ScenariosTask(),
        ]
        self.tasks = {task.config: task for task in tasks}
        self.hub_configs = tuple(self.tasks)

    def audit(self, task: Task, where: Where) -> Iterable[Finding]:
        from nevkit.wci.audit import findings

        return findings(task.approaches, where) if isinstance(task, ApproachTask) else ()

    def is_upstream_file(self, head: Sequence[str]) -> bool:
        from nevkit.wci.reports import is_report

        return is_report(head)

    def read_upstream(self, path: Path, rows: Callable[[str, str], Sequence[Row]]) -> list[Run]:
        from nevkit.wci.reports import read_report

        return read_report(path, rows)

    def write_upstream(self, results: Sequence["Result"]) -> object:
        from nevkit.wci.report_shape import report_of

        return report_of(results)


BENCHMARK = Wci()
