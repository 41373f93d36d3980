"""The page reader: from a tree to what a System One model sees of it."""

from collections.abc import Iterable, Sequence
from typing import Any

from lxml.etree import _Element as Node

from nevkit.pages import wording
from nevkit.pages.budget import CONTROL, ELEMENT
from nevkit.pages.content import content_of
from nevkit.pages.context import add_context
from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import Element, operation_of
from nevkit.pages.names import text_of, tidy
from nevkit.pages.roles import CHECKABLE, input_type


def read_elements(page: Dialect, nodes: Iterable[Node] | None = None) -> list[Element]:
    """The page's controls, or those of them that a cut kept, numbered from 1."""
    elements = []
    page.budget.spend(CONTROL * len(page.listed), "controls")
    for number, node in enumerate(page.listed if nodes is None else nodes, 1):
        role = page.roles[node]
        element = Element(str(number), role, page.name(node, role), node=node)
        element.find_selector, element.takes = page.selectors.of, page.operation(node, role)
        if role in CHECKABLE:
            element.checked = page.checked(node)
        elif node.tag == "select":
            chosen = [text_of(option, page) for option in page.selected(node)]
            element.value = tidy(", ".join(chosen)) or None
        elif role == "slider" or operation_of(role) != "CLICK":
            typed = page.typed(node) or ""
            shown = "•" * len(typed) if input_type(node) == "password" else typed
            element.value = tidy(shown) or None
        elements.append(element)
    add_context(elements, page)
    return elements


def title_of(page: Dialect) -> str:
    """The page's own title: not that of an icon or a frame."""
    for title in page.root.iter("title"):
        page.budget.spend(ELEMENT, "elements")
        if next(title.iterancestors("svg", "iframe"), None) is None:
            return text_of(title, page)
    return ""


def read_state(
    page: Dialect,
    elements: Sequence[Element],
    *,
    untitled: str = "",
    recent_actions: Sequence[str] = (),
) -> dict[str, Any]:
    """A request's `state`, for a page whose address is not known."""
    title = title_of(page) or untitled
    return wording.state(elements, content_of(page), title, "", recent_actions)
