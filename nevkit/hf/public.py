"""What all public functions share: their argument types, and how keywords and warnings pass."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, Protocol, TypeVar

from nevkit.core.errors import check_keywords, emitting
from nevkit.predictions.selection import Selection
from nevkit.render.shown import Shown

P = ParamSpec("P")
T = TypeVar("T")
_Shown = TypeVar("_Shown", bound=Shown)


class Table(Protocol):
    @property
    def columns(self) -> Any: ...


PathLike = str | os.PathLike[str]
Rows = Iterable[Any] | Table
"""A `Dataset`, a `DatasetDict`, a DataFrame, or a list of rows."""
Predictions = PathLike | Rows
"""A file, a table, an `{id: prediction}` mapping, a list, or a score."""

_OF_ANY_SCORING = ("by", "flat", "per_row", "resample", "model")


def emitted(selection: Selection, work: Callable[[], _Shown]) -> _Shown:
    """Do the work, and emit the warnings of its data and then those of its outcome."""
    with emitting(selection.warnings) as warnings:
        outcome = work()
        warnings += outcome.warnings
    return outcome


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Answer a mistyped keyword with the ones that there are.

    So that one dict of keywords can serve every call, any keyword may be None, and a function
    that scores takes those of `score` that have no effect on it.
    """
    taken = inspect.signature(function).parameters

    @functools.wraps(function)
    def checked(*args: P.args, **keywords: P.kwargs) -> T:
        others = {name: keywords.pop(name) for name in list(keywords) if name not in taken}
        idle = _OF_ANY_SCORING if "ds" in taken else ()
        stated = [name for name, value in others.items() if value is not None and name not in idle]
        check_keywords(f"{function.__module__}.{function.__name__}", stated, taken)
        return function(*args, **keywords)

    return checked
