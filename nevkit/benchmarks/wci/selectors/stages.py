"""A whole selector: stages joined by `>>`, each with its engine."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from nevkit.benchmarks.javascript import SPACE, trim
from nevkit.benchmarks.wci.selectors import faults, text
from nevkit.benchmarks.wci.selectors.matching import Matcher, Scope
from nevkit.benchmarks.wci.selectors.simple import Attribute, having, state
from nevkit.benchmarks.wci.selectors.syntax import LAYOUT, parse
from nevkit.benchmarks.wci.tree import Tree

Roots = Sequence[int | None]
"""The matches so far. None is the document."""
Stage = Callable[[Roots], Roots]

_ENGINE = re.compile(rf"([A-Za-z0-9_+:*-]+){SPACE}*=")
_UNQUOTED_TEXT = re.compile(rf"{SPACE}*text{SPACE}*=")
_SIGN = re.compile(r"""\\.|>>|["'`]""", re.DOTALL)
_BY_ATTRIBUTE = ("id", "data-testid", "data-test-id", "data-test")


def select(tree: Tree, selector: str) -> list[int]:
    """The elements that `page.locator(selector)` finds, in its order."""
    with _limits(selector):
        matcher = Matcher(tree)
        named = [_named(part) for part in _parts(selector)]
        stages = [_stage(matcher, name.removeprefix("*"), body) for name, body in named]
        # A star marks the stage whose matches count; later stages only filter them.
        starred = [index for index, (name, _) in enumerate(named) if name.startswith("*")]
        if len(starred) > 1 or (starred and any(name == "nth" for name, _ in named)):
            raise faults.InvalidSelectorError("the * of a stage is out of place")
        kept = starred[0] + 1 if starred else len(stages)
        found = _through(stages[:kept], [None])
        return [n for n in found if n is not None and _through(stages[kept:], [n])]


def select_standard(tree: Tree, selector: str) -> list[int]:
    """The elements that `document.querySelectorAll(selector)` finds."""
    with _limits(selector):
        return Matcher(tree).query(parse(selector, standard=True))


@contextmanager
def _limits(selector: str) -> Iterator[None]:
    if len(selector) > faults.MAX_LENGTH:
        raise faults.TooCostlyError
    try:
        yield
    except (RecursionError, ValueError, OverflowError):
        # The last two come from numbers with thousands of digits.
        raise faults.TooCostlyError from None


def _through(stages: Sequence[Stage], roots: Roots) -> Roots:
    for stage in stages:
        roots = list(dict.fromkeys(stage(roots))) if roots else roots
    return roots


def _parts(selector: str) -> Iterator[str]:
    start, quote = 0, None
    text_engine = _UNQUOTED_TEXT.match(selector)
    for sign in _SIGN.finditer(selector):
        if quote:
            quote = None if sign[0] == quote else quote
        elif sign[0] == ">>":
            yield trim(selector[start : sign.start()])
            start = sign.end()
            text_engine = _UNQUOTED_TEXT.match(selector, start)
        # In `text=it's`, the apostrophe opens nothing.
        elif len(sign[0]) == 1 and not (text_engine and text_engine.end() < sign.start()):
            quote = sign[0]
    yield trim(selector[start:])


def _named(part: str) -> tuple[str, str]:
    if engine := _ENGINE.match(part):
        return engine[1], part[engine.end() :]
    if _is_quoted(part):
        return "text", part
    return "xpath" if part.lstrip("(").startswith("//") or part.startswith("..") else "css", part


def _is_quoted(part: str) -> bool:
    return len(part) > 1 and part[0] == part[-1] and part[0] in "\"'"


def _stage(matcher: Matcher, name: str, body: str) -> Stage:
    tree = matcher.tree
    if name in ("css", "css:light"):
        members = parse(body)
        return lambda roots: [n for root in roots for n in matcher.query(members, Scope(root))]
    if name == "text":
        return lambda roots: _within(matcher, roots, _text_test(matcher, body), itself=True)
    if name in _BY_ATTRIBUTE:
        test = Attribute(name, "=", body)
        return lambda roots: _within(matcher, roots, set(having(tree, test)).__contains__)
    if name == "xpath":
        from nevkit.benchmarks.wci.selectors.xpath import evaluate

        return lambda roots: evaluate(tree, body, roots, matcher.deadline)
    if name == "nth":
        return lambda roots: _nth(roots, trim(body))
    if name == "visible":
        return lambda roots: [
            n for n in roots if n is not None and (n in state(tree, "hidden")) != (body == "true")
        ]
    if name in LAYOUT or name == "role" or name.startswith(("internal:", "aria-")):
        raise faults.UnsupportedError(f"{name}= needs a browser")
    raise faults.InvalidSelectorError(f"there is no selector engine {name}=")


def _within(matcher: Matcher, roots: Roots, test: text.Test, itself: bool = False) -> list[int]:
    found: list[int] = []
    for root in roots:
        matcher.deadline.left()
        own = [root] if itself and root is not None else []
        found += filter(test, [*own, *matcher.region(root)])
    return found


def _text_test(matcher: Matcher, body: str) -> text.Test:
    if body.startswith("/") and "/" in body[1:]:
        source, _, flags = body[1:].rpartition("/")
        return text.innermost_matching(matcher.tree, source, flags, matcher.deadline)
    if _is_quoted(body):
        return text.equal_to(matcher.tree, re.sub(r"(?s)\\(.)", r"\1", body[1:-1]))
    return text.innermost_containing(matcher.tree, body)


def _nth(roots: Roots, body: str) -> Roots:
    try:
        position = int(float(body or 0))
    except (ValueError, OverflowError):
        return []
    return roots[-1:] if position == -1 else roots[position : position + 1]
