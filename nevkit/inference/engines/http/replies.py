"""Reading the answer in what a server sent back."""

from collections.abc import Mapping
from typing import Any

from nevkit.core import jsontext
from nevkit.core.info import ReplyText
from nevkit.inference.engines.base import Reply
from nevkit.systemone.protocol import cut_flag, is_refusal

_MAX_NAME = 200


class UnusableError(Exception):
    """A reply that holds no answer. Its text is the row's error."""

    def __init__(self, missing: str, shape: str) -> None:
        super().__init__(f"failed (the reply has no {missing}): expected {shape}")


def systemone_reply(body: Mapping[str, Any]) -> Reply:
    """The questions that the model declined are left unanswered."""
    if "answers" not in body:
        body = _object(body.get("result"))
    if not isinstance(body.get("answers"), dict) or not body["answers"]:
        raise UnusableError("answers", '{"answers": {question name: answer, …}}')
    answers = {name: its for name, its in body["answers"].items() if not is_refusal(its)}
    usage, routed = _object(body.get("usage")), _name(_object(body.get("routing")).get("model"))
    return Reply(
        answers or None,
        error=None if answers else "refused (the model declined every question)",
        input_tokens=_count(usage.get("input_tokens")),
        output_tokens=_count(usage.get("output_tokens")),
        cost=_cost(usage.get("cost")),
        truncated=cut_flag(body),
        declined=(len(body["answers"]) - len(answers) or None) if answers else None,
        model=routed or _name(body.get("model")),
        router=routed and (_name(body.get("model")) or "router"),
    )


def chat_reply(body: Mapping[str, Any], reply_text: ReplyText) -> Reply:
    choices = body.get("choices")
    choice = _object(choices[0] if isinstance(choices, list) and choices else None)
    message, finish = _object(choice.get("message")), choice.get("finish_reason")
    content, reasoning = message.get("content"), message.get("reasoning")
    if isinstance(content, list):
        parts = [part for part in map(_object, content) if part.get("type") == "text"]
        content = "".join(str(part.get("text", "")) for part in parts)
    # A model that spends every token on reasoning has answered, with nothing.
    if content is None and (reasoning or finish in ("length", "stop", "content_filter")):
        content = ""
    if not isinstance(content, str) or finish == "error":
        raise UnusableError("message", '{"choices": [{"message": {"content": …}}]}')
    usage = _object(body.get("usage"))
    text = reply_text(content, reasoning) if isinstance(reasoning, str) else content
    return Reply(
        text,
        from_reasoning=text != content or None,
        cost=_cost(usage.get("cost")),
        truncated=cut_flag(body),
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


def _object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 <= value < 2**53 else None


def _name(value: object) -> str | None:
    return value[:_MAX_NAME] if isinstance(value, str) and value else None


def _cost(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 <= value < 2**53 else None
