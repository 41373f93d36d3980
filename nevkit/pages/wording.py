"""A page and a step as a request in nev-bench's wording."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.pages.elements import Element
from nevkit.sources.jsonfiles import data_file
from nevkit.systemone.targets import target_name

Question = dict[str, Any]

_WORDING = data_file(__file__, "wording.json")
_QUESTIONS: Mapping[str, str] = _WORDING["questions"]
_OPTIONS: Mapping[str, str] = _WORDING["options"]
_LINES: Mapping[str, str] = _WORDING["lines"]

BLOCKED = "BLOCKED"
MAX_CONTENT_LINES = 120
MAX_RECENT_ACTIONS = 6
MAX_OPTIONS = 255
"""What System One servers take in one choice."""


def state(
    elements: Sequence[Element],
    content: Sequence[str],
    title: str,
    url: str,
    recent_actions: Sequence[str],
) -> dict[str, Any]:
    return {
        "elements": [element.stated() for element in elements],
        "page": {"content": list(content[:MAX_CONTENT_LINES]), "title": title, "url": url},
        "recent_actions": list(recent_actions[-MAX_RECENT_ACTIONS:]),
    }


def described(element: Element) -> str:
    return _LINES["element"].format(index=element.index, role=element.role, name=element.name)


def content_line(role: str, name: str) -> str:
    return _LINES["content"].format(role=role, name=name)


def action_line(operation: str, role: str, name: str, value: str | None) -> str:
    """A past action of which neither the element's number nor the effect is known."""
    element = _LINES["element"].partition(" ")[2].format(role=role, name=name)
    return history_line(operation, element, value, "unknown")


def history_line(
    operation: str, element: str, value: str | None, effect: str | None, failure: str | None = None
) -> str:
    outcome = _LINES["effect" if failure is None else "failed"]
    line = _LINES["action" if value is None else "action_with_value"]
    outcome = outcome.format(effect=effect, failure=failure)
    return line.format(operation=operation, element=element, value=value, outcome=outcome)


def secret_option(name: str) -> str:
    return _LINES["secret"].format(name=name)


def value_name(element: Element) -> str:
    return f"value_{element.index}"


def done_question(condition: str) -> dict[str, Question]:
    instructions = {"condition": condition, "question": _QUESTIONS["done"]}
    criteria = {name: _OPTIONS[name] for name in ("false", "true")}
    return {"done": {"type": "noul", "instructions": instructions, "criteria": criteria}}


def operations_of(elements: Sequence[Element]) -> list[str]:
    """In order of first appearance."""
    return list(dict.fromkeys([element.operation for element in elements]))


def operation_question(step: str, elements: Sequence[Element]) -> dict[str, Question]:
    criteria = {name: _OPTIONS[name] for name in (*operations_of(elements), BLOCKED)}
    return {"operation": _choice(_QUESTIONS["operation"], step, criteria)}


def target_question(step: str, elements: Sequence[Element], operation: str) -> dict[str, Question]:
    criteria = {e.index: described(e) for e in elements if e.operation == operation}
    question = _QUESTIONS["target"].format(operation=operation)
    return {target_name(operation): _choice(question, step, criteria)}


def value_question(step: str, element: Element, inputs: Mapping[str, str]) -> dict[str, Question]:
    question = _QUESTIONS["value"].format(element=described(element))
    return {value_name(element): _choice(question, step, dict(inputs))}


def open_questions(
    step: str, elements: Sequence[Element], inputs: Mapping[str, str]
) -> dict[str, Question]:
    """The operation, a target for each one on offer, and a value for each field."""
    questions = operation_question(step, elements)
    for operation in operations_of(elements):
        questions |= target_question(step, elements, operation)
    for element in elements if inputs else ():
        if element.operation != "CLICK":
            questions |= value_question(step, element, inputs)
    return questions


def labelled_questions(
    step: str, elements: Sequence[Element], targets: Sequence[Element]
) -> dict[str, Question]:
    """The operation and its target, labelled. Any of `targets` is right; the first is the label."""
    operation = targets[0].operation
    questions = operation_question(step, elements) | target_question(step, elements, operation)
    questions["operation"]["label"] = operation
    asked = questions[target_name(operation)]
    asked["label"] = targets[0].index
    if len(targets) > 1:
        asked["accept"] = [target.index for target in targets]
    return questions


def _choice(question: str, step: str, criteria: dict[str, str]) -> Question:
    instructions = {"question": question, "step": step}
    return {"type": "choice", "instructions": instructions, "criteria": criteria}
