"""A System One request as plain text: for each question, a context and a text for each option."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nevkit.core import jsontext
from nevkit.systemone.baselines import words
from nevkit.systemone.protocol import options_of

_INSTRUCTIONS = ("step", "condition", "goal")
_ABOUT_A_PAGE = ("elements", "page", "recent_actions")


@dataclass(frozen=True)
class Listed:
    """An entry of `state.elements`."""

    index: str
    role: str
    name: str
    within: str
    value: str
    checked: bool | None
    operations: tuple[str, ...]
    """Empty unless the entry lists them."""

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> "Listed":
        checked, operations = entry.get("checked"), entry.get("operations")
        return cls(
            plain(entry["index"]),
            plain(entry.get("role")),
            plain(entry.get("name") or entry.get("label")),
            plain(entry.get("within")),
            plain(entry.get("value")),
            checked if isinstance(checked, bool) else None,
            tuple(map(plain, operations)) if isinstance(operations, list) else (),
        )

    def line(self, description: str = "") -> str:
        """With its state and its surroundings, which an option's description leaves out."""
        ticked = {True: "checked", False: "unchecked", None: ""}[self.checked]
        parts = [ticked, self.value and f"holds {self.value}", self.within and f"in {self.within}"]
        return ", ".join(filter(None, [description or f'{self.role} "{self.name}"', *parts]))


class State:
    """A request's state, whether it is about a page or about anything else."""

    def __init__(self, state: object) -> None:
        parts: dict[str, Any] = dict(state) if isinstance(state, dict) else {"": state}
        entries, page, history = map(parts.get, _ABOUT_A_PAGE)
        self.elements: dict[str, Listed] = {}
        self.title, self.content, self.history = "", list[str](), list[str]()
        if isinstance(entries, list) and all(isinstance(e, dict) and "index" in e for e in entries):
            listed = sorted(map(Listed.of, parts.pop("elements")), key=lambda e: in_order(e.index))
            self.elements = {element.index: element for element in listed}
        if isinstance(page, dict):
            page = dict(parts.pop("page"))
            self.title, _ = plain(page.pop("title", "")), page.pop("url", "")
            self.content = list(lines_of(list(page.values())))
        if isinstance(history, list):
            self.history = list(map(plain, parts.pop("recent_actions")))
        self.facts = list(lines_of(parts))
        """All the rest, as `key: value`."""

    def element_of(self, name: str, option: str, description: str) -> Listed | None:
        """The element that an option of the question `name` stands for."""
        is_one = f"[{option}]" in description or name.endswith("target")
        return self.elements.get(option) if is_one else None

    def ranked(self, instruction: str, with_elements: bool) -> list[str]:
        """The page's lines, those that share most words with the instruction first."""
        wanted, lines = words(instruction), self._content_words
        lines = self._element_words + lines if with_elements else lines
        return [line for line, _ in sorted(lines, key=lambda its: -len(wanted & its[1]))]

    @cached_property
    def _content_words(self) -> list[tuple[str, set[str]]]:
        return [(line, words(line)) for line in self.content]

    @cached_property
    def _element_words(self) -> list[tuple[str, set[str]]]:
        return [(line, words(line)) for line in map(Listed.line, self.elements.values())]


def in_order(key: str) -> tuple[int, str]:
    """Numbers sort as numbers."""
    return len(key), key


def plain(value: object) -> str:
    """On one line."""
    text = value if isinstance(value, str) else "; ".join(lines_of(value))
    return jsontext.encodable(" ".join(text.split()))


def lines_of(value: object, key: str = "") -> Iterator[str]:
    """Each leaf of a JSON value, after the key that holds it."""
    start = f"{key}: " if key else ""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from lines_of(item, str(name))
    elif isinstance(value, list | tuple):
        if key and all(isinstance(item, str) for item in value):
            yield from [plain(start + ", ".join(value))] if value else ()
        else:
            yield from (line for item in value for line in lines_of(item, key))
    elif value is not None:
        text = value if isinstance(value, str) else jsontext.dumps(value)
        yield from (plain(start + line) for line in re.split(r"\n+", text) if line.strip())


def instruction_of(question: Mapping[str, Any]) -> tuple[str, str]:
    """What is wanted, and the rest of the question's instructions."""
    given = question.get("instructions")
    if isinstance(given, dict) and (key := next((k for k in _INSTRUCTIONS if given.get(k)), None)):
        return plain(given[key]), plain(given.get("question"))
    return plain(given), ""


def descriptions_of(question: Mapping[str, Any]) -> dict[str, str]:
    """By option."""
    criteria = question.get("criteria") or {}
    if not isinstance(criteria, dict):
        criteria = dict(zip(options_of(question), criteria, strict=False))
    return {option: plain(criteria.get(option)) for option in options_of(question)}


def context_of(state: State, name: str, question: Mapping[str, Any]) -> list[str]:
    """Its lines, the most needed first, so that a cut at the end loses least."""
    instruction, rest = instruction_of(question)
    history = [f"before: {line}" for line in reversed(state.history)]
    # Whether a step is blocked or done turns on the elements, which only a target's options show.
    is_target = any(state.element_of(name, *option) for option in descriptions_of(question).items())
    page = state.ranked(instruction, with_elements=not is_target)
    title = state.title and f"title: {state.title}"
    return list(filter(None, [instruction, rest, *history, *state.facts, title, *page]))


def options_as_text(state: State, name: str, question: Mapping[str, Any]) -> Sequence[str]:
    texts = []
    for option, description in descriptions_of(question).items():
        if element := state.element_of(name, option, description):
            # Without its number, which says nothing of the element.
            texts.append(element.line(description.replace(f"[{option}]", "", 1).strip()))
        else:
            texts.append(f"{option}: {description}" if description else option)
    return texts
