"""HTML into an lxml tree, by way of an HTML5 parser: lxml's own mis-nests real pages."""

import re
from collections import Counter
from collections.abc import Mapping

from lxml import etree
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from nevkit.core.errors import BenchError
from nevkit.pages import trial
from nevkit.pages.budget import ATTRIBUTE, CHARACTERS, ELEMENT, TAG, Budget

Element = etree._Element

MAX_LENGTH = 32 * 2**20
MAX_DEPTH = 512
"""Beyond this Chromium stops nesting elements, so no tree of ours could be the browser's."""
MAX_ATTRIBUTES = 1000
"""Of one element. lxml compares each new one with all the others."""

_SELECTED_CONTENT = re.compile("<selectedcontent", re.IGNORECASE)
# Elements of an HTML document may have names that XML forbids, such as `o:p` and `@click`.
_FACTORY = etree.HTMLParser()
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\ufffe\uffff]")
_UNSTORABLE_IN_NAME = re.compile("^{|[&<>/\"' \x00-\x1f\ufffe\uffff]")
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*)",
    re.IGNORECASE | re.DOTALL,
)
_SELDOM_NESTED = re.compile(
    "a|area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|optgroup|option|p|param|source|td"
    "|th|tr|track|wbr|circle|ellipse|line|path|polygon|polyline|rect|stop|use"
)


def parse_html(
    text: str, location: str = "The page", budget: Budget | None = None, *, scripting: bool = False
) -> Element:
    """The `html` element of the tree that a browser's parser builds, by default with scripts off.

    The tree holds elements and text only: no comments, and nothing inside `template`. Names are
    lower-case, but for SVG's own (`viewBox`). A valueless attribute has the empty value. Control
    characters, which lxml cannot hold, become U+FFFD, and a form feed a space.
    """
    if len(text) > MAX_LENGTH:
        raise BenchError(
            f"{location} has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "Remove its inline scripts and images, or pass a part of it."
        )
    budget = budget or Budget()
    budget.spend(TAG * text.count("<"), "elements")
    source = _parsed(text.removeprefix("\ufeff"), location, scripting)
    root = make_element("html", _attributes(source, location, budget))
    unfilled = [(source, root, 1)]
    while unfilled:
        node, element, depth = unfilled.pop()
        if depth > MAX_DEPTH:
            raise _too_deep(location)
        for inner, child in _fill(node, element, location, budget):
            unfilled.append((inner, child, depth + 1))
    return root


def make_element(
    tag: str, attributes: Mapping[str, str | None], parent: Element | None = None
) -> Element:
    """A new element of an HTML tree: the last child of `parent`, if there is one."""
    if not tag.isalnum():
        tag = _UNSTORABLE_IN_NAME.sub("_", tag)
    element = _FACTORY.makeelement(tag) if parent is None else etree.SubElement(parent, tag)
    for name, value in attributes.items():
        try:
            element.set(name, value or "")
        except ValueError:
            element.set(_UNSTORABLE_IN_NAME.sub("_", name), storable(value or ""))
    return element


def storable(text: str) -> str:
    """The text as an lxml tree can hold it."""
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text).replace("\f", " ")


def _parsed(text: str, location: str, scripting: bool) -> LexborNode:
    # Events only fill `selectedcontent`, and with them each option looks at all the others.
    options = 0 if _SELECTED_CONTENT.search(text) else LexborDocumentOptions.WO_EVENTS.value
    if (is_too_costly := trial.is_too_costly(text, options, scripting)) is not False:
        _screen_depth(text, location)
    if is_too_costly:
        raise BenchError(
            f"{location} takes more than {trial.MAX_SECONDS} s or {trial.MAX_BYTES // 2**20} MiB "
            "to parse. Look for thousands of unclosed tags, or of attributes on one element, or "
            "pass a part of it."
        )
    root = LexborHTMLParser(text, options=options, scripting=scripting).root
    assert root is not None
    return root


def _attributes(node: LexborNode, location: str, budget: Budget) -> Mapping[str, str | None]:
    attributes = node.attributes
    if len(attributes) > MAX_ATTRIBUTES:
        raise BenchError(
            f"{location} has an element with {len(attributes):,} attributes, and the limit is "
            f"{MAX_ATTRIBUTES:,}. Check it for a missing quote or `>`."
        )
    units = ELEMENT
    for value in attributes.values():
        units += ATTRIBUTE + len(value or "") // CHARACTERS
    budget.spend(units, "elements")
    return attributes


def _fill(
    node: LexborNode, element: Element, location: str, budget: Budget
) -> list[tuple[LexborNode, Element]]:
    """Give the element its text and its children, still empty."""
    children: list[tuple[LexborNode, Element]] = []
    stretch: list[str] = []
    inner = node.first_child
    while inner is not None:
        tag = inner.tag
        if tag == "-text":
            stretch.append(inner.text_content or "")
        elif tag and tag[0] not in "-_!":
            if stretch:
                _add_text(element, children, stretch)
            attributes = _attributes(inner, location, budget)
            children.append((inner, make_element(tag, attributes, element)))
        inner = inner.next
    if stretch:
        _add_text(element, children, stretch)
    return children


def _add_text(
    element: Element, children: list[tuple[LexborNode, Element]], stretch: list[str]
) -> None:
    if children:
        children[-1][1].tail = storable("".join(stretch))
    else:
        element.text = storable("".join(stretch))
    stretch.clear()


def _screen_depth(text: str, location: str) -> None:
    """Refuse, without parsing, what is plainly too deep: the commonest cause of a costly parse."""
    generous = 8 * MAX_DEPTH
    if text.count("<") <= generous:
        return
    stack: list[str] = []
    unclosed: Counter[str] = Counter()
    for markup in _MARKUP.finditer(text):
        name = (markup[3] or "").lower()
        if markup[2]:
            while unclosed[name]:
                unclosed[last := stack.pop()] -= 1
                if last == name:
                    break
        elif name and not _SELDOM_NESTED.fullmatch(name):
            stack.append(name)
            unclosed[name] += 1
            if len(stack) > generous:
                raise _too_deep(location)


def _too_deep(location: str) -> BenchError:
    return BenchError(
        f"{location} nests elements more than {MAX_DEPTH} levels deep. Close its unclosed tags."
    )
