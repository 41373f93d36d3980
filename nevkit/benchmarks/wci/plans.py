"""Reading a multi-step reply as a plan: its actions and its final action."""

from dataclasses import dataclass
from typing import Any

from nevkit.benchmarks.javascript import parse_json, to_text, trim

_NORMAL_TYPES = {
    "read": "observe",
    "scan": "observe",
    "think": "reason",
    "compare": "reason",
    "plan": "reason",
    "click": "act",
    "fill": "act",
    "select": "act",
    "check": "verify",
    "backtrack": "recovery",
}
_FENCE = "```"
NOT_JSON = object()


@dataclass(frozen=True, slots=True)
class Action:
    type: str = ""
    step: str = ""
    target: str = ""


@dataclass(frozen=True, slots=True)
class Plan:
    actions: tuple[Action, ...] = ()
    final_action: str = ""
    """Empty if there is none."""
    fault: str | None = None
    """Why upstream's reader throws on this reply. Such a plan is otherwise empty."""


class _MalformedError(Exception):
    pass


def normal_type(written: str) -> str:
    name = trim(written).lower()
    return _NORMAL_TYPES.get(name, name)


def read_plan(reply: str) -> Plan:
    value = json_in(reply)
    if value is NOT_JSON:
        return Plan(final_action=first_line(reply))
    if value is None:
        return Plan(fault="the reply is JSON null")
    if not isinstance(value, dict):
        return Plan()
    try:
        actions = [] if value.get("actions") is None else value["actions"]
        if not isinstance(actions, list):
            raise _MalformedError("`actions` is not a list")
        return Plan(tuple(map(_action, actions)), _text(value, "final_action"))
    except _MalformedError as error:
        return Plan(fault=str(error))


def json_in(reply: str) -> Any:
    """The JSON value that upstream finds in a reply, or `NOT_JSON`."""
    text = trim(reply)
    if (inside := fenced(text)) is not None:
        text = trim(inside[4:] if inside[:4].lower() == "json" else inside)
    start, end = text.find("{"), text.rfind("}")
    try:
        return parse_json(text[start : end + 1] if 0 <= start < end else text)
    except ValueError:
        return NOT_JSON


def fenced(text: str) -> str | None:
    """What stands between the first pair of triple backticks."""
    parts = text.split(_FENCE, 2)
    return parts[1] if len(parts) == 3 else None


def first_line(text: str) -> str:
    return trim(trim(text).partition("\n")[0])


def _action(value: object) -> Action:
    if value is None:
        raise _MalformedError("an action is null")
    if not isinstance(value, dict):
        return Action()
    kind, step = value.get("type"), value.get("step")
    if not isinstance(kind, str) and kind not in (None, 0):
        raise _MalformedError("an action's `type` is not a string")
    return Action(
        normal_type(kind or ""), "" if step is None else to_text(step), _text(value, "target")
    )


def _text(holder: dict[str, Any], key: str) -> str:
    value = holder.get(key)
    if value is not None and not isinstance(value, str):
        raise _MalformedError(f"`{key}` is not a string")
    return trim(value or "")
