"""A page's elements by their number in document order (`html` is 0)."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from nevkit.benchmarks.javascript import squeeze
from nevkit.pages.html import Element, make_element, storable

_CLASS = re.compile(r"[^ \t\n\f\r]+")
_UNREAD = frozenset({"script", "style", "noscript", "head"})


class Line(NamedTuple):
    """An element without its children. A list of these is a page that can be diffed and stored."""

    depth: int
    tag: str
    attributes: tuple[tuple[str, str], ...]
    text: str
    tail: str


class Tree:
    def __init__(self, root: Element, states: Mapping[str, frozenset[int]] | None = None) -> None:
        self.elements = list(root.iter())
        self.states = states or {}
        """What only a browser knows: the elements that are `hidden`, `checked` and so on."""
        self._values: dict[str, dict[int, str]] = {}

    @cached_property
    def numbers(self) -> dict[Element, int]:
        return {element: number for number, element in enumerate(self.elements)}

    @cached_property
    def parents(self) -> list[int | None]:
        return self._numbered(element.getparent() for element in self.elements)

    @cached_property
    def previous(self) -> list[int | None]:
        return self._numbered(element.getprevious() for element in self.elements)

    @cached_property
    def ends(self) -> list[int]:
        """For each element, the number that follows its last descendant."""
        ends = list(range(1, len(self.elements) + 1))
        for number in reversed(range(len(ends))):
            if (parent := self.parents[number]) is not None:
                ends[parent] = max(ends[parent], ends[number])
        return ends

    @cached_property
    def tags(self) -> list[str]:
        return [element.tag.lower() for element in self.elements]

    @cached_property
    def unread(self) -> frozenset[int]:
        """The elements whose text a selector never sees."""
        numbers = {number for number, tag in enumerate(self.tags) if tag in _UNREAD}
        if "head" in self.tags:
            head = self.tags.index("head")
            numbers.update(range(head, self.ends[head]))
        return frozenset(numbers)

    @cached_property
    def texts(self) -> list[str]:
        """Each element's text as Playwright reads it, descendants included."""
        texts = [""] * len(self.elements)
        for number in reversed(range(len(texts))):
            element = self.elements[number]
            if number not in self.unread:
                inner = [texts[self.numbers[child]] + (child.tail or "") for child in element]
                texts[number] = _own_text(element) + "".join(inner)
        return texts

    @cached_property
    def candidates(self) -> list[int]:
        """The elements that `interactive-candidates` numbers."""
        return [number for number, element in enumerate(self.elements) if _is_candidate(element)]

    def stretches(self, number: int) -> list[str]:
        """The element's own text, as its children divide it."""
        element = self.elements[number]
        return [text for text in (_own_text(element), *(c.tail for c in element)) if text]

    def children(self, number: int) -> list[int]:
        return [self.numbers[child] for child in self.elements[number]]

    def values(self, name: str) -> Mapping[int, str]:
        """The values of an attribute, given in lower case, by the elements that have it."""
        if name not in self._values:
            spellings = {name, self._mixed_case.get(name, name)}
            self._values[name] = {
                number: value
                for spelling in spellings
                if spelling.isprintable() and not spelling.startswith("{")
                for number, element in enumerate(self.elements)
                if (value := element.get(spelling)) is not None
            }
        return self._values[name]

    def describe(self, number: int) -> str:
        """The element in a few words, for a person."""
        text = squeeze(self.texts[number])[:60]
        return f"<{signature(self.elements[number], with_id=True)}> {text}".rstrip()

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for element, parent in zip(self.elements, self.parents, strict=True):
            depth = 0 if parent is None else lines[parent].depth + 1
            attributes = tuple((str(name), str(value)) for name, value in element.items())
            lines.append(
                Line(depth, element.tag, attributes, element.text or "", element.tail or "")
            )
        return lines

    @cached_property
    def _mixed_case(self) -> dict[str, str]:
        drawn = (inner for svg in self.elements[0].iter("svg") for inner in svg.iter())
        return {str(name).lower(): str(name) for element in drawn for name in element.attrib}

    def _numbered(self, elements: Iterable[Element | None]) -> list[int | None]:
        numbers = self.numbers
        return [None if element is None else numbers[element] for element in elements]


def build(lines: Iterable[Line]) -> Element:
    ancestors: list[Element] = []
    for depth, tag, attributes, text, tail in lines:
        element = make_element(tag, dict(attributes), ancestors[depth - 1] if depth else None)
        if text:
            element.text = storable(text)
        if tail:
            element.tail = storable(tail)
        ancestors[depth:] = [element]
    return ancestors[0]


def split_classes(value: str) -> list[str]:
    return _CLASS.findall(value)


def signature(element: Element, *, with_id: bool) -> str:
    """`tag#id.first.second`, as the prompts name an element."""
    id = element.get("id") if with_id else None
    classes = list(dict.fromkeys(split_classes(element.get("class") or "")))[:2]
    return ".".join([element.tag.lower() + (f"#{id}" if id else ""), *classes])


def acts_as_button(element: Element) -> bool:
    return element.get("role") == "button" or element.get("onclick") is not None


def _is_candidate(element: Element) -> bool:
    tag = element.tag
    return (
        tag in ("button", "select", "textarea")
        or (tag == "a" and element.get("href") is not None)
        or (tag == "input" and _input_type(element) != "hidden")
        or acts_as_button(element)
    )


def _own_text(element: Element) -> str:
    if element.tag == "input" and _input_type(element) in ("submit", "button"):
        return element.get("value") or ""
    return element.text or ""


def _input_type(element: Element) -> str:
    return (element.get("type") or "").lower()
