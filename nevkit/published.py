"""Whether a score may stand beside a published one."""

from collections import Counter
from collections.abc import Iterator

from nevkit.rows import COMPARABLE_DATA
from nevkit.scoring.result import Result
from nevkit.statistics.intervals import Interval, clopper_pearson
from nevkit.task import Standing


def mismatches(result: Result, standing: Standing) -> Iterator[str]:
    """The differences that make two scores measure different things."""
    signature = result.signature
    if not COMPARABLE_DATA.issuperset(signature.data.split("+")):
        yield f"{signature.data} data"
    if signature.split != standing.split:
        yield f"split {signature.split}, not {standing.split}"
    if standing.protocol is not None and signature.protocol != standing.protocol:
        yield f"protocol {signature.protocol}, not {standing.protocol}"
    for name, value in standing.options.items():
        if result.options.get(name) != value:
            yield f"{name} {result.options.get(name)}, not {value}"
    if "settings" in signature.options:
        yield f"changed settings ({signature.options['settings']})"


def is_part(result: Result, standing: Standing) -> bool:
    """Fewer rows than the split has, or than the published row was scored on."""
    scored = {verdict.id for verdict in result.leading_verdicts()}
    sizes = Counter(ref["n_rows"] for ref in result.references if ref["id"] in scored)
    published = standing.figures.get("n_rows", 0)
    return len(scored) < published or any(found < whole for whole, found in sizes.items())


def standing_interval(standing: Standing, name: str) -> Interval | None:
    """A published rate's interval, from its count: its rows are taken to be independent."""
    if (own := standing.figures.get(f"{name}_ci")) is not None:
        return own[0], own[1]
    share, count = standing.figures.get(name), standing.counts.get(name)
    return clopper_pearson(share, count) if share is not None and count else None
