"""A list of predictions goes by position, unless its items name their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from nevkit.core import jsontext
from nevkit.core.errors import quoted
from nevkit.core.faults import MISPLACED, Fault
from nevkit.core.prediction import Prediction, Run, is_absent, prediction_of
from nevkit.core.row import Reference
from nevkit.predictions.lines import gather, is_line, line_id

Lines = Sequence[Mapping[str, Any]]
_ID_KEYS = ("custom_id", "row_id", "id")


class _Named(NamedTuple):
    """An item that carries an id."""

    id: str
    line: Mapping[str, Any] | None
    """The item as a predictions file has it. None where the id is too doubtful to join on."""
    means_a_row: bool = False
    """Otherwise the id may be a response's own, and matters only if a row has it."""


@dataclass(frozen=True)
class Listed:
    in_order: Sequence[Prediction]
    named: Sequence[_Named | None]
    lines: Lines = ()
    """The same as the lines of a predictions file, if they have that shape."""

    @classmethod
    def of(cls, values: Sequence[Any], index: Sequence[Any] = ()) -> Self:
        """`index` is that of a Series."""
        items = list(map(_parsed, values))
        named, lines = list(map(_named, items)), [its for its in items if not is_absent(its)]
        if not all(map(is_line, lines)):
            lines = []
        if not lines and index and all(isinstance(id, str) for id in index):
            lines = [{"id": id, "prediction": its} for id, its in zip(index, values, strict=True)]
        elif index and not any(named) and list(index) != list(range(len(index))):
            named = [_Named(str(id), None) for id in index]
        return cls(list(map(prediction_of, values)), named, lines)

    def lines_for(self, references: Sequence[Reference]) -> Lines:
        """Empty unless the items name these rows, and so go by id."""
        ids = {reference["id"] for reference in references}
        if any(line_id(line) in ids for line in self.lines):
            return self.lines
        pairs = zip(self._named_for(references), self.in_order, strict=True)
        given = [named for named, prediction in pairs if prediction.value is not None]
        found = {its.id: its.line for its in given if its and its.line and its.id in ids}
        return list(found.values()) if len(found) == len(given) else []

    def misplaced(self, references: Sequence[Reference]) -> list[tuple[str, Fault]]:
        """The rows that position pairs with an item whose id says otherwise."""
        ids = {reference["id"] for reference in references}
        return [
            (reference["id"], Fault(MISPLACED, quoted(its.id, 120)))
            for its, reference in zip(self._named_for(references), references, strict=False)
            if its and its.id != reference["id"] and (its.means_a_row or its.id in ids)
        ]

    def _named_for(self, references: Sequence[Reference]) -> Sequence[_Named | None]:
        """Where a question is called `id`, that key holds an answer."""
        is_asked = any(self.named) and any("id" in its.get("questions", ()) for its in references)
        return [None] * len(self.named) if is_asked else self.named


def run_of(lines: Lines) -> Run:
    placed = ((f"predictions[{at}]", line) for at, line in enumerate(lines))
    return gather(placed, "predictions", "the list")


def _named(item: Any) -> _Named | None:
    if isinstance(item, list | tuple) and len(item) == 2:
        line = {"id": item[0], "prediction": item[1]}
        id = line_id(line)
        return _Named(id, line) if id else None
    if not isinstance(item, Mapping):
        return None
    if isinstance(meta := item.get("_meta"), Mapping) and (id := line_id(meta)):
        key = "_meta"
    else:
        key = next((key for key in _ID_KEYS if not is_absent(item.get(key))), "")
        id = line_id({"id": item[key]}) if key else None
    if id is None:
        return None
    rest = {name: value for name, value in item.items() if name != key}
    line = rest | {"id": id}
    means_a_row = key != "id" or not item.keys().isdisjoint(("prediction", "response"))
    return _Named(id, line if is_line(line) else {"id": id, "prediction": rest}, means_a_row)


def _parsed(value: Any) -> Any:
    if not isinstance(value, str) or ('id"' not in value and '"meta"' not in value):
        return value
    try:
        return jsontext.loads(value)
    except ValueError:
        return value
