"""The W3C's accessible name computation, with Chromium's choices where it leaves one open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lxml.etree import _Element as Node

from nevkit.pages.budget import CHARACTERS, VISIT
from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import operation_of
from nevkit.pages.embedded import chosen_options, embedded_value
from nevkit.pages.names import MAX_NAME, tidy
from nevkit.pages.roles import (
    BUTTON_TYPES,
    CLICKABLE,
    FIELD_TAGS,
    INTERACTIVE,
    first_token,
    input_type,
)
from nevkit.pages.styles import UNRENDERED_TAGS

_MAX_DEPTH = 100
_MAX_VISITS = 2000
_DEFAULT_NAMES = {"submit": "Submit", "image": "Submit", "reset": "Reset", "file": "Choose File"}
_CAPTIONS = {"fieldset": "legend", "table": "caption"}
_NEVER_READ = frozenset({*UNRENDERED_TAGS, "defs", "desc", "metadata", "rp", "rt", "symbol"})
_ARIA_NAMES = ("aria-label", "aria-labelledby")
_PRESENTATIONAL = ("none", "presentation")

# What a container holds is no part of the name of a control around it.
_CONTAINER_TAGS = frozenset({
    "article", "aside", "blockquote", "dialog", "fieldset", "figure", "form", "header", "hgroup",
    "iframe", "main", "math", "nav", "object", "output", "search", *FIELD_TAGS,
})  # fmt: skip
_CONTAINER_ROLES = frozenset({
    "alert", "alertdialog", "application", "article", "banner", "blockquote", "combobox", "comment",
    "complementary", "contentinfo", "dialog", "document", "feed", "figure", "graphics-document",
    "graphics-symbol", "grid", "group", "image", "img", "listbox", "log", "main", "marquee", "menu",
    "menubar", "navigation", "note", "progressbar", "radiogroup", "row", "rowgroup", "search",
    "sectionfooter", "sectionheader", "separator", "status", "table", "tablist", "tabpanel",
    "timer", "toolbar", "tree", "treegrid",
})  # fmt: skip
# The `title` of mere text is no part of it either.
_TEXT_TAGS = frozenset({
    "a", "b", "bdi", "bdo", "big", "center", "cite", "code", "data", "dd", "del", "dfn", "div",
    "dt", "em", "font", "i", "ins", "kbd", "mark", "nobr", "p", "picture", "pre", "s", "samp",
    "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var",
})  # fmt: skip
_TEXT_ROLES = frozenset({
    "caption", "code", "definition", "deletion", "emphasis", "generic", "insertion", "mark",
    "paragraph", "strong", "subscript", "superscript", "term", "time", *_PRESENTATIONAL,
})  # fmt: skip


@dataclass(frozen=True)
class _Route:
    """How the walk came to an element."""

    referenced: bool = False
    """Through `aria-labelledby`, which is followed only once."""
    reads_hidden: bool = False
    enters_containers: bool = False
    drawing: tuple[Node, ...] = ()
    """The symbols that `use` elements led into. Each use reads its symbol anew."""


_DIRECT, _THROUGH_CONTAINERS = _Route(), _Route(enters_containers=True)


def accessible_name(node: Node, role: str, page: Dialect) -> str:
    walk = _Walk(page, node, role)
    name = tidy(walk.text(node, _THROUGH_CONTAINERS if role == CLICKABLE else _DIRECT, 0))
    if not name and walk.passed_container:
        # Chromium leaves a link around an `article` unnamed, where the standard reads on.
        name = tidy(_Walk(page, node, role).text(node, _THROUGH_CONTAINERS, 0))
    return name


class _Walk:
    """The computation of one control's name. A text comes with the spaces that set it apart."""

    def __init__(self, page: Dialect, control: Node, role: str) -> None:
        self.page, self.control = page, control
        # What a field holds is its value, not its name.
        self.holds_value = (
            control.tag in FIELD_TAGS or role == "slider" or operation_of(role) != "CLICK"
        )
        self.visited: set[Node] = set()
        self.visits = 0
        self.passed_container = False

    def text(self, node: Node, route: _Route, depth: int) -> str:
        self.visits += 1
        self.page.budget.spend(VISIT, "names")
        if depth > _MAX_DEPTH or (node in self.visited and not (route.referenced or route.drawing)):
            return ""
        self.visited.add(node)
        role = first_token(node.get("role"))
        if node.tag == "img" and node.get("alt") == "" and not any(map(node.get, _ARIA_NAMES)):
            return ""
        for given in self._given(node, role, route, depth + 1):
            if given := self._short(given).strip():
                return f" {given} "
        content = ""
        if self._reads_content(node, role, route):
            content = self._content(node, route, depth + 1)
        if not content.strip():
            for given in self._last_resorts(node, role, route):
                if given := self._short(given).strip():
                    return f" {given} "
        runs_on = node in self.page.inline and (role == "link" or role not in INTERACTIVE)
        return content if runs_on else f" {content} "

    def _given(self, node: Node, role: str | None, route: _Route, depth: int) -> Iterator[str]:
        """The sources that come before the content, in their order."""
        page = self.page
        if not route.referenced and (sources := page.referenced(node, "aria-labelledby")):
            yield self._joined(sources, _Route(True, enters_containers=True), depth)
        # A field that names itself through `aria-labelledby` adds its value, unless it has a label.
        is_embedded = node is not self.control or (route.referenced and not node.get("aria-label"))
        if is_embedded and (role or node.tag not in _TEXT_TAGS):
            yield embedded_value(node, role, page)
            if options := chosen_options(node, role, page):
                yield self._joined(options, route, depth)
        yield node.get("aria-label") or ""
        if node in page.labels:
            # A control that names itself after its label does not say that twice.
            is_again = route.referenced and node is self.control
            labels = [its for its in page.labels[node] if not (is_again and its in self.visited)]
            yield self._joined(labels, route, depth)
        if node is self.control or not (node.tag in _TEXT_TAGS or role in _PRESENTATIONAL):
            yield from self._native(node, route, depth)

    def _native(self, node: Node, route: _Route, depth: int) -> Iterator[str]:
        tag = node.tag
        if tag == "input":
            type_ = input_type(node)
            if type_ == "image":
                yield node.get("alt") or ""
            if type_ in BUTTON_TYPES:
                yield node.get("value") or ""
            if type_ == "image":
                yield node.get("title") or ""
            if type_ == "image" or node.get("value") is None:
                yield _DEFAULT_NAMES.get(type_, "")
        elif tag in ("img", "area"):
            yield node.get("alt") or ""
        elif tag == "option":
            yield node.get("label") or ""
        elif tag == "use":
            id = (node.get("href") or node.get("xlink:href") or "").partition("#")
            drawn = None if id[0] else self.page.find(id[2], node)
            if drawn is not None and drawn not in route.drawing:
                inside = replace(route, drawing=(*route.drawing, drawn))
                yield self._joined([drawn], inside, depth)
        elif len(node):
            # `title` is SVG's tooltip.
            caption = next(node.iterchildren(_CAPTIONS.get(tag, "title")), None)
            if caption is not None:
                yield self._joined([caption], route, depth)

    def _last_resorts(self, node: Node, role: str | None, route: _Route) -> Iterator[str]:
        tag = node.tag
        is_text = role in _TEXT_ROLES if role else tag in _TEXT_TAGS
        if tag not in FIELD_TAGS:
            yield node.get("aria-placeholder") or ""
        if node in self.page.roles or route.referenced or not is_text:
            yield node.get("title") or ""
        if tag in ("input", "textarea"):
            yield node.get("placeholder") or ""
            yield node.get("aria-placeholder") or ""

    def _reads_content(self, node: Node, role: str | None, route: _Route) -> bool:
        if node is self.control:
            return not self.holds_value
        if node.tag in FIELD_TAGS:
            return False
        if route.enters_containers:
            return True
        if role:
            is_container = role in _CONTAINER_ROLES
        elif node.tag == "table":
            # Without headers it is only layout.
            is_container = next(node.iter("th", "thead", "tfoot"), None) is not None
        else:
            is_container = node.tag in _CONTAINER_TAGS
        self.passed_container |= is_container
        return not is_container

    def _content(self, node: Node, route: _Route, depth: int) -> str:
        page = self.page
        before, after = page.generated.get(node, ("“", "”") if node.tag == "q" else ("", ""))
        shows_text = route.reads_hidden or node not in page.textless
        text = self._short(before) + (self._short(node.text) if shows_text else "")
        for child in node:
            if self._is_full(text):
                break
            if child.tag in _NEVER_READ or (child in page.hidden and not route.reads_hidden):
                self.visits += 1
                page.budget.spend(1, "names")
            else:
                text += self.text(child, route, depth)
            if shows_text:
                text += self._short(child.tail)
        text += self._short(after)
        if owned := page.referenced(node, "aria-owns"):
            text += self._joined([its for its in owned if its not in page.hidden], route, depth)
        return text

    def _joined(self, sources: Sequence[Node], route: _Route, depth: int) -> str:
        text = ""
        for source in sources:
            if self._is_full(text):
                break
            # A hidden element that names another is read all the same.
            if source in self.page.hidden and not route.reads_hidden:
                text += " " + self.text(source, replace(route, reads_hidden=True), depth)
            else:
                text += " " + self.text(source, route, depth)
        return text

    def _is_full(self, text: str) -> bool:
        is_long = len(text) > MAX_NAME and len(tidy(text, 2 * MAX_NAME)) > MAX_NAME
        return is_long or self.visits > _MAX_VISITS

    def _short(self, text: str | None) -> str:
        """No more of a text than a name can hold, with the spaces at its ends."""
        if not text or len(text) <= MAX_NAME:
            return text or ""
        self.page.budget.spend(1 + len(text) // CHARACTERS, "names")
        return " " * text[0].isspace() + tidy(text, 2 * MAX_NAME) + " " * text[-1].isspace()
