"""A request, as a script reads it."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from nevkit.core.row import Request

_PAST = re.compile(r'(\w+) \[(\d+)\] (\w+) "(.*?)"(?: ← "(.*)")? → (.*)')


class Control(NamedTuple):
    number: str
    role: str
    name: str
    within: str = ""
    value: str = ""
    checked: bool = False


class Past(NamedTuple):
    operation: str
    number: str
    role: str
    name: str
    value: str
    outcome: str


class Move(NamedTuple):
    operation: str
    number: str
    text: str | None = None
    """What is typed or selected. None if it does not matter."""


Moves = list[Move]
"""All that are right now. None at all means BLOCKED."""


class Screen:
    def __init__(self, request: Request, instruction: str) -> None:
        state: Any = request["state"]
        self.instruction = instruction
        self.controls = [
            Control(its["index"], **{key: its[key] for key in Control._fields if key in its})
            for its in state["elements"]
        ]
        self.lines = [line.partition(": ")[2] for line in state["page"]["content"]]
        self.text = "\n".join(self.lines)
        self.title: str = state["page"]["title"]
        values = (q["criteria"] for name, q in request["questions"].items() if "value_" in name)
        self.inputs: list[str] = list(next(values, {}).values())
        """Known only where the page has a field."""
        found = filter(None, map(_PAST.fullmatch, state["recent_actions"]))
        self.history = [Past(*line.groups("")) for line in found]

    def said(self, pattern: str) -> tuple[str, ...]:
        """The parts of the instruction that the pattern's groups match."""
        found = re.search(pattern, self.instruction)
        if found is None:
            raise LookupError(pattern)
        return found.groups("")

    def named(self, *names: str, within: str = "") -> list[Control]:
        return [its for its in self.controls if its.name in names and within in its.within]

    def with_role(self, *roles: str) -> list[Control]:
        return [its for its in self.controls if its.role in roles]

    def click(self, *names: str, within: str = "") -> Moves:
        return clicks(self.named(*names, within=within))


def clicks(controls: Iterable[Control]) -> Moves:
    return [Move("CLICK", control.number) for control in controls]


def enter(controls: Iterable[Control], text: str) -> Moves:
    """In those that do not hold it yet. A password field shows only that it holds something."""
    return [
        Move("SELECT" if its.role in ("combobox", "listbox") else "FILL", its.number, text)
        for its in controls
        if its.value != " ".join(text.split()) and set(its.value) != {"•"}
    ]
