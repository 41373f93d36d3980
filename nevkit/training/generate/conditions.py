"""Records that ask whether a condition holds.

A condition is about something that an action changed. They come in pairs, one true and one false,
on the same page and with the same history: that before the action or that after it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from nevkit.core.draws import Draws
from nevkit.pages.recorded import Control, Move, Page
from nevkit.pages.wording import MAX_RECENT_ACTIONS
from nevkit.training.generate.phrases import Phrases, capitalised, noun_of, plain_name
from nevkit.training.generate.records import Made
from nevkit.training.generate.scene import (
    after_setting,
    is_quotable,
    is_settable,
    key_of,
    stems_of,
    window,
)

T = TypeVar("T")

_WEIGHTS = {"field": 20.0, "heading": 2.0, "title": 1.0, "text": 1.0, "element": 1.0}
_TEXT_ROLES = ("text", "paragraph", "alert", "status", "cell", "listitem")
_WORD = re.compile(r"[^\W\d_]{4,20}")
_ATTEMPTS = 8


@dataclass(frozen=True)
class Side:
    """The page before or after an action."""

    page: Page
    history: Sequence[Move]
    split: str


@dataclass(frozen=True)
class _Fact:
    """True of one page, and false of the other."""

    slot: str
    text: str
    control: Control | None = None
    value: str = ""


def conditions_on(before: Side, after: Side, draws: Draws) -> tuple[Side, list[Made]]:
    """The side that is shown, and a pair; none if the action changed nothing that can be said."""
    shown, other = draws.shuffled([before, after])
    n_recent = draws.below(min(len(before.history), MAX_RECENT_ACTIONS) + 1)
    side, cut = replace(shown, history=shown.history[-n_recent:] if n_recent else []), draws.next()
    pair = [
        _condition(side, other.page, label, cut, draws) for label in draws.shuffled([True, False])
    ]
    return shown, list(filter(None, pair)) if all(pair) else []


def made_up_change(side: Side, draws: Draws) -> Side:
    """For a page that was only saved: a field is set, or else a line and an element go."""
    page = side.page
    if (fields := list(filter(is_settable, page.controls))) and draws.chance(0.5):
        control = draws.one_of(fields)
        page, move = after_setting(page, control, _other_value(control, page, draws))
        return replace(side, page=page, history=[*side.history, move])
    at, line = draws.below(len(page.controls)), draws.below(len(page.content))
    controls = page.controls[:at] + page.controls[at + 1 :]
    content = page.content[:line] + page.content[line + 1 :]
    return replace(side, page=replace(page, controls=controls, content=content))


def _condition(side: Side, other: Page, label: bool, cut: float, draws: Draws) -> Made | None:
    for kind in draws.by_weight(_WEIGHTS):
        # "X is there" and "X is gone" are equally often true.
        for is_negated in [False] if kind == "field" else draws.shuffled([False, True]):
            has, lacks = (side.page, other) if label != is_negated else (other, side.page)
            if fact := _fact(kind, has, lacks, draws):
                break
        if fact is None:
            continue
        if kind == "field" and not label and draws.chance(0.5):
            fact = _mistaken(fact, side.page, draws)
        phrases, control = Phrases(draws, side.split == "test"), fact.control
        said = phrases.say(
            "no_" * is_negated + fact.slot,
            noun=noun_of(control) if control else "",
            text=phrases.quote(fact.text),
            value=phrases.quote(fact.value),
        )
        around = next(iter(_namesakes(control, side.page)), None) if control else None
        page = replace(side.page, controls=window(side.page.controls, Draws(cut), around))
        sentence = capitalised(said) + "."
        return Made(f"done_{kind}", phrases.is_unseen, page, side.history, sentence, label)
    return None


def _mistaken(fact: _Fact, page: Page, draws: Draws) -> _Fact:
    """That the field holds a third value, which it has on neither side."""
    if fact.control and fact.control.checked is None and (found := _namesakes(fact.control, page)):
        control = page.controls[found[0]]
        value = _other_value(control, page, draws)
        if control.value and _is_unlike(value, control.value):
            return replace(fact, slot="holds", value=value)
    return fact


def _fact(kind: str, has: Page, lacks: Page, draws: Draws) -> _Fact | None:
    if kind == "field":
        changed = list(_changed_fields(has, lacks))
        return draws.one_of(changed) if changed else None
    if kind == "title":
        ours, theirs = stems_of(has.title), stems_of(lacks.title)
        is_clear = ours - theirs and theirs - ours and is_quotable(has.title)
        return _Fact(kind, has.title) if is_clear else None
    shown = [lacks.title, *lacks.content]
    if kind == "element":
        keys = set(map(key_of, lacks.controls))
        found = [(plain_name(its), its) for its in has.controls if key_of(its) not in keys]
        facts = [_Fact(kind, name, control) for name, control in _some(found, draws)]
    else:
        known = set(lacks.content)
        lines = [line.partition(": ") for line in has.content if line not in known]
        roles = ("heading",) if kind == "heading" else _TEXT_ROLES
        texts = [text for role, _, text in lines if role in roles]
        facts = [_Fact(kind, text) for text in _some(texts, draws)]
    # The link that leads to a heading has the same words, and is no heading.
    if facts and kind != "heading":
        shown += [f"{its.name}\n{its.value or ''}\n{its.within or ''}" for its in lacks.controls]
    everything = "\n".join(shown).casefold()
    clear = (its for its in facts if is_quotable(its.text) and _WORD.search(its.text))
    return next((its for its in clear if its.text.casefold() not in everything), None)


def _some(items: Sequence[T], draws: Draws) -> list[T]:
    return [draws.one_of(items) for _ in range(min(len(items), _ATTEMPTS))]


def _changed_fields(has: Page, lacks: Page) -> Iterator[_Fact]:
    ours, theirs = _fields(has), _fields(lacks)
    for key, (control, *twins) in ours.items():
        others = theirs.get(key, ())
        if twins or len(others) != 1 or not is_quotable(control.name):
            continue
        name, value, other = plain_name(control), control.value or "", others[0]
        if control.checked is not None and other.checked not in (None, control.checked):
            yield _Fact("is_on" if control.checked else "is_off", name, control)
        elif not value and other.value and control.operation == "FILL":
            yield _Fact("is_empty", name, control)
        elif is_quotable(value) and _is_unlike(value, other.value or ""):
            yield _Fact("holds", name, control, value)


def _is_unlike(said: str, held: str) -> bool:
    """Whether nobody would say that a field with `held` in it shows `said`."""
    return bool(stems_of(said) - stems_of(held)) and said.casefold() not in held.casefold()


def _fields(page: Page) -> dict[str, list[Control]]:
    found: dict[str, list[Control]] = {}
    for control in page.controls:
        if control.checked is not None or control.operation != "CLICK":
            found.setdefault(key_of(control), []).append(control)
    return found


def _namesakes(control: Control, page: Page) -> list[int]:
    known_by = control.role, control.name
    return [at for at, its in enumerate(page.controls) if (its.role, its.name) == known_by]


def _other_value(control: Control, page: Page, draws: Draws) -> str:
    """Like those that a crawl enters."""
    if control.operation == "CLICK":
        return ""
    if control.choices:
        return draws.one_of([its for its in control.choices if its != control.value] or [""])
    if control.role == "spinbutton":
        return str(1 + draws.below(9))
    line = draws.one_of(page.content or [""]).partition(": ")[2]
    return str(draws.one_of(_WORD.findall(line) or ["example"])).lower()
