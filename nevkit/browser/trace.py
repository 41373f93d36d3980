"""The record of an episode, which is its prediction. docs/formats.md describes it."""

from typing import Annotated, Any, Literal

import msgspec

from nevkit.core.errors import quoted
from nevkit.pages.wording import history_line
from nevkit.systemone.answers import MalformedError, decoded, unpadded

TRACE_FORMAT = 1
RULE = "fast-loop-1"

Stop = Literal["finished", "done", "blocked", "exhausted", "intervention", "error", "harness"]
"""Why the loop stopped. `finished` is the page's own word, and `done` the model's."""
Decision = Literal["act", "done", "blocked", "no target", "unusable", "no answer"]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e15)]


class Action(msgspec.Struct, kw_only=True, omit_defaults=True):
    step: int
    operation: str
    index: str
    element: str
    input: str | None = None
    """The name of the input that was typed or selected."""
    value: str | None = None
    effect: str = ""
    failure: str | None = None
    dialogs: list[str] = []
    ms: Amount = 0.0
    """With the wait for the page to settle."""

    def line(self) -> str:
        """As `recent_actions` holds it."""
        return history_line(self.operation, self.element, self.value, self.effect, self.failure)


class Turn(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One request, and what came of it."""

    step: int
    """From 1."""
    request: dict[str, Any]
    answer: Any = None
    details: dict[str, Any] = {}
    """As a line of a predictions file has them: tokens, `truncated`, `error` and so on."""
    ms: Amount = 0.0
    decision: Decision
    action: Action | None = None
    """After `done`, it is the following step's first."""
    left_out: Annotated[int, msgspec.Meta(ge=0)] = 0
    """Controls that the request had no place for."""


class Trace(msgspec.Struct, kw_only=True):
    trace_format: int
    rule: str
    episode: str
    stop: Stop = "harness"
    cause: str | None = None
    reward: float | None = None
    found: dict[str, bool] = {}
    """For each phrase of the check, whether the last page has it."""
    blocked_hosts: list[str] = []
    seconds: Amount = 0.0
    turns: list[Turn] = []
    last_page: dict[str, Any] | None = None
    """As a request's `state`."""

    @property
    def actions(self) -> list[Action]:
        return [turn.action for turn in self.turns if turn.action]


def read_trace(prediction: Any) -> Trace | None:
    """None if there is no prediction. Raises `MalformedError`."""
    if (value := decoded(prediction)) is None:
        return None
    if not isinstance(value, dict) or "trace_format" not in value:
        raise MalformedError("the prediction is not a trace. Play episodes with predict() or `run`")
    if (value["trace_format"], value.get("rule")) != (TRACE_FORMAT, RULE):
        raise MalformedError(
            f"the trace has format {quoted(value['trace_format'])} and the rule "
            f"{quoted(value.get('rule'))}, and this version reads {TRACE_FORMAT} and {RULE}"
        )
    try:
        try:
            return msgspec.convert(value, Trace)
        except msgspec.ValidationError:
            # A table pads its rows with nulls, and makes floats of whole numbers.
            return msgspec.convert(unpadded(value), Trace, strict=False)
    except msgspec.ValidationError as error:
        raise MalformedError(f"the trace is damaged ({str(error)[:200]})") from None
