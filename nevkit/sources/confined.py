"""A download that stays on one server and under a size, and tells final failures from others."""

from functools import partial
from http.client import HTTPException, InvalidURL
from urllib.error import HTTPError
from urllib.parse import urlsplit

from nevkit.core.errors import BenchError, UnreachableError
from nevkit.sources.attempts import describe, retrying
from nevkit.sources.download import TIMEOUT, is_offline, shown
from nevkit.sources.failures import IncompleteError
from nevkit.sources.opener import open_url
from nevkit.sources.text import read_at_most

# Object stores answer 403 for a file that they lack. A redirect is an error if it never ends.
_DEAD = (*range(300, 400), 400, 403, 404, 410, 414, 451)


class GoneError(BenchError):
    """Asking again would not help. The message is the reason, in a few words."""


def receive(url: str, limit: int) -> bytes:
    """Raises `GoneError`, or `UnreachableError` for a failure that may pass."""
    try:
        if not is_offline():
            return retrying(partial(_receive, url, limit), shown(url))
        cause = "offline mode is on, and it is not in the cache"
    except InvalidURL:
        cause = "not a valid address"
    except BenchError:
        raise
    except (OSError, HTTPException, IncompleteError) as error:
        cause = describe(error)
    raise UnreachableError(
        f"Cannot download {shown(url)} ({cause}). What is done stays in the cache, so try again."
    )


def _receive(url: str, limit: int) -> bytes:
    def check_redirect(to: str) -> None:
        if urlsplit(to.lower())[:2] != urlsplit(url.lower())[:2]:
            raise GoneError("redirect to another host")

    try:
        response = open_url(url, TIMEOUT, TIMEOUT, check_redirect)
    except HTTPError as error:
        error.close()
        if error.code in _DEAD:
            raise GoneError("dead link") from None
        raise
    with response:
        length = response.length or 0
        if length > limit or len(data := read_at_most(response, limit)) > limit:
            raise GoneError("too large")
    if len(data) < length:
        raise IncompleteError(f"cut off after {len(data):,} of {length:,} bytes")
    return data
