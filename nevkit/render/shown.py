"""Objects that print as their view, in a terminal and in a notebook."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Self

from nevkit.render import text
from nevkit.views import Part


class Shown:
    """Put it before `dict` among a class's bases."""

    def parts(self) -> Sequence[Part]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return text.render(self.parts())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        from nevkit.render import html

        return html.render(self.parts())


class View(Shown):
    """Something to look at: print it, or leave it as the last line of a notebook cell."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts

    def parts(self) -> Sequence[Part]:
        return self._parts


class ShownDict(Shown, dict[str, Any]):
    """Reads like a dict of plain values, and prints as a table."""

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
