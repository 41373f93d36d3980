"""HTML into an lxml tree, by way of an HTML5 parser: lxml's own mis-nests real pages."""

import re
from collections import Counter
from collections.abc import Mapping

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from nevkit.core.errors import BenchError

Element = etree._Element

MAX_LENGTH = 32 * 2**20
MAX_DEPTH = 512
"""Beyond this Chromium stops nesting elements, so no tree of ours could be the browser's."""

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


def parse_html(text: str, location: str = "The page") -> Element:
    """The `html` element of the tree that a browser builds with scripts off.

    The tree holds elements and text only: no comments, and nothing inside `template`. Names are
    lower-case, but for SVG's own (`viewBox`). A valueless attribute has the empty value. Control
    characters, which lxml cannot hold, become U+FFFD, and a form feed a space.
    """
    if len(text) > MAX_LENGTH:
        raise BenchError(
            f"{location} has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "Remove its inline scripts and images, or pass a part of it."
        )
    _screen_depth(text, location)
    source = LexborHTMLParser(text.removeprefix("\ufeff")).root
    assert source is not None
    root = make_element("html", source.attributes)
    unfilled = [(source, root, 1)]
    while unfilled:
        node, element, depth = unfilled.pop()
        if depth > MAX_DEPTH:
            raise _too_deep(location)
        unfilled += [(inner, child, depth + 1) for inner, child in _fill(node, element)]
    return root


def make_element(
    tag: str, attributes: Mapping[str, str | None], parent: Element | None = None
) -> Element:
    """A new element of an HTML tree: the last child of `parent`, if there is one."""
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


def _fill(node: LexborNode, element: Element) -> list[tuple[LexborNode, Element]]:
    """Give the element its text and its children, still empty."""
    children: list[tuple[LexborNode, Element]] = []
    stretches: list[list[str]] = [[]]
    inner = node.first_child
    while inner is not None:
        tag = inner.tag
        if tag == "-text":
            stretches[-1].append(inner.text_content or "")
        elif tag and not tag.startswith(("-", "_", "!")):
            children.append((inner, make_element(tag, inner.attributes, element)))
            stretches.append([])
        inner = inner.next
    if stretches[0]:
        element.text = storable("".join(stretches[0]))
    for (_, child), stretch in zip(children, stretches[1:], strict=True):
        if stretch:
            child.tail = storable("".join(stretch))
    return children


def _screen_depth(text: str, location: str) -> None:
    """Parsing takes time quadratic in the depth, so refuse early what is plainly too deep."""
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
