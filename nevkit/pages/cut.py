"""Cutting a long list of elements down, without a trace of which one is the target."""

import random
from collections.abc import Sequence
from typing import TypeVar

from lxml.etree import _Element as Node

from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import Element
from nevkit.pages.reader import read_elements

MAX_ELEMENTS = 120

T = TypeVar("T")


def cut(items: Sequence[T], target: int, seed: str, limit: int = MAX_ELEMENTS) -> list[T]:
    """The item at `target` and a seeded, uniform sample of the others, in their own order."""
    if len(items) <= limit:
        return list(items)
    # Of a generator's methods, only `random` is promised to stay the same between Pythons.
    draw = random.Random(seed.encode(errors="replace")).random
    lots = [draw() for _ in items]
    lots[target] = -1.0
    kept = sorted(range(len(items)), key=lots.__getitem__)[:limit]
    return [items[position] for position in sorted(kept)]


def cut_page(
    page: Dialect, right: Sequence[Node], seed: str
) -> tuple[list[Element], list[Element]]:
    """The elements to show, and those of them that are right.

    The first of `right` is the target, and stays. The others count where the cut happens to keep
    them, if they take the same operation.
    """
    controls = list(page.listed)
    elements = read_elements(page, cut(controls, controls.index(right[0]), seed))
    by_node = {element.node: element for element in elements}
    kept = [by_node[node] for node in dict.fromkeys(right) if node in by_node]
    return elements, [element for element in kept if element.operation == kept[0].operation]
