"""What a page's own CSS hides or sets on a line of its own. Nothing is fetched or laid out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import cssselect2
import tinycss2
from lxml.etree import _Element as Node

VIEWPORT = {"width": 1280, "height": 720}
INLINE_TAGS = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i",
    "ins", "kbd", "label", "mark", "q", "s", "samp", "small", "span", "strike", "strong", "sub",
    "sup", "text", "time", "tspan", "tt", "u", "var", "wbr",
})  # fmt: skip
UNRENDERED_TAGS = ("datalist", "head", "noscript", "script", "style", "template", "title")

_PROPERTIES = ("display", "visibility", "float", "position")
_MENTION = re.compile("|".join(_PROPERTIES), re.IGNORECASE)
_SIZE = re.compile(r"\((min|max)-(width|height):(\d+\.?\d*)(px|r?em)\)")
_RANGE = re.compile(r"\((width|height)([<>])=?(\d+\.?\d*)(px|r?em)\)")
_OUT_OF_FLOW = ("absolute", "fixed")
_MAX_NESTING = 16

Declarations = list[tuple[str, str, bool]]
"""Each a property, its value and whether it is `!important`."""


@dataclass
class Layout:
    hidden: set[Node] = field(default_factory=set)
    """Not rendered, and nor is anything inside. It holds those descendants too."""
    inline: set[Node] = field(default_factory=set)
    """Its text runs on from the text before it, with no space between."""


def layout_of(root: Node) -> Layout:
    matcher = _matcher(root)
    layout = Layout()
    unseen: list[tuple[Any, bool, bool]] = [
        (cssselect2.ElementWrapper.from_html_root(root), True, False)
    ]
    invisible = []
    while unseen:
        element, visible, in_box = unseen.pop()
        node = element.etree_element
        style = _style(element, matcher)
        display = style.get("display") or _default_display(node)
        if display == "none" or _withheld(node):
            layout.hidden.update(node.iter())
            continue
        if style.get("visibility") in ("visible", "hidden", "collapse"):
            visible = style["visibility"] == "visible"
        if not visible:
            invisible.append(node)
        lifted = style.get("float", "none") != "none" or style.get("position") in _OUT_OF_FLOW
        if display in ("inline", "contents") and not in_box and not lifted:
            layout.inline.add(node)
        is_box = display.endswith(("flex", "grid"))
        unseen += [(child, visible, is_box) for child in element.iter_children()]
    # A visible child of an invisible parent shows, so the parent must stay open to a walk.
    for node in reversed(invisible):
        if all(child in layout.hidden for child in node):
            layout.hidden.add(node)
    return layout


def _default_display(node: Node) -> str:
    if node.get("hidden") is not None or (node.tag == "dialog" and node.get("open") is None):
        return "none"
    return "inline" if node.tag in INLINE_TAGS or "-" in node.tag else "block"


def _withheld(node: Node) -> bool:
    """Hidden from a user, or from assistive technology, whatever its style."""
    parent = node.getparent()
    if parent is not None and parent.tag == "details" and parent.get("open") is None:
        return node.tag != "summary"
    return (
        node.tag in UNRENDERED_TAGS
        or node.get("inert") is not None
        or (node.get("aria-hidden") or "").lower() == "true"
    )


def _style(element: Any, matcher: Any) -> dict[str, str]:
    found: Declarations = []
    if matcher.order:
        found = [declared for match in matcher.match(element) for declared in match[3]]
    own = element.etree_element.get("style")
    if own and _MENTION.search(own):
        found += _declarations(own)
    found.sort(key=lambda declared: declared[2])
    return {name: value for name, value, _ in found}


def _declarations(content: Any) -> Declarations:
    found = []
    for item in tinycss2.parse_blocks_contents(content):
        if item.type == "declaration" and item.lower_name in _PROPERTIES:
            words = [token.lower_value for token in item.value if token.type == "ident"]
            if words:
                found.append((item.lower_name, " ".join(words), item.important))
    return found


def _matcher(root: Node) -> Any:
    matcher = cssselect2.Matcher()
    classes = {name for node in root.iter() for name in (node.get("class") or "").split()}
    for sheet in root.iter("style"):
        if not _applies(sheet.get("media") or "") or not _MENTION.search(sheet.text or ""):
            continue
        for rule in _rules(tinycss2.parse_stylesheet(sheet.text, True, True), 0):
            usable = [tokens for tokens in _split(rule.prelude) if _usable(tokens, classes)]
            if usable and (declarations := _declarations(rule.content)):
                for selector in _compiled(usable):
                    matcher.add_selector(selector, declarations)
    return matcher


def _rules(rules: Iterable[Any], nesting: int) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content and nesting < _MAX_NESTING:
            keyword, condition = rule.lower_at_keyword, _condition(rule.prelude)
            if (
                keyword == "layer"
                or (keyword == "media" and _applies(condition))
                or (keyword == "supports" and not condition.lstrip().startswith("not"))
            ):
                yield from _rules(tinycss2.parse_rule_list(rule.content, True, True), nesting + 1)


def _condition(tokens: list[Any]) -> str:
    try:
        return str(tinycss2.serialize(tokens))
    except RecursionError:
        return "not all"


def _applies(media: str) -> bool:
    """Whether a media query holds on a desktop screen. One that is not understood does not."""
    queries = (re.split(r"\band\b", query) for query in media.lower().split(","))
    return any(all(_holds("".join(part.split())) for part in query) for query in queries)


def _holds(feature: str) -> bool:
    if size := _SIZE.fullmatch(feature):
        side, at_least = size[2], size[1] == "min"
    elif size := _RANGE.fullmatch(feature):
        side, at_least = size[1], size[2] == ">"
    else:
        return feature.removeprefix("only") in ("", "all", "screen")
    bound = float(size[3]) * (1 if size[4] == "px" else 16)
    return VIEWPORT[side] >= bound if at_least else VIEWPORT[side] <= bound


def _split(prelude: list[Any]) -> list[list[Any]]:
    selectors: list[list[Any]] = [[]]
    for token in prelude:
        if token == ",":
            selectors.append([])
        else:
            selectors[-1].append(token)
    return selectors


def _usable(tokens: list[Any], classes: set[str]) -> bool:
    """Most rules of a framework name a class that the page lacks. `~` would take quadratic time."""
    return "~" not in tokens and all(
        after.value in classes
        for before, after in pairwise(tokens)
        if before == "." and after.type == "ident"
    )


def _compiled(selectors: list[list[Any]]) -> Iterator[Any]:
    for tokens in selectors:
        try:
            compiled = cssselect2.compile_selector_list(tokens)
        # The library compiles a selector to Python source, which deep nesting overflows.
        except (cssselect2.SelectorError, RecursionError, SyntaxError, MemoryError):
            continue
        yield from (selector for selector in compiled if selector.pseudo_element is None)
