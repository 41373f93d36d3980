"""From the nodes that a label points at to the listed element that stands for them."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lxml.etree import _Element as Node

from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import operation_of
from nevkit.pages.roles import CLICKABLE

MAX_HELD = 10
"""What is merely clickable and holds more controls than this is a region, not a target."""


def find_target(page: Dialect, nodes: Sequence[Node], operation: str | None = None) -> Node | None:
    """The first of `nodes` that is listed and takes `operation`; else the nearest such ancestor
    of one; else the one such control that one of them contains or labels."""
    search = _Search(page, operation)
    for way in (search.itself, search.above, search.labelled, search.inside):
        for node in nodes:
            if (found := way(node)) is not None:
                return found
    return None


class _Search:
    """A step may have thousands of nested nodes, so no part of the page is walked twice."""

    def __init__(self, page: Dialect, operation: str | None) -> None:
        self.roles, self.operation = page.listed, operation
        self.controls = {label: node for node, tied in page.labels.items() for label in tied}
        self.climbed: set[Node] = set()
        self.unlabelled: set[Node] = set()
        self.empty: set[Node] = set()

    def takes(self, node: Node | None) -> bool:
        role = None if node is None else self.roles.get(node)
        return role is not None and self.operation in (None, operation_of(role))

    def itself(self, node: Node) -> Node | None:
        return node if self.takes(node) else None

    def above(self, node: Node) -> Node | None:
        for ancestor in _unvisited(node.getparent(), self.climbed):
            if self.takes(ancestor) and not self._is_region(ancestor):
                # A label means its control, whatever click handler stands around it.
                control = self.labelled(node) if self.roles[ancestor] == CLICKABLE else None
                return ancestor if control is None else control
        return None

    def labelled(self, node: Node) -> Node | None:
        for label in _unvisited(node, self.unlabelled):
            if self.takes(control := self.controls.get(label)):
                return control
        return None

    def inside(self, node: Node) -> Node | None:
        if node in self.empty:
            return None
        held = list(islice(filter(self.takes, node.iterdescendants()), 2))
        if not held:
            self.empty.update(node.iter())
        return held[0] if len(held) == 1 else None

    def _is_region(self, node: Node) -> bool:
        held = filter(self.roles.__contains__, node.iterdescendants())
        return self.roles[node] == CLICKABLE and len(list(islice(held, MAX_HELD + 1))) > MAX_HELD


def _unvisited(node: Node | None, visited: set[Node]) -> Iterator[Node]:
    """The node and its ancestors, up to the first that an earlier climb has passed."""
    while node is not None and node not in visited:
        visited.add(node)
        yield node
        node = node.getparent()
