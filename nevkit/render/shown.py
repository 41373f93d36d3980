"""Objects that print as their view, in a terminal and in a notebook."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, Self

from nevkit.core.views import Part
from nevkit.render import html, text


class Shown:
    """Something to look at: print it, or leave it as the last line of a notebook cell."""

    def __init__(self, parts: Sequence[Part], warnings: Sequence[str] = ()) -> None:
        """`warnings` are for the public function or the command that made it to emit."""
        self._parts, self.warnings = parts, warnings

    def parts(self) -> Sequence[Part]:
        return self._parts

    def __repr__(self) -> str:
        return text.render(self.parts())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return html.render(self.parts())


class ShownDict(Shown, dict[str, Any]):
    """Reads like a dict of plain values, and prints as a table."""

    def __init__(
        self, values: Mapping[str, Any], parts: Sequence[Part], warnings: Sequence[str] = ()
    ) -> None:
        super().__init__(parts, warnings)
        self.update(values)

    def __reduce__(self) -> tuple[type[dict[str, Any]], tuple[dict[str, Any]]]:
        # A stored one is its values; the rest would tie it to this version.
        return dict, (dict(self),)

    def __copy__(self) -> Self:
        copied = dict.__new__(type(self))
        copied.update(self)
        vars(copied).update(vars(self))
        return copied

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        copied = self.__copy__()
        copied.update(deepcopy(dict(self), memo))
        return copied
