"""What the reader asks of a kind of markup. All that differs between the kinds is behind this."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from typing import ClassVar

from lxml.etree import _Element as Node


class Dialect(ABC):
    """One page, in ordinary HTML or in Mind2Web's XML."""

    aria_label: ClassVar[str]
    """How the attribute is spelt."""
    alt_is_text: ClassVar[bool]
    """Whether an image's `alt` is part of the text around it, as a browser has it."""
    fallbacks: ClassVar[tuple[str, ...]]
    """What names an element that has no label and no text, in order. `alt` may be a child's, and
    `value` is a button's."""

    root: Node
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

    @abstractmethod
    def typed(self, field: Node) -> str | None:
        """What a text field holds."""

    @abstractmethod
    def selected(self, select: Node) -> Sequence[Node]:
        """The chosen options of a native select."""

    @abstractmethod
    def checked(self, control: Node) -> bool | None: ...

    def labelled_by(self, node: Node) -> Sequence[Node]:
        return ()

    def nearby_label(self, field: Node) -> Node | None:
        """A label that stands by a field without naming it."""
        return None
