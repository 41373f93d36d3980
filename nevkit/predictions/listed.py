"""A list of predictions goes by position, unless its items name their rows."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from nevkit.core import jsontext
from nevkit.core.prediction import Prediction, Run, is_absent, prediction_of
from nevkit.predictions.lines import gather, is_line, line_id


@dataclass(frozen=True)
class Listed:
    in_order: Sequence[Prediction]
    lines: Sequence[Mapping[str, Any]] = ()
    """The same as the lines of a predictions file, if they have that shape."""

    @classmethod
    def of(cls, values: Sequence[Any], index: Sequence[Any] = ()) -> Self:
        """`index` is that of a Series."""
        lines: list[Mapping[str, Any]] = []
        for value in values:
            if not is_absent(value):
                if not is_line(line := _parsed(value)):
                    lines = []
                    break
                lines.append(line)
        if not lines and index and all(isinstance(id, str) for id in index):
            lines = [{"id": id, "prediction": its} for id, its in zip(index, values, strict=True)]
        return cls(list(map(prediction_of, values)), lines)

    def names_any(self, ids: Container[str]) -> bool:
        """A whole response has an `id` too, but that is no row's."""
        return any(line_id(line) in ids for line in self.lines)

    def by_id(self) -> Run:
        lines = ((f"predictions[{at}]", line) for at, line in enumerate(self.lines))
        return gather(lines, "predictions", "the list")


def _parsed(value: Any) -> Any:
    try:
        return jsontext.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None
