"""The text inside an element, and the name that it goes by."""

import re
from collections.abc import Container, Iterator, Sequence

from lxml.etree import _Element as Node

from nevkit.pages.budget import CHARACTERS, VISIT
from nevkit.pages.dialect import Dialect
from nevkit.pages.elements import operation_of
from nevkit.pages.roles import BUTTON_TYPES, FIELD_TAGS, input_type

MAX_NAME = 120

# Icon fonts draw with the private-use characters. The rest take no space.
_UNREADABLE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff\xad\u200b\u2060\ufeff]")
_FIELDS = frozenset(FIELD_TAGS)


def tidy(text: str | None, limit: int = MAX_NAME) -> str:
    if not text:
        return ""
    if not text.isascii():
        text = _UNREADABLE.sub("", text)
    text = " ".join(text.split(None, limit)[:limit])
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def text_of(
    node: Node,
    page: Dialect,
    limit: int = MAX_NAME,
    *,
    without: Container[Node] = (),
    budget: int = 2000,
) -> str:
    """The text inside, up to `limit` characters. At most `budget` elements are looked at."""
    parts = [node.text or ""]
    # A hidden element that names another is read all the same.
    hidden = () if node in page.hidden else page.hidden
    inline, aria_label = page.inline, page.aria_label
    size, allowed = 0, budget
    children: Iterator[Node] = iter(node)
    above: list[tuple[Iterator[Node], str]] = []
    while size <= 2 * limit and budget:
        child = next(children, None)
        if child is None:
            if not above:
                break
            children, after = above.pop()
            parts.append(after)
            continue
        budget -= 1
        tag, tail = child.tag, child.tail or ""
        if child in hidden:
            parts.append(tail)
            continue
        if tag in _FIELDS or child in without:
            parts.append(" " + tail)
            continue
        gap = "" if child in inline else " "
        text = None if tag == "text" else child.get(aria_label)
        if text and not text.isspace():
            parts.append(f" {text} {tail}")
        else:
            text = child.text or ""
            if page.alt_is_text and tag in ("img", "svg"):
                text = child.get("alt") or child.get("title") or child.findtext("title") or text
            if len(child):
                above.append((children, gap + tail))
                children = iter(child)
                parts.append(gap + text)
            else:
                parts.append(gap + text + gap + tail)
        size += len(text.strip())
    whole = "".join(parts)
    page.budget.spend(VISIT * (allowed - budget) // 2 + len(whole) // CHARACTERS, "names")
    return tidy(whole, limit)


def cleaned_name(node: Node, role: str, page: Dialect) -> str:
    """The name in Mind2Web's XML, which has lost what the W3C's computation needs."""
    if name := tidy(node.get(page.aria_label)):
        return name
    if node in page.labels and (name := _joined(page.labels[node], page)):
        return name
    # What a field holds is its value, not its name.
    holds_value = node.tag in _FIELDS or operation_of(role) != "CLICK"
    if not holds_value and (name := text_of(node, page)):
        return name
    type_ = input_type(node) if node.tag == "input" else None
    for attribute in ("placeholder", "title", "alt", "value", "name"):
        if attribute == "value" and node.tag != "button" and type_ not in BUTTON_TYPES:
            continue
        if name := tidy(
            node.get(attribute) or (_inner_alt(node, page) if attribute == "alt" else "")
        ):
            return name
    return ""


def _joined(labels: Sequence[Node], page: Dialect) -> str:
    return tidy(" ".join([tidy(its.get(page.aria_label)) or text_of(its, page) for its in labels]))


def _inner_alt(node: Node, page: Dialect) -> str | None:
    for inner in node.iter("img", "input"):
        page.budget.spend(VISIT, "names")
        if alt := inner.get("alt"):
            return alt
    return None
