"""The rules of a page's own style sheets that bear on what shows. Nothing is fetched."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import groupby, pairwise, product
from typing import Any

import cssselect2
import tinycss2
from lxml.etree import _Element as Node

from nevkit.core.errors import BenchError
from nevkit.pages.budget import Budget

VIEWPORT = {"width": 1280, "height": 720}
MAX_COMPARISONS = 10_000_000
"""Of a selector with an element. Rules times elements times depth has no other bound."""

SIDES = ("before", "after")

_PROPERTIES = ("display", "visibility", "float", "position")
_MENTION = re.compile("|".join(_PROPERTIES), re.IGNORECASE)
_MENTION_IN_SHEET = re.compile("|".join((*_PROPERTIES, ":before", ":after")), re.IGNORECASE)
_WORDS = re.compile(r"[\w%+/=-]{1,40}")
_SIZE = re.compile(r"\((min|max)-(width|height):(\d+\.?\d*)(px|r?em)\)")
_RANGE = re.compile(r"\((width|height)([<>])=?(\d+\.?\d*)(px|r?em)\)")
# The library matches these by recursion, or by a walk of the page that cannot be counted.
_IGNORED = re.compile(r"~(?!=)|:(?:has|lang|enabled|disabled)\b|\sof\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"[\w-]+", re.ASCII)
_COMPARED = re.compile(r"\[\s*([\w-]+)\s*[~|^$*]?=")
_MAX_COMPARED = 2**14
"""A selector that would read longer values, such as inline images, is ignored."""
_MAX_NESTING = 16
_MAX_CONTENT, _MAX_CONTENT_TOKENS = 256, 16
_DESCENDANT = tinycss2.parse_component_value_list("& ")
_TOKEN_COST = 20
"""The comparisons that each token of a nested selector counts as, since it has to be compiled."""
_PARSE_COST, _COMPILE_COST = 3, 100
"""Of a token, and of a selector, in a budget's units."""

Tokens = list[Any]
Test = Callable[[Any], bool]
Style = dict[str, Any]
"""The words of each property. `content` has its tokens."""
Declarations = list[tuple[str, Any, bool]]
"""Each a property, its value and whether it is `!important`."""


