"""The rule's words: wordings.toml and purposes.toml."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from nevkit.core.draws import Draws
from nevkit.pages.recorded import Control

_NOUNS = {
    "combobox": "dropdown",
    "generic": "item",
    "menuitem": "menu item",
    "menuitemcheckbox": "menu item",
    "menuitemradio": "menu item",
    "radio": "radio button",
    "treeitem": "item",
}
_PLAIN = re.compile(r"[A-Z][a-z]+")


@dataclass(frozen=True, eq=False)
class Purpose:
    label: str
    names: str
    says: Sequence[str]
    near: str = ""
    input: str = ""
    values: Sequence[str] = ()
    types: Sequence[str] = ()

    def is_near(self, other: "Purpose | None") -> bool:
        return other is not None and (self.near or self.label) == (other.near or other.label)


class Phrases:
    """Words one step, and notes whether that took a wording that only the test split has."""

    def __init__(self, draws: Draws, is_test: bool) -> None:
        self.draws, self._is_test = draws, is_test
        self.is_unseen = False

    def one_of(self, wordings: Sequence[str]) -> str:
        at = self.draws.below(len(wordings) - (not self._is_test))
        self.is_unseen |= at == len(wordings) - 1
        return wordings[at]

    def say(self, slot: str, /, **parts: str) -> str:
        return self.one_of(_data("wordings")[slot]).format(**parts)

    def quote(self, text: str) -> str:
        """A word with a capital stands out without quotes too."""
        if _PLAIN.fullmatch(text) and self.draws.chance(0.3):
            return text
        return f"“{text}”" if '"' in text or self.draws.chance(0.3) else f'"{text}"'


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def noun_of(control: Control) -> str:
    return "field" if control.operation == "FILL" else _NOUNS.get(control.role, control.role)


def plain_name(control: Control) -> str:
    """Without the marks of a form's label."""
    return control.name.rstrip(" :*") or control.name


@cache
def purposes(operation: str) -> list[Purpose]:
    return (
        [Purpose(**its) for its in _data("purposes")["click"]]
        if operation == "CLICK"
        else _fields()
    )


def purpose_of(control: Control) -> Purpose | None:
    if control.checked is not None:
        return None
    return _purpose(control.operation, control.name, control.input_type)


@lru_cache(512)
def _purpose(operation: str, name: str, input_type: str) -> Purpose | None:
    name = name.lower().strip(" :*?!.…<>←→‹›«»") or name
    known = purposes(operation)
    if found := _names(operation).fullmatch(name):
        return known[int(str(found.lastgroup)[1:])]
    return next((its for its in known if input_type in its.types), None) if input_type else None


@cache
def _names(operation: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<p{n}>{p.names})" for n, p in enumerate(purposes(operation))))


@cache
def _fields() -> list[Purpose]:
    return [Purpose(**its) for its in _data("purposes")["field"]]


@cache
def _data(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
