"""The baselines' three representations, made from `raw.html` with no script run."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nevkit.benchmarks.javascript import cut, length, squeeze
from nevkit.benchmarks.wci.tree import Tree, acts_as_button, signature
from nevkit.pages.html import Element, parse_html

_NOT_OUTLINED = frozenset(
    {"script", "style", "noscript", "svg", "path", "line", "circle", "rect", "polyline", "polygon"}
)
_INTERACTIVE = frozenset({"a", "button", "input", "select", "textarea"})
_NOT_CONTEXT = ("data-decoy", "data-page", "data-experiment")


class Shown(NamedTuple):
    text: str
    has_target: bool


def raw_html(html: str, page: Tree, target: int | None, limit: int) -> Shown:
    if length(html) <= limit:
        return Shown(html, target is not None)
    kept = cut(html, limit)
    text = kept + "\n<!-- TRUNCATED -->"
    if target is None:
        return Shown(text, False)
    # A parser drops an unfinished tag, so the target is in this tree only if its tag is whole.
    same = next(islice(parse_html(kept).iter(), target, None), None)
    wanted = page.elements[target]
    return Shown(
        text, same is not None and (same.tag, same.items()) == (wanted.tag, wanted.items())
    )


def dom_outline(page: Tree, target: int | None, limit: int) -> Shown:
    listed = list(islice(_outlined(page.elements[0]), limit))
    lines = [_outline_line(element, depth) for element, depth in listed]
    if len(lines) == limit:
        lines.append("  ... (truncated)")
    return Shown("\n".join(lines), any(page.numbers[element] == target for element, _ in listed))


def candidate_list(page: Tree, target: int | None, limit: int) -> Shown:
    listed = page.candidates[:limit]
    lines = [_candidate_line(page.elements[number], index) for index, number in enumerate(listed)]
    return Shown("\n".join(lines), target in listed)


def _outlined(root: Element) -> Iterator[tuple[Element, int]]:
    pending = [(body, 0) for body in root.findall("body")]
    while pending:
        element, depth = pending.pop()
        if element.tag not in _NOT_OUTLINED:
            yield element, depth
            pending += [(child, depth + 1) for child in reversed(element)]


def _outline_line(element: Element, depth: int) -> str:
    is_interactive = element.tag in _INTERACTIVE or acts_as_button(element)
    head = f"{'  ' * depth}<{signature(element, with_id=True)}>"
    return " ".join(filter(None, [head, _text(element, 48), "[interactive]" * is_interactive]))


def _candidate_line(element: Element, index: int) -> str:
    parts = [f"[{index}]", f"<{signature(element, with_id=False)}>"]
    if text := _text(element, 40):
        parts.append(f'"{text}"')
    context = [
        f'{name!s}="{cut(str(value), 48)}"'
        for holder in (element, *islice(element.iterancestors(), 2))
        for name, value in holder.items()
        if _is_context(str(name))
    ]
    parts += list(dict.fromkeys(context))[:4]
    for name in ("name", "type", "href"):
        if value := element.get(name):
            parts.append(f"{name}={cut(value, 40) if name == 'href' else value}")
    return " ".join(parts)


def _is_context(name: str) -> bool:
    return (
        name.startswith("data-") and not name.startswith("data-wci-") and name not in _NOT_CONTEXT
    )


def _text(element: Element, limit: int) -> str:
    """The start of the element's squeezed text, read no further than needed."""
    text = ""
    for piece in element.itertext():
        text = squeeze(f"{text}{piece!s}.")[:-1]
        if len(text) > limit + 1:
            break
    return cut(text.rstrip(" "), limit)
