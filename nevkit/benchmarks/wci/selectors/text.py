"""Matching an element by its text, in Playwright's four ways."""

from collections.abc import Callable
from functools import cache

from nevkit.benchmarks.javascript import compile_regex, squeeze
from nevkit.benchmarks.wci.selectors.faults import Deadline, InvalidSelectorError, TooCostlyError
from nevkit.benchmarks.wci.tree import Tree

Test = Callable[[int], bool]


def containing(tree: Tree, wanted: str) -> Test:
    """`:has-text`."""
    wanted = _normal(wanted).lower()
    return lambda n: n not in tree.unread and wanted in _normal(tree.texts[n]).lower()


def innermost_containing(tree: Tree, wanted: str) -> Test:
    """`:text`."""
    wanted = _normal(wanted).lower()
    return _innermost(tree, lambda n: wanted in _normal(tree.texts[n]).lower())


def equal_to(tree: Tree, wanted: str) -> Test:
    """`:text-is`."""
    wanted = _normal(wanted)
    return lambda n: n not in tree.unread and wanted in map(_normal, tree.stretches(n) or [""])


def innermost_matching(tree: Tree, source: str, flags: str, deadline: Deadline) -> Test:
    """`:text-matches`."""
    try:
        pattern = compile_regex(source, flags)
    except ValueError as error:
        raise InvalidSelectorError(f"not a regular expression: {error}") from None
    except OverflowError:
        raise TooCostlyError from None

    def found(number: int) -> bool:
        try:
            return pattern.search(tree.texts[number], timeout=deadline.left()) is not None
        except (TimeoutError, MemoryError):
            raise TooCostlyError from None

    return _innermost(tree, found)


def _innermost(tree: Tree, test: Test) -> Test:
    holds = cache(test)
    return lambda n: n not in tree.unread and holds(n) and not any(map(holds, tree.children(n)))


def _normal(text: str) -> str:
    return squeeze(text.replace("\u200b", "").replace("\xad", ""))
