"""How the package speaks up: errors, warnings and progress messages."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_LIBRARIES = ("nevkit", "datasets", "evaluate", "contextlib")
LONG_WARNING = 160
"""Characters. A longer warning is shown once in a process."""
_shown: set[str] = set()


class BenchError(ValueError):
    """Bad input. The message names the location, the cause and the fix."""


class UnreachableError(BenchError, ConnectionError):
    """A source that has to be downloaded could not be had."""


class MixedError(BenchError):
    """The model changed at an unknown moment, so the answers given may be of two."""


class AllRefusedError(BenchError):
    """A run has stopped early, with no answer at all."""


class KeywordError(BenchError, TypeError):
    """A keyword that a function, a benchmark or a config does not take."""


class BenchWarning(UserWarning):
    """Something that changes what a result is worth, but does not stop it."""


def check_keywords(owner: str, given: Iterable[str], taken: Iterable[str]) -> None:
    known = list(dict.fromkeys(taken))
    if unknown := [name for name in given if name not in known]:
        close = get_close_matches(unknown[0], known, 1, 0.8)
        hint = f" Did you mean `{close[0]}`?" if close else ""
        listed = f" It takes: {', '.join(known)}." if known else " Leave it out."
        raise KeywordError(f"{owner} does not take `{unknown[0]}`.{hint}{listed}")


def warn(*messages: str) -> None:
    """Emit each warning once, pointing at the user's own line.

    Only public functions and commands call this. All other code returns its warnings.
    """
    level, frame = 1, sys._getframe()
    while frame.f_back and (
        str(frame.f_globals.get("__name__")).partition(".")[0] in _LIBRARIES
        or "_NEVKIT_BENCHMARK" in frame.f_globals
    ):
        level, frame = level + 1, frame.f_back
    module = str(frame.f_globals.get("__name__"))
    for message in map(printable, dict.fromkeys(messages)):
        # Python's own memory goes by line, and is wiped whenever a library touches a filter.
        once = len(message) > LONG_WARNING and _is_just_shown(message, module, frame.f_lineno)
        if once and message in _shown:
            continue
        warnings.warn(message, BenchWarning, stacklevel=level)
        if once:
            _shown.add(message)


def _is_just_shown(message: str, module: str, line: int) -> bool:
    """Not so if it is recorded, or if a filter raises it, ignores it or asks for it every time."""
    # `catch_warnings(record=True)` leaves no public sign: it has warnings appended to its list.
    receiver = getattr(warnings, "_showwarnmsg_impl", None)
    if isinstance(getattr(receiver, "__self__", None), list):
        return False
    actions = (
        action
        for action, text, category, where, at in warnings.filters
        if issubclass(BenchWarning, category)
        and _matches(text, message)
        and _matches(where, module)
        and at in (0, line)
    )
    return next(actions, "default") in ("default", "module", "once")


def _matches(pattern: re.Pattern[str] | str | None, text: str) -> bool:
    return bool(pattern.match(text)) if isinstance(pattern, re.Pattern) else pattern in (None, text)


@contextmanager
def emitting(messages: list[str]) -> Iterator[list[str]]:
    """Emit what the list holds when the block ends, even by an error that a warning explains."""
    try:
        yield messages
    finally:
        warn(*messages)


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
