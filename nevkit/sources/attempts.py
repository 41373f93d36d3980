"""Trying a download again, from the Hub or any other server, and saying why it failed."""

import time
from collections.abc import Callable
from http.client import IncompleteRead
from typing import TypeVar

from nevkit.core.errors import BenchError, say
from nevkit.sources.failures import IncompleteError, is_untrusted, refusal_of, was_interrupted
from nevkit.sources.retries import is_passing, quota_reset, retry_after

T = TypeVar("T")

TRIES = 5
MAX_WAIT = 300
"""In seconds: the length of the Hub's quota window."""
# A cached copy serves the user better than a long wait.
TRIES_WITH_COPY, MAX_WAIT_WITH_COPY = 2, 5


def describe(error: BaseException) -> str:
    """A failure in a few words."""
    if refusal := refusal_of(error):
        wait = _asked_wait(error) if is_passing(refusal.status) else 0
        too_long = f": the server asks for a wait of {wait:,.0f} s, so try again after that"
        return f"HTTP {refusal.status}{too_long if wait > MAX_WAIT else ''}"
    if is_untrusted(error):
        return "its certificate is not trusted; name a file of trusted ones in SSL_CERT_FILE"
    if isinstance(error, IncompleteRead):
        return "cut off"
    if isinstance(error, IncompleteError):
        return str(error)
    cause = getattr(error, "reason", error)
    text = str(cause).partition("\n")[0][:120]
    return text if isinstance(cause, str) else f"{type(cause).__name__}: {text}"


def retrying(
    fetch: Callable[[], T],
    location: str,
    explain: Callable[[BaseException], str] = describe,
    *,
    has_copy: bool = False,
) -> T:
    """What `fetch` returns. Raises its error if that will not pass, or has not in time."""
    tries, max_wait = (TRIES_WITH_COPY, MAX_WAIT_WITH_COPY) if has_copy else (TRIES, MAX_WAIT)
    for done in range(1, tries):
        try:
            return fetch()
        except BenchError:
            raise
        except Exception as error:
            wait = max(_asked_wait(error), 2 ** (done - 1))
            if not _may_pass(error) or wait > max_wait:
                raise
            say(f"{location}: {explain(error)}. Try {done + 1} of {tries} in {wait:.0f} s.")
        time.sleep(wait)
    return fetch()


def _may_pass(error: BaseException) -> bool:
    refusal = refusal_of(error)
    return is_passing(refusal.status) if refusal else was_interrupted(error)


def _asked_wait(error: BaseException) -> float:
    if not (refusal := refusal_of(error)):
        return 0
    # The Hub states its quota on every answer, so it is the cause of a 429 only.
    reset = quota_reset(refusal.headers) if refusal.status == 429 else None
    return retry_after(refusal.headers) or reset or 0
