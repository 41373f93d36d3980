"""Mind2Web's operations and `action_reprs`, in nev-bench's terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nevkit.pages import wording
from nevkit.pages.names import tidy

OPERATIONS = {"CLICK": "CLICK", "TYPE": "FILL", "SELECT": "SELECT"}

_ENDING = re.compile(r" -> (?:(CLICK|HOVER|ENTER)\s*\Z|(TYPE|SELECT|ENTER)(?:: ?|\Z))")
_START = re.compile(r"\s*\[([^\]]{0,60})\]")
_ROLES = {"a": "link", "select": "combobox"}
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Action:
    operation: str
    """CLICK, FILL or SELECT; or HOVER or ENTER, which nev-bench has no word for."""
    role: str
    name: str
    value: str | None

    def line(self) -> str:
        return wording.action_line(self.operation, self.role, self.name, self.value)


def read_action(text: str) -> Action | None:
    """An entry is `[role or tag]  name -> OPERATION`, then `: value` for TYPE and SELECT."""
    start = _START.match(text)
    ending = start and _ENDING.search(text, start.end())
    if not start or not ending:
        return None
    word = ending[1] or ending[2]
    operation, role = OPERATIONS.get(word, word), _ROLES.get(start[1], start[1])
    if operation == "FILL" and role in ("combobox", "input", "textarea"):
        role = "textbox"
    value = text[ending.end() :] if operation in ("FILL", "SELECT") else None
    return Action(operation, role, tidy(text[start.end() : ending.start()]), value)


def spelt_value(stored: str, action: Action | None) -> str:
    """`operation.value` has lost some punctuation (`5 00 PM`) that the entry kept (`5:00 PM`)."""
    spelt = action.value if action else None
    return spelt if spelt and _WORD.findall(spelt) == _WORD.findall(stored) else stored


def recent_actions(actions: Sequence[Action | None], position: int) -> list[str]:
    """Those before the step. The list covers the whole task, its future too."""
    recent = actions[max(position - wording.MAX_RECENT_ACTIONS, 0) : position]
    if None in recent:
        raise ValueError("not an entry of action_reprs")
    return [action.line() for action in recent if action]
