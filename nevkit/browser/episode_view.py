"""An episode, step by step, as a person reads it."""

from collections.abc import Mapping
from typing import Any

from nevkit.browser.endings import SUCCESS, EpisodeVerdict, trace_of, unmet
from nevkit.browser.trace import Trace, Turn
from nevkit.core.row import Row
from nevkit.core.views import Mistake, Part, Table, Text
from nevkit.systemone.records import describe, part_of
from nevkit.systemone.view import state_line

_DECISIONS = {"act": "", "done": "called the step done", "blocked": "BLOCKED"}


def view_episode(row: Row, verdict: EpisodeVerdict | None) -> list[Part]:
    facts = [(name, str(value)) for name, value in row.columns.items() if value is not None]
    trace = trace_of(row.reference, verdict.prediction)[0] if verdict else None
    if verdict is None or trace is None:
        problem = [("invalid", verdict.problem)] if verdict and verdict.problem else []
        return [Table("", (), [*facts, *problem])]
    ending = [("ending", _ending(verdict)), ("why", _why(row, trace))]
    instructions = {turn.step: _instruction(turn) for turn in trace.turns}
    lines = [
        (str(number), str(turn.step), _what(turn), f"{turn.ms:,.0f}")
        for number, turn in enumerate(trace.turns, 1)
    ]
    return [
        Table("", (), [*facts, *(line for line in ending if line[1])]),
        Text("Steps", "\n".join(f"{step}. {text}" for step, text in instructions.items())),
        Table("What the model did", ("request", "step", "decision", "ms"), lines),
        *(
            _page(f"The page at request {number}", turn.request.get("state"))
            for number, turn in enumerate(trace.turns, 1)
        ),
        *([_page("The last page", trace.last_page)] if trace.last_page else []),
    ]


def episode_mistakes(row: Row, verdict: EpisodeVerdict) -> list[Mistake]:
    if verdict.ending == SUCCESS:
        return []
    site = str(row.reference["cluster"])
    if (trace := trace_of(row.reference, verdict.prediction)[0]) is None:
        return [Mistake("no trace", site, "", "", "", verdict.problem or "no answer")]
    asked = _instruction(trace.turns[-1]) if trace.turns else ""
    chosen = "\n".join(map(_what, trace.turns[-3:]))
    return [Mistake(_ending(verdict), site, asked, chosen, "", _why(row, trace))]


def _ending(verdict: EpisodeVerdict) -> str:
    return str(verdict.ending).replace("_", " ")


def _why(row: Row, trace: Trace) -> str:
    if trace.cause or trace.reward is not None:
        return trace.cause or f"the reward is {trace.reward:g}"
    if not (check := row.reference.get("check")):
        return f"after {len(trace.actions)} actions"
    if trace.stop == "done" and check["blocked_at"]:
        return f"step {check['blocked_at']} is impossible, and was called done"
    at = [f"at step {trace.turns[-1].step}"] if trace.turns and trace.stop != "done" else []
    return "; ".join([*at, *unmet(check, trace)])


def _instruction(turn: Turn) -> str:
    asked = part_of(turn.request, "questions", "operation", "instructions", "step")
    condition = part_of(turn.request, "questions", "done", "instructions", "condition")
    return f"{asked} Done when: {condition}" if condition else str(asked)


def _what(turn: Turn) -> str:
    said = [_DECISIONS.get(turn.decision, turn.decision)]
    if turn.action:
        said += [turn.action.line(), *turn.action.dialogs]
    return "; ".join(filter(None, said))


def _page(title: str, state: Mapping[str, Any] | None) -> Text:
    parts = (part_of(state, "elements"), part_of(state, "page", "content"))
    lines = [state_line(line) for part in parts if isinstance(part, list) for line in part]
    return Text(title, "\n".join([describe(part_of(state, "page", "url")) or "", *lines]))
