"""A made step as a labelled record in nev-bench's wording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit.pages import wording
from nevkit.pages.elements import Element
from nevkit.pages.recorded import Move, Page


@dataclass(frozen=True)
class Made:
    kind: str
    is_unseen: bool
    page: Page
    """With only the elements to show."""
    history: Sequence[Move]
    sentence: str
    """The instruction, or the condition."""
    done: bool | None = None
    right: Sequence[int] = ()
    """Positions in the page. An instruction that has none is blocked."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    value: str = ""


def record_of(made: Made, meta: Mapping[str, Any]) -> dict[str, Any]:
    page = made.page
    # Numbered anew, so that no gap shows where an element was taken out.
    elements = [
        Element(str(number), c.role, c.name, c.within, c.value, c.checked, takes=c.takes)
        for number, c in enumerate(page.controls, 1)
    ]
    positions = {control.index: at for at, control in enumerate(page.controls)}

    def line(move: Move) -> str:
        control, at = move.control, positions.get(move.control.index)
        is_here = at is not None and (elements[at].role, elements[at].name) == (
            control.role,
            control.name,
        )
        return move.line(elements[at] if is_here and at is not None else control)

    history = list(map(line, made.history))
    return {
        "state": wording.state(elements, page.content, page.title, page.url, history),
        "questions": _questions(made, elements),
        "_meta": {**meta, "kind": made.kind, "wording": "unseen" if made.is_unseen else "seen"},
    }


def _questions(made: Made, elements: Sequence[Element]) -> dict[str, wording.Question]:
    if made.done is not None:
        return _labelled(wording.done_question(made.sentence), made.done)
    if not made.right:
        return _labelled(wording.operation_question(made.sentence, elements), wording.BLOCKED)
    targets = [elements[at] for at in made.right]
    questions = wording.labelled_questions(made.sentence, elements, targets)
    if made.inputs:
        name = next(name for name, text in made.inputs.items() if text == made.value)
        questions |= _labelled(wording.value_question(made.sentence, targets[0], made.inputs), name)
    return questions


def _labelled(asked: dict[str, wording.Question], label: object) -> dict[str, wording.Question]:
    return {name: question | {"label": label} for name, question in asked.items()}
