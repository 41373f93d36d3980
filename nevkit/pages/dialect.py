"""What the reader asks of a kind of markup. All that differs between the kinds is behind this."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from types import MappingProxyType
from typing import ClassVar

from lxml.etree import _Element as Node

from nevkit.pages.budget import Budget
from nevkit.pages.elements import operation_of
from nevkit.pages.selectors import Selectors


class Dialect(ABC):
    """One page: in ordinary HTML, in Mind2Web's XML, or live in a browser."""

    aria_label: ClassVar[str]
    """How the attribute is spelt."""
    alt_is_text: ClassVar[bool]
    """Whether an image's `alt` is part of the text around it, as a browser has it."""

    root: Node
    budget: Budget
    selectors: Selectors
    roles: dict[Node, str]
    """The enabled interactive elements, in page order."""
    listed: dict[Node, str]
    """Those of them that a model may choose from."""
    labels: Mapping[Node, Sequence[Node]]
    """The `label` elements of each control that has any."""
    hidden: Set[Node]
    disabled: Set[Node] = frozenset()
    """Disabled controls, and all inside them."""
    textless: Set[Node] = frozenset()
    """Elements whose own text does not show, though a child may."""
    inline: Set[Node]
    """Elements whose text joins the text around them without a space."""
    generated: Mapping[Node, tuple[str, str]] = MappingProxyType({})
    """The text that CSS puts before and after an element's content."""
    icons: Set[Node] = frozenset()
    """The controls so far whose name was taken from a class or an id."""
    by_id: Mapping[str, Node] = MappingProxyType({})

    @abstractmethod
    def name(self, control: Node, role: str) -> str: ...

    @abstractmethod
    def typed(self, field: Node) -> str | None:
        """What a text field holds."""

    @abstractmethod
    def selected(self, select: Node) -> Sequence[Node]:
        """The chosen options of a native select."""

    @abstractmethod
    def checked(self, control: Node) -> bool | None: ...

    def operation(self, control: Node, role: str) -> str:
        return operation_of(role)

    def find(self, id: str, near: Node) -> Node | None:
        """The element that `near` means by this id."""
        return self.by_id.get(id)

    def referenced(self, node: Node, attribute: str) -> Sequence[Node]:
        """The elements whose ids an attribute lists."""
        if not (ids := node.get(attribute)):
            return ()
        self.budget.spend(len(ids) // 4, "names")
        return [found for id in ids.split() if (found := self.find(id, node)) is not None]

    def disabled_field(self, field: Node) -> tuple[str, str] | None:
        """The role and the text of its content line, if it has one."""
        return None

    def nearby_label(self, field: Node) -> Node | None:
        """A label that stands by a field without naming it."""
        return None
