"""web4-bench, as shared code sees it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nevkit.rows import Row
from nevkit.runs import Run
from nevkit.task import Benchmark, Finding, Task, Where
from nevkit.views import Part
from nevkit.web4 import items
from nevkit.web4.source import SPLITS
from nevkit.web4.submission import is_submission, read_submission
from nevkit.web4.task import Web4Task, page_verdicts

if TYPE_CHECKING:
    from nevkit.scoring.result import Result


class Web4Bench(Benchmark):
    name = items.BENCHMARK
    hub_configs = (items.CONFIG,)

    def __init__(self) -> None:
        self.tasks = {items.CONFIG: Web4Task()}

    def audit(self, task: Task, where: Where) -> Iterable[Finding]:
        from nevkit.web4.audit import audit_rows

        source = task.open(where)
        return audit_rows([row for split in SPLITS for row in source.rows(split)])

    def is_upstream_file(self, head: Sequence[str]) -> bool:
        return is_submission(head)

    def read_upstream(self, path: Path, rows: Callable[[str, str], Sequence[Row]]) -> list[Run]:
        known = {row.id: row.reference for split in SPLITS for row in rows(items.CONFIG, split)}
        return [read_submission(path, known)]

    def write_upstream(self, results: Sequence["Result"]) -> object:
        from nevkit.web4.score_object import score_object

        verdicts = page_verdicts([verdict for result in results for verdict in result.verdicts])
        run, sheet = results[0].run, verdicts[0].sheet
        name = {"engine": run.name, "engineVersion": run.name} if run else {}
        known = name | {"dataset": sheet.reference["version"], "repeats": sheet.repeats}
        meta = results[0].options.get("meta") or {}
        # A submission's own meta comes back unchanged; any other lacks what upstream requires.
        return score_object(verdicts, meta if "dataset" in meta else known | meta, run)

    def submit(self, result: "Result", out: Path, facts: Mapping[str, Any]) -> Sequence[Part]:
        from nevkit.web4.entry import write_entry

        return write_entry(result, out, facts).parts()


BENCHMARK = Web4Bench()
