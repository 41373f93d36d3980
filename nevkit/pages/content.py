"""`page.content`: a line for each named thing that is not an element."""

from collections.abc import Iterator

from lxml.etree import _Element as Node

from nevkit.pages.dialect import Dialect
from nevkit.pages.names import text_of, tidy
from nevkit.pages.roles import CLICKABLE, FIELD_TAGS
from nevkit.pages.styles import INLINE_TAGS
from nevkit.pages.wording import MAX_CONTENT_LINES, content_line

_WHOLE = dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading") | {"button": "button"}
_TEXT_ROLES = {"p": "paragraph", "li": "listitem", "td": "cell", "th": "columnheader"}
_NAMED_ROLES = {
    "article": "article",
    "aside": "complementary",
    "dialog": "dialog",
    "fieldset": "group",
    "form": "form",
    "img": "img",
    "nav": "navigation",
    "section": "region",
    "svg": "img",
    "table": "table",
}
_ANNOUNCED = ("alert", "status")


def content_of(page: Dialect) -> list[str]:
    """The first lines, each once. They do not depend on which elements a cut keeps."""
    lines: dict[str, None] = {}
    for role, text in pieces_of(page):
        name = tidy(text)
        if len(name) > 1 or name.isalnum():
            lines[content_line(role, name)] = None
            if len(lines) == MAX_CONTENT_LINES:
                break
    return list(lines)


def pieces_of(page: Dialect) -> Iterator[tuple[str, str]]:
    """Roles and texts in page order. Text runs on until a block starts or ends."""
    tied = {label for node, labels in page.labels.items() if node in page.roles for label in labels}
    roles, hidden, inline, textless = page.roles, page.hidden, page.inline, page.textless
    run: list[str] = []
    role = "text"
    children: Iterator[Node] = iter([page.root])
    above: list[tuple[Iterator[Node], str, bool, str]] = []
    while True:
        node = next(children, None)
        if node is None:
            if not above:
                return
            children, outer, is_block, after = above.pop()
            if is_block:
                yield role, "".join(run)
                run.clear()
            role = outer
            run.append(after)
            continue
        tag, tail = node.tag, node.tail or ""
        if textless and node.getparent() in textless:
            tail = ""
        if node in hidden or node in tied or roles.get(node, CLICKABLE) != CLICKABLE:
            run.append(" " + tail)
            continue
        if tag == "text" and not len(node):
            run.append(f" {node.text or ''} {tail}")
            continue
        stated = (node.get("role") or "").strip().partition(" ")[0].lower()
        is_block = tag not in INLINE_TAGS or bool(stated)
        if is_block and run:
            yield role, "".join(run)
            run.clear()
        name = node.get(page.aria_label) or node.get("alt")
        if tag in _WHOLE or stated == "heading":
            yield _WHOLE.get(tag, stated), name or text_of(node, page)
            run.append(tail)
            continue
        if tag in FIELD_TAGS and (shown := page.disabled_field(node)):
            yield shown
        elif name and is_block:
            yield tidy(stated, 24) or _NAMED_ROLES.get(tag, "group"), name
        if tag in FIELD_TAGS:
            run.append(tail)
            continue
        gap = "" if node in inline else " "
        above.append((children, role, is_block, gap + tail))
        children = iter(node)
        if stated in _ANNOUNCED:
            role = stated
        elif is_block and role not in _ANNOUNCED:
            role = _TEXT_ROLES.get(tag, "text")
        run.append(gap if node in textless else gap + (node.text or ""))
