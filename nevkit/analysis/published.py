"""Whether a score may stand beside a published one."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

from nevkit.core import registry
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.row import COMPARABLE_DATA
from nevkit.core.task import Task
from nevkit.scoring.result import Result
from nevkit.scoring.statistics.intervals import Interval, clopper_pearson


def published_rows(task: Task) -> Sequence[LeaderboardRow]:
    return registry.benchmark(task.benchmark).published(task)


def mismatches(
    result: Result, row: LeaderboardRow, data: Set[str] = COMPARABLE_DATA
) -> Iterator[str]:
    """The differences that make two scores measure different things. `data` is the row's kind."""
    signature = result.signature
    if not data >= set(signature.data.split("+")) and signature.data != "edited":
        yield f"{signature.data} data"
    if signature.is_edited:
        yield "edited requests"
    if signature.split != row.split:
        yield f"split {signature.split}, not {row.split}"
    if row.protocol is not None and signature.protocol != row.protocol:
        yield f"protocol {signature.protocol}, not {row.protocol}"
    for name, value in row.options.items():
        if result.options.get(name) != value:
            yield f"{name} {result.options.get(name)}, not {value}"
    # System One prescribes no settings: they belong to the model, as Laya's context does.
    if "settings" in signature.options and result.task.info.request_format == "chat":
        yield f"changed settings ({signature.options['settings']})"


def is_part(result: Result, row: LeaderboardRow | None = None) -> bool:
    """Fewer rows than the split has, or than the published row was scored on."""
    scored = {verdict.id for verdict in result.leading_verdicts()}
    if not result.task.info.is_whole(result.leading_verdicts()):
        return True
    sizes = Counter(ref["n_rows"] for ref in result.references if ref["id"] in scored)
    published = row.figures.get("n_rows", 0) if row else 0
    return len(scored) < published or any(found < whole for whole, found in sizes.items())


def published_interval(row: LeaderboardRow, name: str) -> Interval | None:
    """A published rate's interval, from its count: its rows are taken to be independent."""
    if (own := row.figures.get(f"{name}_ci")) is not None:
        return own[0], own[1]
    share, count = row.figures.get(name), row.counts.get(name)
    return clopper_pearson(share, count) if share is not None and count else None
