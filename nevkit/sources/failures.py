"""What a failed download says, whichever HTTP library raised it."""

import ssl
from collections.abc import Iterator, Mapping
from http.client import IncompleteRead
from typing import NamedTuple
from urllib.error import HTTPError, URLError

_DROPPED = (ConnectionResetError, ConnectionAbortedError, BrokenPipeError, ssl.SSLEOFError)
# By name, because `huggingface_hub` uses requests, httpx or httpx2, depending on its version.
_DROPPED_NAMES = {"ChunkedEncodingError", "ReadError", "ReadTimeout", "RemoteProtocolError"}


class IncompleteError(Exception):
    """A download ended without an error, but not all of it came."""


class Refusal(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """Their names are in lower case."""


def refusal_of(error: BaseException) -> Refusal | None:
    """The server's answer, if there was one."""
    # An error raised while an earlier answer was handled is not about that answer.
    for cause in _causes(error, implicit=False):
        response = cause if isinstance(cause, HTTPError) else getattr(cause, "response", None)
        status = getattr(response, "status_code", None) or getattr(response, "code", None)
        if response is not None and status:
            return Refusal(status, {name.lower(): text for name, text in response.headers.items()})
    return None


def was_interrupted(error: BaseException) -> bool:
    """Whether a connection was made, and then dropped or fell silent."""
    for cause in _causes(error):
        name = type(cause).__name__
        # Both wrap a timeout on connecting, which is how a missing network looks.
        if isinstance(cause, URLError) or name == "ConnectTimeout":
            return isinstance(getattr(cause, "reason", None), _DROPPED)
        if name in _DROPPED_NAMES or isinstance(
            cause, (*_DROPPED, TimeoutError, IncompleteRead, IncompleteError)
        ):
            return True
    return False


def is_untrusted(error: BaseException) -> bool:
    return any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error))


def _causes(error: BaseException | None, *, implicit: bool = True) -> Iterator[BaseException]:
    """The error and those that it wraps, from the outside in."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (error.__context__ if implicit else None)
