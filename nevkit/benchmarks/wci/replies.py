"""The text of a reply, out of whatever a user has kept of the response."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

from nevkit.benchmarks.javascript import length, tail, to_text, trim
from nevkit.core import jsontext
from nevkit.core.faults import EMPTY, FROM_REASONING, Cause, Fault
from nevkit.core.prediction import early_ending, is_absent
from nevkit.systemone.answers import MalformedError, decoded

WRAPPED = Cause(
    "wrapped_replies",
    "replies inside other JSON",
    "{n} replies look like {first}, and were judged as they stand: {ids}. Pass the reply's "
    "own text.",
)
_LONGEST_LAST_LINE, _TAIL = 120, 200
_STREAM = re.compile(r"\s*(?:event:[^\n]*\n)?data: ?\{")
_PLAN = frozenset({"actions", "final_action"})
_RESPONSE = frozenset(
    {"choices", "usage", "message", "content", "candidates", "generated_text", "output", "error"}
    | {"prediction", "response", "result", "text"}
)


class Reply(NamedTuple):
    text: str | None
    problem: str | None = None
    faults: tuple[Fault, ...] = ()


def read_reply(prediction: Any) -> Reply:
    """A whole response means the same as JSON text. All other text is the reply itself."""
    if isinstance(prediction, str):
        reply = _in_response(_json_in(prediction)) or Reply(prediction)
    else:
        reply = _of_value(prediction)
    if reply.text is None or (fault := _fault_of(reply.text)) is None:
        return reply
    return reply._replace(faults=(*reply.faults, fault))


def reply_text(content: str, reasoning: str) -> str:
    """Upstream's fall-back for a model that spent its whole reply on reasoning."""
    if trim(content) or not (reasoning := trim(reasoning)):
        return content
    last = trim(reasoning.rpartition("\n")[2])
    if length(last) <= _LONGEST_LAST_LINE and " " not in last:
        return last
    return trim(tail(reasoning, _TAIL))


def _json_in(text: str) -> Any:
    with suppress(MalformedError):
        if text.lstrip().startswith(("{", "[", '"')):
            return decoded(text)
    return None


def _fault_of(text: str) -> Fault | None:
    value = _json_in(text)
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, dict) and _RESPONSE & first.keys() and not _PLAN & first.keys():
        return Fault(WRAPPED, "a whole response, but no chat completion")
    if isinstance(first, str) and "{" in first:
        return Fault(WRAPPED, "text that was written as JSON twice")
    if _STREAM.match(text):
        return Fault(WRAPPED, "the events of a streamed response")
    return None if text.strip() else Fault(EMPTY, "has no text at all")


def _of_value(value: Any) -> Reply:
    value = value.tolist() if hasattr(value, "tolist") else value
    if is_absent(value):
        return Reply(None)
    if reply := _in_response(value):
        return reply
    # A table's reader turns the reply `12` into a number, and a user may have parsed a plan.
    if isinstance(value, Real) and not isinstance(value, bool):
        return Reply(to_text(value))
    if isinstance(value, Mapping) and _PLAN & value.keys():
        with suppress(TypeError, ValueError, RecursionError):
            return Reply(jsontext.dumps(dict(value)))
    return Reply(None, f"the prediction is of type {type(value).__name__}, not the reply's text")


def _in_response(value: Any) -> Reply | None:
    """Of a chat completion, one of its choices, or its message."""
    if isinstance(value, Mapping) and isinstance(value.get("choices"), Iterable):
        value = next(iter(value["choices"]), None)
    match value:
        case {"message": {"content": content}}:
            finish = value.get("finish_reason") or value.get("done_reason")
        case {"role": "assistant", "content": content}:
            finish = value.get("stop_reason")
        case {"message": {"role": "assistant"}}:
            content, finish = None, value.get("finish_reason")
        case _:
            return None
    if isinstance(content, list) and all(isinstance(part, Mapping) for part in content):
        content = "".join(str(part.get("text")) for part in content if part.get("type") == "text")
    if not isinstance(content, str | None):
        return None
    message = value.get("message")
    reasoning = (message if isinstance(message, Mapping) else value).get("reasoning")
    text = reply_text(content or "", reasoning if isinstance(reasoning, str) else "")
    taken = (Fault(FROM_REASONING),) if text != (content or "") else ()
    return Reply(text, faults=(*early_ending(finish), *taken))
