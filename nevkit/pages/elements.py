"""A numbered element, and the one operation that its role accepts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from nevkit.core.errors import BenchError

OPERATIONS = ("CLICK", "FILL", "SELECT")
_TAKES = {"combobox": "SELECT", "textbox": "FILL", "searchbox": "FILL", "spinbutton": "FILL"}


def operation_of(role: str) -> str:
    return _TAKES.get(role, "CLICK")


@dataclass(slots=True)
class Element:
    index: str
    role: str
    name: str
    within: str | None = None
    value: str | None = None
    checked: bool | None = None
    node: Any = field(default=None, repr=False, compare=False)
    """What it was made from: an lxml element, or an item of the user's own list."""
    find_selector: Callable[[Any], str | None] | None = field(
        default=None, repr=False, compare=False
    )
    find_handle: Callable[[Any], Any] | None = field(default=None, repr=False, compare=False)
    takes: str | None = field(default=None, repr=False)
    """Its operation, where the page knows better than the role."""

    @property
    def operation(self) -> str:
        return self.takes or _TAKES.get(self.role, "CLICK")

    def handle(self) -> Any:
        """Playwright's `ElementHandle` on this very element. Await it if the page is async."""
        if self.find_handle is None:
            raise BenchError("Only an element of a live page has a handle. Pass page= to step().")
        return self.find_handle(self.node)

    @property
    def selector(self) -> str | None:
        """A CSS selector that finds the element, and only it, with scripts on and off."""
        return self.find_selector(self.node) if self.find_selector else None

    def stated(self) -> dict[str, Any]:
        """As `state.elements` holds it: what is absent is left out."""
        stated: dict[str, Any] = {"index": self.index, "name": self.name, "role": self.role}
        if self.within:
            stated["within"] = self.within
        if self.value:
            stated["value"] = self.value
        if self.checked is not None:
            stated["checked"] = self.checked
        return stated
