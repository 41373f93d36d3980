"""What a page's own CSS hides or sets on a line of its own. Nothing is fetched or laid out."""

from dataclasses import dataclass, field
from typing import Any

from lxml.etree import _Element as Node

from nevkit.pages.budget import Budget
from nevkit.pages.sheets import SIDES, Style, StyleSheets, content_text

INLINE_TAGS = frozenset({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i",
    "ins", "kbd", "label", "mark", "q", "s", "samp", "small", "span", "strike", "strong", "sub",
    "sup", "text", "time", "tspan", "tt", "u", "var", "wbr",
})  # fmt: skip
UNRENDERED_TAGS = ("datalist", "head", "noscript", "script", "style", "template", "title")

_WITH_FALLBACK = ("audio", "iframe", "video")
_REPLACED = ("br", "img", "input", "select", "svg", "textarea")
_ALSO_INLINE = ("acronym", "nobr", "picture", "ruby")
_OUT_OF_FLOW = ("absolute", "fixed")


@dataclass
class Layout:
    hidden: set[Node] = field(default_factory=set)
    """Not rendered, and nor is anything inside. It holds those descendants too."""
    inline: set[Node] = field(default_factory=set)
    """Its text runs on from the text before it, with no space between."""
    textless: set[Node] = field(default_factory=set)
    """Its own text does not show, though a child may."""
    generated: dict[Node, tuple[str, str]] = field(default_factory=dict)
    """The text that `::before` and `::after` add."""


def layout_of(root: Node, budget: Budget, css_text: bool) -> Layout:
    sheets = StyleSheets(root, budget, css_text)
    layout = Layout()
    unseen: list[tuple[Any, bool, bool]] = [(sheets.top, True, False)]
    invisible = []
    while unseen:
        element, visible, in_box = unseen.pop()
        node = element.etree_element
        styles = sheets.styles(element)
        style = styles.get(None, {})
        display = style.get("display") or _default_display(node)
        if display == "none" or _withheld(node):
            layout.hidden.update(node.iter())
            continue
        if style.get("visibility") in ("visible", "hidden", "collapse"):
            visible = style["visibility"] == "visible"
        if not visible:
            invisible.append(node)
        if not visible or _is_shut(node):
            layout.textless.add(node)
        if not in_box and _runs_on(display, style):
            layout.inline.add(node)
        is_box = display.endswith(("flex", "grid"))
        if visible and ("before" in styles or "after" in styles) and node.tag not in _REPLACED:
            before, after = (_generated(node, styles.get(side, {}), is_box) for side in SIDES)
            layout.generated[node] = before, after
        if len(node):
            unseen += [(child, visible, is_box) for child in element.iter_children()]
    # A visible child of an invisible parent shows, so the parent must stay open to a walk.
    for node in reversed(invisible):
        if all(child in layout.hidden for child in node):
            layout.hidden.add(node)
    return layout


def _runs_on(display: str, style: Style) -> bool:
    lifted = style.get("float", "none") != "none" or style.get("position") in _OUT_OF_FLOW
    return display in ("inline", "contents") and not lifted


def _generated(node: Node, style: Style, in_box: bool) -> str:
    display = style.get("display", "inline")
    if display == "none" or style.get("visibility") in ("hidden", "collapse"):
        return ""
    text, is_alternative = content_text(style.get("content", ()), node)
    runs_on = _runs_on(display, style) and not in_box and not is_alternative
    return text if runs_on or not text else f" {text} "


def _default_display(node: Node) -> str:
    opens = node.tag == "dialog" or node.get("popover") is not None
    if node.get("hidden") is not None or (opens and node.get("open") is None):
        return "none"
    tag = node.tag
    return "inline" if tag in INLINE_TAGS or tag in _ALSO_INLINE or "-" in tag else "block"


def _withheld(node: Node) -> bool:
    """Hidden from a user, or from assistive technology, whatever its style."""
    parent = node.getparent()
    if parent is not None and _is_shut(parent) and (parent.tag, node.tag) != ("details", "summary"):
        return True
    return (
        node.tag in UNRENDERED_TAGS
        or node.get("inert") is not None
        or (node.get("aria-hidden") or "").lower() == "true"
    )


def _is_shut(node: Node) -> bool:
    return node.tag in _WITH_FALLBACK or (node.tag == "details" and node.get("open") is None)
