"""A System One row with its options, and its page's elements, reordered and renumbered."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from nevkit.core.draws import Draws
from nevkit.core.errors import BenchError, quoted
from nevkit.core.probe import Changed, Choices
from nevkit.core.row import Request, Row
from nevkit.systemone.labelled import kind_of
from nevkit.systemone.protocol import options_of
from nevkit.systemone.texts import State, descriptions_of, instruction_of

_SPEAKS_OF_ORDER = re.compile(
    r"\[\d+\]|\b(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen)th"
    r"|\d+(?:st|nd|rd|th)|last|top(?:most)?|bottom(?:most)?|before|after|above|below|beside|between"
    r"|next to|following|follows|preced\w+)\b",
    re.IGNORECASE,
)
_QUOTE = re.compile(r'"[^"]*"|“[^”]*”')
_NUMBER = re.compile(r"\[([^\]\s]+)\]")
_PAST_NUMBER = re.compile(r"(?<=\w )\[([^\]\s]+)\]")

Numbers = Mapping[str, str]
"""Each element's new number, by its old one."""


def shuffle(row: Row, draws: Draws) -> Changed | None:
    request, state = row.request, State(row.request["state"])
    _check_unedited(row)
    choices = {name: q for name, q in request["questions"].items() if q["type"] == "choice"}
    if all(len(question["criteria"]) < 2 for question in choices.values()):
        return None
    of_elements = {name for name, q in choices.items() if _lists_elements(state, name, q)}
    numbers: Numbers = {}
    if of_elements and _can_renumber(row, state, of_elements):
        numbers = dict(zip(draws.shuffled(state.elements), state.elements, strict=True))
    places = {old: place for place, old in enumerate(numbers)}

    asked, judged, names = {}, {}, {}
    for name, question in request["questions"].items():
        reference, options = row.reference["questions"][name], {}
        if name in choices:
            order = draws.shuffled(question["criteria"])
            own = numbers if name in of_elements else {}
            if own:
                order.sort(key=lambda option: places.get(_element(option), len(places)))
            options = {option: _renamed(option, own) for option in order}
            criteria = {options[o]: _described(question["criteria"][o], o, own) for o in order}
            question = {**question, "criteria": criteria}
            reference = {**reference, "options": list(criteria)}
            if "accept" in reference:
                reference["accept"] = [options[option] for option in reference["accept"]]
        new_name = name
        if kind_of(name) == "value" and (element := name.removeprefix("value_")) in numbers:
            new_name = f"value_{numbers[element]}"
            question = _with_own_number(question, element, numbers)
        asked[new_name], judged[new_name] = question, reference
        names[new_name] = name, {new: old for old, new in options.items() if new != old}
    changed = {**request, "questions": asked}
    if numbers:
        changed["state"] = _renumbered_state(request["state"], numbers)
    return Changed(Row(changed, {**row.reference, "questions": judged}), partial(_restore, names))


def _check_unedited(row: Row) -> None:
    asked, judged = row.request["questions"], row.reference["questions"]
    if asked.keys() != judged.keys() or any(
        set(options_of(question)) != set(judged[name].get("options", ()))
        for name, question in asked.items()
        if question["type"] == "choice"
    ):
        raise BenchError(
            f"The request of {quoted(row.id, 120)} has other questions or options than its "
            "reference, so it cannot be shuffled. Keep their names when you edit a request."
        )


def _restore(names: Mapping[str, tuple[str, Mapping[Any, str]]], choices: Choices) -> Choices:
    return {names[name][0]: names[name][1].get(its, its) for name, its in choices.items()}


def _element(option: str) -> str:
    """jev-ultrafast's `4:2` is the second value of element 4."""
    return option.partition(":")[0]


def _lists_elements(state: State, name: str, question: Mapping[str, Any]) -> bool:
    options = descriptions_of(question).items()
    return any(
        state.element_of(
            name, _element(option), text.replace(f"[{option}]", f"[{_element(option)}]")
        )
        for option, text in options
    )


def _can_renumber(row: Row, state: State, of_elements: set[str]) -> bool:
    """Not where the right answer rests on the page's order, or a number's meaning is in doubt."""
    lines = [element.line() for element in state.elements.values()]
    for name, question in row.request["questions"].items():
        if _SPEAKS_OF_ORDER.search(_QUOTE.sub("", instruction_of(question)[0])):
            return False
        judged = row.reference["questions"][name]
        if name in of_elements:
            right = (state.elements.get(_element(option)) for option in judged.get("accept", ()))
            if any(element and lines.count(element.line()) > 1 for element in right):
                return False
        elif (
            judged["type"] == "choice"
            and judged["kind"] != "value"
            and state.elements.keys() & judged["options"]
        ):
            return False
    return len(state.elements) == len(row.request["state"]["elements"])


def _renamed(option: str, numbers: Numbers) -> str:
    element = _element(option)
    return numbers.get(element, element) + option[len(element) :]


def _described(value: Any, option: str, numbers: Numbers) -> Any:
    """With the option's own number changed. Another, such as a footnote's, is the page's text."""
    if isinstance(value, dict):
        return {key: _described(item, option, numbers) for key, item in value.items()}
    found = _NUMBER.search(value) if isinstance(value, str) else None
    if not found or found[1] not in (option, _element(option)):
        return value
    return value.replace(found[0], f"[{_renamed(found[1], numbers)}]", 1)


def _with_own_number(question: Request, element: str, numbers: Numbers) -> Request:
    if "instructions" not in question:
        return question
    return {**question, "instructions": _described(question["instructions"], element, numbers)}


def _renumbered_state(state: Mapping[str, Any], numbers: Numbers) -> dict[str, Any]:
    entries = {str(entry["index"]): entry for entry in state["elements"]}
    changed = {**state, "elements": [_reindexed(entries[old], numbers) for old in numbers]}
    if isinstance(history := state.get("recent_actions"), list):
        changed["recent_actions"] = [_renumbered_action(line, numbers) for line in history]
    return changed


def _reindexed(value: Any, numbers: Numbers) -> Any:
    """An element, and the values that a dropdown lists under it."""
    if isinstance(value, list):
        return [_reindexed(item, numbers) for item in value]
    if not isinstance(value, dict):
        return value
    changed = {key: _reindexed(item, numbers) for key, item in value.items()}
    if "index" in value:
        new = _renamed(str(value["index"]), numbers)
        changed["index"] = int(new) if type(value["index"]) is int and new.isdecimal() else new
    return changed


def _renumbered_action(line: Any, numbers: Numbers) -> Any:
    found = _PAST_NUMBER.match(line, line.find(" ") + 1) if isinstance(line, str) else None
    return _described(line, found[1], numbers) if found else line
