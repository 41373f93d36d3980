"""The three ways in which the package speaks up: an error, a warning and a remark."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_LIBRARIES = ("nevkit", "datasets", "evaluate", "contextlib")


class BenchError(ValueError):
    """Bad input. The message names the place, the cause and the mend."""


class UnreachableError(BenchError, ConnectionError):
    """A source that has to be downloaded could not be had."""


class BenchWarning(UserWarning):
    """Something that changes what a result is worth, but does not stop it."""


def warn(message: str) -> None:
    """The warning points at the user's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in _LIBRARIES:
        level, frame = level + 1, frame.f_back
    warnings.warn(printable(message), BenchWarning, stacklevel=level)


@contextmanager
def hushed() -> Iterator[None]:
    """For scores made on the way to something else."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", BenchWarning)
        yield


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Spell out what a terminal would act on or cannot encode. Line feeds stay."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text
    )


def quoted(value: object, limit: int = 80) -> str:
    """An untrusted value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def some(values: Iterable[object], limit: int = 3) -> str:
    """The first few values, and how many more there are."""
    listed = list(values)
    shown = ", ".join(quoted(value, 120) for value in listed[:limit])
    return shown if len(listed) <= limit else f"{shown} and {len(listed) - limit:,} more"
