"""`nev_bench.step`: the user's own page as a System One request, or as a labelled record."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from nevkit.core.errors import BenchError, quoted, some, warn
from nevkit.pages import given, wording
from nevkit.pages.content import content_of
from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import OPERATIONS, Element
from nevkit.pages.reader import read_elements, title_of
from nevkit.pages.targets import find_target
from nevkit.pages.values import why_refused
from nevkit.pages.wording import BLOCKED, Question

MAX_OPTIONS = 255
"""What System One servers take in one choice."""

Target = int | str


class Step(dict[str, Any]):
    """A request or a labelled record: a plain dict, that also remembers its elements."""

    def __init__(self, content: Mapping[str, Any], elements: Sequence[Element]) -> None:
        super().__init__(content)
        self._elements = {element.index: element for element in elements}

    def element(self, answer: Target | Mapping[str, Any]) -> Element:
        """The element that an answer names.

        Args:
            answer: An index, or the answer to a target question.

        Returns:
            The element, with its `index`, `role` and `name`.

        Example:
            >>> import nev_bench
            >>> nev_bench.step("Pay", "<button>Cancel</button><button>Pay</button>").element(2).name
            'Pay'
        """
        index = answer.get("choice") if isinstance(answer, Mapping) else answer
        if (found := self._elements.get(str(index))) is None:
            raise BenchError(
                f"The step has no element {quoted(index)}. Its indexes are {some(self._elements)}."
            )
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        # lxml's nodes cannot be pickled, and `datasets` pickles what it is given.
        return dict, (dict(self),)


def step(
    instruction: str,
    html: str | bytes | os.PathLike[str] | None = None,
    *,
    elements: Iterable[Mapping[str, Any]] | None = None,
    inputs: Mapping[str, object] | Sequence[str] | None = None,
    recent_actions: Sequence[str] | None = None,
    condition: str | None = None,
    title: str | None = None,
    url: str | None = None,
    content: Sequence[str] | None = None,
    operation: str | None = None,
    target: Target | Sequence[Target] | None = None,
    value: str | None = None,
    done: bool | None = None,
    meta: Mapping[str, Any] | None = None,
) -> Step:
    """One browser step on your own page, as a System One request in nev-bench's wording.

    With any of the labels `operation`, `target`, `value` and `done`, it is a labelled record for
    `records=`, and asks only the labelled questions.

    Args:
        instruction: What the step should do.
        html: The page, as text, bytes or a `Path`.
        elements: In place of `html`: dicts with `role`, `name` and optionally `within`, `value`
            and `checked`.
        inputs: The values that may be typed or selected, by name or as a list.
        recent_actions: What was done before, oldest first.
        condition: What `done` asks about. By default the instruction.
        title: The page's title, if not that of `html`.
        url: The page's address.
        content: The page's lines of text, if not those of `html`.
        operation: The right operation: `CLICK`, `FILL`, `SELECT` or `BLOCKED`.
        target: The right element: an index, a CSS selector, or a list of those that are right.
        value: The right input, by its name or its text.
        done: Whether the condition holds.
        meta: The record's `_meta`.

    Returns:
        A dict with `state` and `questions`. Its `element` maps an answer back to the page.

    Example:
        >>> import nev_bench
        >>> request = nev_bench.step("Pay", "<button>Cancel</button><button>Pay</button>")
        >>> list(request["questions"])
        ['done', 'operation', 'click_target']
    """
    if not isinstance(instruction, str) or not instruction.strip():
        raise BenchError("instruction: it is empty or not text. Say what the step should do.")
    if (html is None) == (elements is None):
        raise BenchError("step() needs the page once: pass either html= or elements=.")
    if not isinstance(meta, Mapping | None):
        raise BenchError(f"meta: {quoted(meta, 60)} is not a dict. Pass names and their values.")
    page = None if html is None else given.page_of(html)
    listed = given.elements_of(elements) if page is None else read_elements(page)
    state = wording.state(
        listed,
        content_of(page) if page and content is None else given.lines_of(content, "content"),
        title_of(page) if page and title is None else str(title or ""),
        str(url or ""),
        given.lines_of(recent_actions, "recent_actions"),
    )
    values = given.inputs_of(inputs)
    questions = wording.done_question(str(condition or instruction))
    done = given.truth_of(done, "done")
    if all(label is None for label in (operation, target, value, done)):
        questions |= _open_questions(instruction, listed, values)
        return Step({"state": state, "questions": _checked(questions)}, listed)

    if done is None:
        questions = {}
    else:
        questions["done"]["label"] = done
    targets = _targets(target, page, listed)
    questions |= _action(instruction, listed, operation, targets)
    if value is not None:
        questions |= _value(instruction, targets, values, str(value))
    about = {"source": "custom", **_website(state["page"]["url"]), **(meta or {})}
    return Step({"state": state, "questions": _checked(questions), "_meta": about}, listed)


def _open_questions(
    instruction: str, elements: Sequence[Element], inputs: Mapping[str, str]
) -> dict[str, Question]:
    questions = wording.operation_question(instruction, elements)
    for operation in wording.operations_of(elements):
        questions |= wording.target_question(instruction, elements, operation)
    for element in elements if inputs else ():
        if element.operation != "CLICK":
            questions |= wording.value_question(instruction, element, inputs)
    return questions


def _action(
    instruction: str, elements: Sequence[Element], operation: object, targets: Sequence[Element]
) -> dict[str, Question]:
    name = None if operation is None else str(operation).upper()
    if name not in (None, *OPERATIONS, BLOCKED):
        raise BenchError(
            f"operation: there is no {quoted(operation)}. "
            f"Choose from: {', '.join((*OPERATIONS, BLOCKED))}."
        )
    if targets:
        name = name or targets[0].operation
        if other := next((target for target in targets if target.operation != name), None):
            raise BenchError(
                f"target: {wording.described(other)} takes {other.operation}, not {name}. "
                "Change the operation or the target."
            )
        return wording.labelled_questions(instruction, elements, targets)
    if name is None:
        return {}
    if name != BLOCKED:
        raise BenchError(f"operation: {name} needs a target. Pass target=, an index or a selector.")
    questions = wording.operation_question(instruction, elements)
    questions["operation"]["label"] = BLOCKED
    return questions


def _value(
    instruction: str, targets: Sequence[Element], inputs: Mapping[str, str], value: str
) -> dict[str, Question]:
    if not targets or targets[0].operation == "CLICK":
        raise BenchError("value: only a FILL or a SELECT has one. Pass its field as target=.")
    names = [value] if value in inputs else [name for name in inputs if inputs[name] == value]
    if not names:
        raise BenchError(
            f"value: {quoted(value)} is neither the name nor the text of an input. "
            "Add it to inputs=, beside the values that would be wrong."
        )
    for target in targets:
        if etree.iselement(target.node) and (why := why_refused(target.node, inputs[names[0]])):
            raise BenchError(
                f"value: {wording.described(target)} {why}. Change the value or the target."
            )
    questions = wording.value_question(instruction, targets[0], inputs)
    for question in questions.values():
        question["label"] = names[0]
        if len(right := [name for name in inputs if inputs[name] == inputs[names[0]]]) > 1:
            question["accept"] = right
    return questions


def _targets(target: object, page: Dialect | None, elements: Sequence[Element]) -> list[Element]:
    wanted = [] if target is None else target if isinstance(target, list | tuple) else [target]
    if target is not None and not wanted:
        raise BenchError("target: the list is empty. Name at least one element.")
    by_index = {element.index: element for element in elements}
    found = []
    for one in wanted:
        if str(one) in by_index:
            found.append(by_index[str(one)])
        elif page is not None and isinstance(one, str) and not one.isdigit():
            found.append(_selected(one, page, elements))
        else:
            raise BenchError(
                f"target: there is no element {quoted(one)}. The indexes are {some(by_index)}; "
                "a CSS selector needs html=."
            )
    return list({element.index: element for element in found}.values())


def _selected(selector: str, page: Dialect, elements: Sequence[Element]) -> Element:
    location = f"target: the selector {quoted(selector)}"
    try:
        matches: Any = CSSSelector(selector, translator="html")(page.root)
    except (SelectorError, etree.XPathError, ValueError, RecursionError) as error:
        raise BenchError(f"{location} cannot be read ({error}). Write standard CSS.") from None
    if not matches:
        raise BenchError(f"{location} matches nothing in the page. Check it, or pass an index.")
    by_node = {element.node: element for element in elements}
    found = [by_node[node] for node in matches if node in by_node]
    if not found:
        usable = (node for node in matches if node not in page.hidden and node not in page.disabled)
        nodes = (find_target(page, [node]) for node in usable)
        found = [by_node[node] for node in dict.fromkeys(nodes) if node is not None]
    if not found:
        raise BenchError(
            f"{location} matches only what is hidden, disabled or not interactive, so no model "
            "could choose it. Select a listed control."
        )
    if len(found) > 1:
        raise BenchError(
            f"{location} matches {len(found):,} elements: {some(map(wording.described, found))}. "
            "Narrow it, or pass a list if several are right."
        )
    return found[0]


def _website(url: str) -> dict[str, str]:
    try:
        host = urlsplit(url).hostname
    except ValueError:
        host = None
    return {"website": host} if host else {}


def _checked(questions: dict[str, Question]) -> dict[str, Question]:
    for name, question in questions.items():
        if len(question["criteria"]) > MAX_OPTIONS:
            warn(
                f"The question {name} has {len(question['criteria']):,} options, and System One "
                f"servers take at most {MAX_OPTIONS}. Pass a part of the page, or of its elements."
            )
    return questions
