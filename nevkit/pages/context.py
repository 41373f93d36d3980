"""`within`: the text around an element whose role and name alone do not say which it is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from lxml.etree import _Element as Node

from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import Element
from nevkit.pages.names import text_of, tidy
from nevkit.pages.roles import CHECKABLE, FIELD_TAGS

MAX_WITHIN = 80
_LEVELS = 6
_LOOKED_AT = 30
_TOO_WIDE = frozenset({"html", "body", "main"})
_ITEMS = frozenset({"tr", "li", "article"})


def add_context(elements: Sequence[Element], page: Dialect) -> None:
    """Give the unnamed, the repeated and the checkable the nearest text that sets them apart."""
    alike = defaultdict(list)
    for element in elements:
        alike[element.role, element.name].append(element)
    known: dict[Node, str] = {}
    for (role, name), group in alike.items():
        if len(group) > 1 or not name or role in CHECKABLE or group[0].node in page.icons:
            _set_apart([(e, _surroundings(e, page, known)) for e in group])


def _set_apart(open_: list[tuple[Element, Iterator[str]]]) -> None:
    while open_:
        found = [(element, text, rest) for element, rest in open_ if (text := next(rest, None))]
        counts = Counter([text for _, text, _ in found])
        for element, text, _ in found:
            if counts[text] == 1 or element.within is None:
                element.within = text
        open_ = [(element, rest) for element, text, rest in found if counts[text] > 1]


def _surroundings(element: Element, page: Dialect, known: dict[Node, str]) -> Iterator[str]:
    node: Node = element.node
    if not element.name and node.tag in FIELD_TAGS:
        label = page.nearby_label(node)
        if label is not None and (text := text_of(label, page, MAX_WITHIN)):
            yield text
    for ancestor in _ancestors(node, page):
        if (about := known.get(ancestor)) is None:
            # A row or a card is often known by a link in it; a section is not.
            without = () if ancestor.tag in _ITEMS else page.roles
            about = known[ancestor] = tidy(ancestor.get(page.aria_label), MAX_WITHIN) or text_of(
                ancestor, page, MAX_WITHIN, without=without, budget=_LOOKED_AT
            )
        if about and about.rstrip("…") not in element.name:
            yield about


def _ancestors(node: Node, page: Dialect) -> Iterator[Node]:
    """The nearest row, card or named group first, as it says more than a wrapper inside it."""
    above = islice(node.iterancestors(), _LEVELS)
    wrappers: list[Node] = []
    for ancestor in above:
        tag = ancestor.tag
        if tag in _TOO_WIDE:
            yield from wrappers
            return
        if tag in _ITEMS or tag == "fieldset" or ancestor.get(page.aria_label):
            yield ancestor
            break
        wrappers.append(ancestor)
    yield from wrappers
    yield from takewhile(lambda ancestor: ancestor.tag not in _TOO_WIDE, above)
