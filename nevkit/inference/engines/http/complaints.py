"""An error as a server words it, in whichever of the usual shapes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import printable

MAX_DETAIL = 200
_SEARCHED = 4000
_UNSTATED = 400


@dataclass(frozen=True)
class Complaint:
    status: int
    code: object = None
    """The server's own number or name for it."""
    text: str = field(default="", repr=False)
    """The error's JSON, or the whole body. It may quote the request, or a key."""
    wait: float | None = None
    """The seconds that its headers ask for."""

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text[:_SEARCHED], re.IGNORECASE))

    def names(self, word: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", self.text[:_SEARCHED]))


def complaint_in(status: int, body: Any, text: str, wait: float | None) -> Complaint | None:
    """None for a reply that reports no error. OpenRouter and Cloudflare may do so under 200."""
    error = _error_in(body) if isinstance(body, dict) else None
    code = error.get("code") if error else None
    if 200 <= status < 300:
        if type(code) is int and 400 <= code < 600:
            return Complaint(code, code, jsontext.dumps(error), wait)
        if not isinstance(body, dict) or body.get("success") is not False:
            return None
        status = _UNSTATED
    return Complaint(status, code, text, wait)


def words_of(text: str) -> str:
    """What an error's body says, on one short line."""
    try:
        said = jsontext.loads(text)
    except ValueError:
        said = text
    for _ in range(4):
        if isinstance(said, list) and said:
            said = said[0]
        if isinstance(said, dict):
            keys = ("detail", "error", "errors", "message", "msg")
            said = next((said[key] for key in keys if said.get(key)), said)
    words = said if isinstance(said, str) else jsontext.dumps(said)
    line = " ".join(words[: 4 * MAX_DETAIL].split())
    return printable(line if len(line) <= MAX_DETAIL else line[: MAX_DETAIL - 1] + "…")


def _error_in(body: Mapping[str, Any]) -> Mapping[str, Any] | None:
    match body:
        case {"error": dict(error)} | {"errors": [dict(error), *_]}:
            return error
        case {"choices": [{"error": dict(error)}, *_]}:
            return error
    return None
