"""A page that is kept without its markup, and an action on it."""

from dataclasses import dataclass
from typing import Self

from nevkit.pages import wording
from nevkit.pages.elements import Element
from nevkit.pages.roles import input_type
from nevkit.pages.values import choices_of
from nevkit.pages.view import PageView

MAX_CHOICES = 30


@dataclass(slots=True)
class Control(Element):
    """With what its markup said that a request does not."""

    input_type: str = ""
    choices: tuple[str, ...] = ()

    @classmethod
    def of(cls, element: Element) -> Self:
        e, node = element, element.node
        return cls(
            e.index, e.role, e.name, e.within, e.value, e.checked, takes=e.operation,
            input_type=input_type(node) if node.tag == "input" else "",
            choices=choices_of(node, MAX_CHOICES) if node.tag == "select" else (),
        )  # fmt: skip


@dataclass(frozen=True)
class Page:
    controls: list[Control]
    content: list[str]
    title: str
    url: str

    @classmethod
    def of(cls, view: PageView) -> Self:
        return cls(list(map(Control.of, view.elements)), list(view.content), view.title, view.url)


@dataclass(frozen=True)
class Move:
    control: Control
    value: str
    """Empty for a click."""
    effect: str
    """The signals of a history line, or `failed: ` and why."""
    href: str = ""
    """Where a link pointed."""

    @property
    def has_failed(self) -> bool:
        return self.effect.startswith("failed")

    def line(self, shown_as: Element) -> str:
        operation = self.control.operation
        value = None if operation == "CLICK" else self.value
        return wording.history_line(operation, wording.described(shown_as), value, self.effect)
