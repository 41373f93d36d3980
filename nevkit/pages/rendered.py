"""The copies of a live page's frames as one tree, with the layout that the browser gave it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import tinycss2
from lxml.etree import _Element as Node

from nevkit.pages.budget import ATTRIBUTE, CHARACTERS, ELEMENT, Budget
from nevkit.pages.copies import ABSENT, Copied, Copy, Generated, Look
from nevkit.pages.html import make_element, storable
from nevkit.pages.secrets import Secrets
from nevkit.pages.sheets import content_text
from nevkit.pages.styles import Layout

_FIRST_LETTER = re.compile(r"(?<![\w'’])[^\W\d]")
_CASES: Mapping[int, Callable[[str], str]] = {
    Look.UPPER: str.upper,
    Look.LOWER: str.lower,
    Look.CAPITALS: lambda text: _FIRST_LETTER.sub(lambda letter: letter[0].upper(), text),
}
_ANY_CASE = int(Look.UPPER | Look.LOWER | Look.CAPITALS)


@dataclass(frozen=True, eq=False)
class Frame:
    copy: Copy
    inner: Mapping[int, "Frame"] = field(default_factory=dict)
    """By the number of the element that shows each."""
    source: object = None
    """The browser's own object for it."""


@dataclass(frozen=True, slots=True)
class Placed:
    """Where an element of the tree is in the browser."""

    frame: Frame
    number: int
    scope: int
    look: Look


class Rendered:
    def __init__(self, top: Frame, secrets: Secrets, budget: Budget) -> None:
        self.placed: dict[Node, Placed] = {}
        self.layout = Layout()
        self._budget = budget
        self.root = self._add(top, None)
        secrets.hide_in_tree(self.root)
        # A visible child of an invisible parent shows, so the parent must stay open to a walk.
        hidden = self.layout.hidden
        for node, placed in reversed(self.placed.items()):
            if placed.look & ABSENT and all(child in hidden for child in node):
                hidden.add(node)
            if in_case := _CASES.get(int(placed.look) & _ANY_CASE):
                node.text = in_case(node.text or "")
                for child in node:
                    child.tail = in_case(child.tail or "")
                if sides := self.layout.generated.get(node):
                    self.layout.generated[node] = in_case(sides[0]), in_case(sides[1])

    def _add(self, frame: Frame, holder: Node | None) -> Node:
        path: list[Node] = []
        for copied in frame.copy.nodes:
            del path[max(copied.depth, 1) :]
            path.append(node := self._node(copied, frame, path[-1] if path else holder))
            if copied.number in frame.inner:
                self._add(frame.inner[copied.number], node)
        return path[0] if path else make_element("html", {})

    def _node(self, copied: Copied, frame: Frame, parent: Node | None) -> Node:
        size = (len(copied.text) + len(copied.tail)) // CHARACTERS
        self._budget.spend(ELEMENT + ATTRIBUTE * len(copied.attributes) + size, "elements")
        node, look = make_element(copied.tag, copied.attributes, parent), Look(copied.look)
        self.placed[node] = Placed(frame, copied.number, copied.scope, look)
        node.text, node.tail = storable(copied.text), storable(copied.tail)
        if Look.GONE in look:
            self.layout.hidden.add(node)
        if Look.INLINE in look:
            self.layout.inline.add(node)
        if copied.before or copied.after:
            sides = _generated(copied.before, node), _generated(copied.after, node)
            self.layout.generated[node] = sides
        return node


def _generated(side: Generated, node: Node) -> str:
    if side is None:
        return ""
    text, is_alternative = content_text(tinycss2.parse_component_value_list(side[0]), node)
    return text if (side[1] and not is_alternative) or not text else f" {text} "
