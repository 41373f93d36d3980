"""A CSS selector for an element, that finds it with scripts on and off.

With scripts on, what `noscript` holds is text. With scripts off it is markup, which can spill out
and move the elements after it. So such a page is parsed both ways, and the selector fits both.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count

from lxml.etree import _Element as Node

from nevkit.pages.html import parse_html

_NOSCRIPT = re.compile("<noscript", re.IGNORECASE)
_PLAIN_TAG = re.compile("[a-z][a-z0-9-]*")
# Formatting tags get no number: the parser reopens fewer of them if they are alike.
_NUMBERED = re.compile(
    r"<(?!(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])[a-z][\w:.-]*+(?=[\s/>])",
    re.IGNORECASE | re.ASCII,
)
_WAYS = ("nth-child", "nth-of-type", "nth-last-of-type", "nth-last-child")

Place = tuple[str, str, int]
"""A tag or nothing, a way of counting, and a position."""
Path = Sequence[Sequence[Place]]
"""What must hold at each level below the root."""


class Selectors:
    def __init__(self, markup: str = "") -> None:
        self._markup = markup if _NOSCRIPT.search(markup) else None

    def of(self, node: Node) -> str | None:
        """None where every selector would find a wrong element in one of the two trees."""
        line = _line(node)
        if self._markup is None:
            return _written(_exact(line))
        off, on, twins = self._trees
        twin = twins.get(_find(off, _exact(line))[0])
        other = [] if twin is None else _line(twin)
        if len(other) == len(line) and all(shared := list(map(_shared, line, other))):
            return _written(shared)
        # Each tree gets its own path, which must find nothing in the other.
        paths = [_only_here(line, on), *([_only_here(other, off)] if other else [])]
        return ", ".join(_written(path) for path in paths if path) if all(paths) else None

    @cached_property
    def _trees(self) -> tuple[Node, Node, dict[Node, Node]]:
        """With scripts off, with scripts on, and which element of the one is which of the other."""
        numbers = count()
        text = _NUMBERED.sub(lambda tag: f"{tag[0]} nev={next(numbers)} ", self._markup or "")
        off, on = (parse_html(text, scripting=scripting) for scripting in (False, True))
        alike = _by_markup(on)
        pairs = (zip(nodes, alike[key], strict=False) for key, nodes in _by_markup(off).items())
        return off, on, {node: twin for some in pairs for node, twin in some}


def _by_markup(root: Node) -> defaultdict[object, list[Node]]:
    found: defaultdict[object, list[Node]] = defaultdict(list)
    for node in root.iter():
        found[node.tag, *node.items()].append(node)
    return found


def _line(node: Node) -> list[Node]:
    return [node, *node.iterancestors()][-2::-1]


def _places(node: Node) -> Iterator[Place]:
    """Each finds the node alone among its siblings. Those that count from the start come first,
    as scripts mostly append."""
    parent = node.getparent()
    assert parent is not None
    is_plain = _PLAIN_TAG.fullmatch(node.tag)
    # A browser takes a declared shadow root out of its parent's children.
    shifts = is_plain and any(t.get("shadowrootmode") for t in parent.iterchildren("template"))
    for way in _WAYS:
        if is_plain and way.endswith("type"):
            yield node.tag, way, _counted(parent, node.tag, way).index(node) + 1
        elif way.endswith("child") and not shifts:
            yield "", way, _counted(parent, "", way).index(node) + 1


def _counted(parent: Node, tag: str, way: str) -> list[Node]:
    return list(parent.iterchildren(tag or None, reversed="last" in way))


def _shared(node: Node, twin: Node) -> list[Place]:
    theirs = set(_places(twin))
    return [place for place in _places(node) if place in theirs][:1]


def _exact(line: Sequence[Node]) -> Path:
    return [[next(_places(node))] for node in line]


def _only_here(line: Sequence[Node], other_root: Node) -> Path | None:
    every = [list(_places(node)) for node in line]
    paths = ([[p for p in places if "last" not in p[1]] for places in every], every)
    return next((path for path in paths if not _find(other_root, path)), None)


def _find(root: Node, path: Path) -> list[Node]:
    """The one element, or none."""
    found = [root]
    for places in path:
        each = [_counted(found[0], tag, way)[at - 1 : at] for tag, way, at in places]
        if not (found := each[0]) or each.count(found) < len(each):
            return []
    return found


def _written(path: Path) -> str:
    steps = [
        max(tag for tag, _, _ in places) + "".join(f":{way}({at})" for _, way, at in places)
        for places in path
    ]
    return " > ".join([":root", *steps])
