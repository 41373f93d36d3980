"""What a page may say of private rows: numbers, ids and the protocol's own words, and no more."""

from collections import Counter
from collections.abc import Sequence

from nevkit.analysis.report.entry import Entry
from nevkit.core.verdict import Graded

WITHHELD = "(withheld)"
_OPEN_COLUMNS = frozenset({"split", "config", "source", "operation", "done", "n_options"})


class Aliases:
    """Numbered names for the groups of private columns, the same everywhere on a page."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._hides = any(entry.withheld for entry in entries)
        self._names: dict[tuple[str, str], str] = {}
        self._counts: Counter[str] = Counter()

    def of(self, column: str, group: str) -> str:
        if not self._hides or column in _OPEN_COLUMNS:
            return group
        if (column, group) not in self._names:
            self._counts[column] += 1
            self._names[column, group] = f"{column} {self._counts[column]}"
        return self._names[column, group]


def open_option(question: Graded, option: object) -> str:
    """An option's name, unless it may be page text. An element's number is not."""
    if isinstance(option, bool):
        return "yes" if option else "no"
    if question.kind == "target" and str(option).isdigit():
        return f"element {option}"
    return str(option) if question.kind == "operation" else WITHHELD
