"""A page as a System One request, or as a labelled record."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from nevkit.core.errors import BenchError, quoted, some
from nevkit.pages import wording
from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import OPERATIONS, Element
from nevkit.pages.secrets import Secrets
from nevkit.pages.targets import find_target
from nevkit.pages.values import why_refused
from nevkit.pages.view import PageView
from nevkit.pages.wording import BLOCKED, Question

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
            The element, with its `index`, `role` and `name`. Of a live page, `handle()` gives
            Playwright's handle on it.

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

    if TYPE_CHECKING:
        # On an async page `step` returns a coroutine. This spares every caller a union.
        def __await__(self) -> Generator[Any, None, "Step"]: ...


@dataclass(frozen=True)
class Asking:
    """What a step asks of a page."""

    instruction: str
    condition: str
    inputs: Mapping[str, str]
    secrets: Secrets
    recent_actions: Sequence[str]


@dataclass(frozen=True)
class Labels:
    operation: object
    target: object
    value: str | None
    done: bool | None
    meta: Mapping[str, Any]

    def __bool__(self) -> bool:
        return any(its is not None for its in (self.operation, self.target, self.value, self.done))


def step_on(view: PageView, asking: Asking, labels: Labels) -> Step:
    """Without labels it is a request, which asks all that a model could need."""
    secrets = asking.secrets
    instruction, view = secrets.hide(asking.instruction), view.without(secrets)
    state, listed = view.state(secrets.hide_all(asking.recent_actions)), view.elements
    questions = wording.done_question(secrets.hide(asking.condition))
    if not labels:
        questions |= wording.open_questions(instruction, listed, secrets.offered(asking.inputs))
        return Step({"state": state, "questions": questions}, listed)

    if labels.done is None:
        questions = {}
    else:
        questions["done"]["label"] = labels.done
    targets = _targets(labels.target, view.page, listed)
    questions |= _action(instruction, listed, labels.operation, targets)
    if labels.value is not None:
        questions |= _value(instruction, targets, asking, labels.value)
    about = {"source": "custom", **_website(view.url), **labels.meta}
    return Step({"state": state, "questions": questions, "_meta": about}, listed)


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
    instruction: str, targets: Sequence[Element], asking: Asking, value: str
) -> dict[str, Question]:
    inputs, hide = asking.inputs, asking.secrets.hide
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
                f"value: {wording.described(target)} {hide(why)}. Change the value or the target."
            )
    questions = wording.value_question(instruction, targets[0], asking.secrets.offered(inputs))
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
                "a CSS selector needs html= or page=."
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
