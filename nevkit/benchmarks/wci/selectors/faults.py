"""The two ways in which a selector gives no answer, and the limits on an untrusted one."""

import time

MAX_LENGTH = 200_000
MAX_SECONDS = 5.0


class SelectorError(Exception):
    pass


class InvalidSelectorError(SelectorError):
    """Playwright raises an error for it too."""


class UnsupportedError(SelectorError):
    """It may well be valid, but its matches cannot be told here."""


class TooCostlyError(UnsupportedError):
    def __init__(self) -> None:
        super().__init__("it is too long, too deeply nested or too slow")


class Deadline:
    def __init__(self) -> None:
        self._end = time.monotonic() + MAX_SECONDS

    def left(self) -> float:
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise TooCostlyError
        return seconds