class StyleSheets:
    """The cascade of a page's `style` elements and attributes."""

    def __init__(self, root: Node, budget: Budget, css_text: bool) -> None:
        self._left, self._budget = MAX_COMPARISONS, budget
        self._root = root
        self._parts = (None, *SIDES) if css_text else (None,)
        self._matcher = cssselect2.Matcher()
        self._own: dict[str, Declarations] = {}
        sheets = [s for s in root.iter("style") if _MENTION_IN_SHEET.search(s.text or "")]
        classes = " ".join([node.get("class") or "" for node in root.iter()] if sheets else [])
        budget.spend(classes.count(" ") + len(classes) // 16, "CSS")
        self._classes = set(classes.split())
        for sheet in sheets:
            if _applies(self._paid(sheet.get("media") or "")):
                rules = tinycss2.parse_stylesheet(self._paid(sheet.text or ""), True, True)
                self._read(rules, None, 0)
        spend = self._spend

        class Counted(cssselect2.ElementWrapper):  # type: ignore[misc]
            @property
            def ancestors(self) -> Iterator[Any]:
                element = self
                while (element := element.parent) is not None:
                    spend(1)
                    yield element

        self.top = Counted.from_html_root(root)

    def styles(self, element: Any) -> dict[str | None, Style]:
        """Of `top` or one of its descendants, under None, and of its `SIDES`."""
        found: dict[str | None, Declarations] = {}
        for _, _, part, declarations in self._matcher.match(element) if self._matcher.order else ():
            self._budget.spend(len(declarations), "CSS")
            found.setdefault(part, []).extend(declarations)
        own = element.etree_element.get("style")
        if own and _MENTION.search(own):
            if own not in self._own:
                self._own[own] = _declarations(_block(self._paid(own)))
            found.setdefault(None, []).extend(self._own[own])
        return {part: _cascaded(its) for part, its in found.items()} if found else {}

    def _paid(self, css: str) -> str:
        """Before it is parsed. The cost goes by tokens, and an inline image has few."""
        self._budget.spend(len(css) // 6, "CSS")
        self._budget.spend(_PARSE_COST * len(_WORDS.sub("w", css)), "CSS")
        return css

    def _read(self, items: Iterable[Any], outer: list[Tokens] | None, nesting: int) -> None:
        """`outer` has the selectors of the rule in whose block the items stand."""
        for are_rules, run in groupby(items, lambda item: item.type.endswith("-rule")):
            if not are_rules:
                self._add(outer or [], _declarations(run))
                continue
            for rule in run if nesting < _MAX_NESTING else ():
                if rule.type == "qualified-rule":
                    selectors = self._joined(outer, _split(rule.prelude))
                    if usable := [tokens for tokens in selectors if _usable(tokens, self._classes)]:
                        self._read(_block(rule.content), usable, nesting + 1)
                elif rule.content and _is_in_force(rule):
                    self._read(_block(rule.content), outer, nesting + 1)

    def _joined(self, outer: list[Tokens] | None, inner: list[Tokens]) -> Iterator[Tokens]:
        if outer is None:
            yield from inner
            return
        for around, tokens in product(outer, inner):
            tokens = tokens if "&" in tokens else [*_DESCENDANT, *tokens]
            # Each level multiplies the selectors and their length.
            self._spend(_TOKEN_COST * (len(tokens) + tokens.count("&") * len(around)))
            yield [part for token in tokens for part in (around if token == "&" else [token])]

    def _add(self, selectors: list[Tokens], declarations: Declarations) -> None:
        if declarations:
            shows = any(name != "content" for name, _, _ in declarations)
            for selector, text in _compiled(selectors, self._budget):
                wanted = selector.pseudo_element in self._parts and (
                    shows or selector.pseudo_element
                )
                compared = sum(self._longest[name.lower()] for name in _COMPARED.findall(text))
                if wanted and compared <= _MAX_COMPARED:
                    selector.test = self._counted(selector.test, text, compared)
                    self._matcher.add_selector(selector, declarations)

    @cached_property
    def _longest(self) -> Counter[str]:
        """The length of each attribute's longest value in the page."""
        longest: Counter[str] = Counter()
        for node in self._root.iter():
            for name, value in node.items():
                longest[str(name)] = max(longest[str(name)], len(value))
        return longest

    def _counted(self, test: Test, text: str, compared: int) -> Test:
        """`compared` is the most characters of attributes that the test may read."""
        by_siblings, extra = "-of-type" in text.lower(), len(text) // 32 + compared // 256

        def counted(element: Any) -> bool:
            if extra:
                self._budget.spend(extra, "CSS")
            # A look at a sibling's tag is some ten times cheaper than a comparison.
            self._spend(1 + len(element.etree_siblings) // 10 if by_siblings else 1)
            return test(element)

        return counted

    def _spend(self, comparisons: int) -> None:
        self._left -= comparisons
        if self._left < 0:
            raise BenchError(
                f"The page's CSS takes more than {MAX_COMPARISONS:,} comparisons to apply. "
                "Remove its <style> elements, or pass a part of it."
            )
        self._budget.spend(comparisons, "CSS")


def content_text(tokens: Iterable[Any], node: Node) -> tuple[str, bool]:
    """What a `content` says, and whether that is the alternative text after its `/`."""
    parts: list[str] = []
    is_alternative = False
    for token in tokens:
        if token == "/":
            parts, is_alternative = [], True
        elif token.type == "string":
            parts.append(token.value[:_MAX_CONTENT])
        elif token.type == "function" and token.lower_name == "attr":
            names = [word.lower_value for word in token.arguments[:2] if word.type == "ident"]
            if names and _ATTRIBUTE.fullmatch(names[0]):
                parts.append((node.get(names[0]) or "")[:_MAX_CONTENT])
    return "".join(parts)[:_MAX_CONTENT], is_alternative


def _cascaded(declarations: Declarations) -> Style:
    declarations.sort(key=lambda declared: declared[2])
    return {name: value for name, value, _ in declarations}


def _block(content: Any) -> list[Any]:
    return list(tinycss2.parse_blocks_contents(content, True, True))


def _declarations(items: Iterable[Any]) -> Declarations:
    found = []
    for item in items:
        if item.type == "declaration" and item.lower_name in _PROPERTIES:
            words = [token.lower_value for token in item.value if token.type == "ident"]
            if words:
                found.append((item.lower_name, " ".join(words), item.important))
        elif item.type == "declaration" and item.lower_name == "content":
            found.append(("content", item.value[:_MAX_CONTENT_TOKENS], item.important))
    return found


def _is_in_force(at_rule: Any) -> bool:
    keyword, condition = at_rule.lower_at_keyword, _condition(at_rule.prelude)
    return bool(
        keyword == "layer"
        or (keyword == "media" and _applies(condition))
        or (keyword == "supports" and not condition.lstrip().startswith("not"))
    )


def _condition(tokens: Tokens) -> str:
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


def _split(prelude: Tokens) -> list[Tokens]:
    selectors: list[Tokens] = [[]]
    for token in prelude:
        if token == ",":
            selectors.append([])
        elif selectors[-1] or token.type != "whitespace":
            selectors[-1].append(token)
    return [its[:-1] if its and its[-1].type == "whitespace" else its for its in selectors]


def _usable(tokens: Tokens, classes: set[str]) -> bool:
    """Most rules of a framework name a class that the page lacks."""
    return all(
        after.value in classes
        for before, after in pairwise(tokens)
        if before == "." and after.type == "ident"
    )


def _compiled(selectors: list[Tokens], budget: Budget) -> Iterator[tuple[Any, str]]:
    for tokens in selectors:
        try:
            text = tinycss2.serialize(tokens)
            budget.spend(_COMPILE_COST + _COMPILE_COST * len(text) // 10, "CSS")
            compiled = [] if _IGNORED.search(text) else cssselect2.compile_selector_list(tokens)
        # The library compiles a selector to Python source, which deep nesting overflows.
        except (cssselect2.SelectorError, RecursionError, SyntaxError, MemoryError):
            continue
        yield from ((selector, text) for selector in compiled)
