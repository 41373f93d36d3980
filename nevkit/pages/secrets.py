"""Inputs that a model may choose by name, and must never see."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from lxml.etree import _Element as Node

from nevkit.pages.elements import Element
from nevkit.pages.wording import secret_option
from nevkit.sources.masking import Mask

HIDDEN = "[secret]"
_SHOWN = {"alt", "label", "placeholder", "title", "value", "aria-label", "aria-placeholder"}


class Secrets:
    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        """`values` are the secret inputs, by name."""
        self._names = set(values or ())
        # A page may repeat what was typed in another case, or with its spaces tidied.
        ways = (str, str.upper, str.lower, lambda text: " ".join(text.split()))
        self._mask = Mask({way(text) for text in (values or {}).values() for way in ways}, HIDDEN)

    def __bool__(self) -> bool:
        return bool(self._names)

    def hide(self, text: str) -> str:
        return self._mask(text)

    def hide_all(self, lines: Iterable[str]) -> list[str]:
        return list(map(self._mask, lines))

    def hide_in_tree(self, root: Node) -> None:
        """Before the page is read, because a name that is cut short may end inside a secret."""
        for node in root.iter() if self else ():
            node.text, node.tail = (text and self._mask(text) for text in (node.text, node.tail))
            for name in _SHOWN.intersection(node.keys()):
                node.set(name, self._mask(node.get(name, "")))

    def hide_in(self, element: Element) -> Element:
        """After it is read, because a secret may be spread over several elements."""
        if not self:
            return element
        within, value = (text and self._mask(text) for text in (element.within, element.value))
        return replace(element, name=self._mask(element.name), within=within, value=value)

    def offered(self, inputs: Mapping[str, str]) -> dict[str, str]:
        """The inputs as a request shows them."""
        return {
            name: secret_option(name) if name in self._names else self._mask(text)
            for name, text in inputs.items()
        }
