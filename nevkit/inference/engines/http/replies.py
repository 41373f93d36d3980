"""Reading what a server sent back: an answer, a complaint, or a time to wait."""

from collections.abc import Mapping
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import printable
from nevkit.inference.engines.base import Reply

MAX_DETAIL = 200


class UnusableError(Exception):
    """A reply that holds no answer. Its text is the row's error."""

    def __init__(self, missing: str, shape: str) -> None:
        super().__init__(f"failed (the reply has no {missing}): expected {shape}")


def systemone_reply(body: Mapping[str, Any]) -> Reply:
    if not isinstance(body.get("answers"), dict) or not body["answers"]:
        raise UnusableError("answers", '{"answers": {question name: answer, …}}')
    usage = _object(body.get("usage"))
    return Reply(
        body["answers"],
        input_tokens=_count(usage.get("input_tokens")),
        output_tokens=_count(usage.get("output_tokens")),
        truncated=True in (body.get("truncated"), usage.get("truncated")) or None,
        model=_name(body.get("model")),
    )


def chat_reply(body: Mapping[str, Any]) -> Reply:
    choices = body.get("choices")
    choice = _object(choices[0] if isinstance(choices, list) and choices else None)
    content, finish = _object(choice.get("message")).get("content"), choice.get("finish_reason")
    if isinstance(content, list):
        parts = [part for part in map(_object, content) if part.get("type") == "text"]
        content = "".join(str(part.get("text", "")) for part in parts)
    # A model that spends every token on reasoning has answered, with nothing.
    if content is None and finish in ("length", "stop", "content_filter"):
        content = ""
    if not isinstance(content, str) or finish == "error":
        raise UnusableError("message", '{"choices": [{"message": {"content": …}}]}')
    usage = _object(body.get("usage"))
    return Reply(
        content,
        input_tokens=_count(usage.get("prompt_tokens")),
        output_tokens=_count(usage.get("completion_tokens")),
        finish_reason=_name(finish),
        model=_name(body.get("model")),
    )


def parsed(text: str) -> Mapping[str, Any] | None:
    try:
        return _object(jsontext.loads(text))
    except ValueError:
        return None


def inner_status(body: Mapping[str, Any] | None) -> int | None:
    """OpenRouter reports a provider's failure inside a reply of status 200."""
    code = _object(_object(body).get("error")).get("code")
    return code if type(code) is int and 400 <= code < 600 else None


def complaint(text: str) -> str:
    """The words of an error body, on one short line."""
    said: Any = parsed(text) or text
    for _ in range(4):
        if isinstance(said, list) and said:
            said = said[0]
        if isinstance(said, dict):
            keys = ("detail", "error", "message", "msg")
            said = next((said[key] for key in keys if said.get(key)), said)
    words = said if isinstance(said, str) else jsontext.dumps(said)
    line = " ".join(words[: 4 * MAX_DETAIL].split())
    return printable(line if len(line) <= MAX_DETAIL else line[: MAX_DETAIL - 1] + "…")


def _object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**53 else None


def _name(value: object) -> str | None:
    return value[:MAX_DETAIL] if isinstance(value, str) and value else None
