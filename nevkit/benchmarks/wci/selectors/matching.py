"""Finding a parsed CSS selector's matches, from right to left as Playwright does."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nevkit.benchmarks.wci.selectors import text
from nevkit.benchmarks.wci.selectors.faults import Deadline, InvalidSelectorError, UnsupportedError
from nevkit.benchmarks.wci.selectors.simple import Attribute, Simple, being, having, siblings, state
from nevkit.benchmarks.wci.selectors.syntax import LAYOUT, Call, Complex, Compound, Nth
from nevkit.benchmarks.wci.tree import Tree

_BY_TEXT = {
    "has-text": text.containing,
    "text": text.innermost_containing,
    "text-is": text.equal_to,
}


class Scope(NamedTuple):
    inside: int | None = None
    """The element within which every part must match. None is the document."""
    anchor: int | None = None
    """What `:scope` stands for, once `inside` has been widened to take it in."""


DOCUMENT = Scope()


class Matcher:
    """One query of one page. It remembers every partial result, so none is worked out twice."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.deadline = Deadline()
        self._passing: dict[Simple | Attribute | Nth, frozenset[int]] = {}
        self._pools: dict[Compound, tuple[frozenset[int], list[int]]] = {}
        self._chains: dict[tuple[Compound, int, Scope], bool] = {}
        self._text_tests: dict[Call, text.Test] = {}
        self._nth_matches: dict[tuple[Call, Scope], list[int]] = {}

    def query(self, members: Sequence[Complex], scope: Scope = DOCUMENT) -> list[int]:
        found: set[int] = set()
        for member in members:
            # Playwright asks a leading call for its matches, and they may include the scope itself.
            match member.compounds:
                case [Compound(tests=[], fault=None, calls=[Call("scope", []), *others])]:
                    if scope == Scope(0) and all(self._call(call, 0, scope) for call in others):
                        found.add(0)
                case [Compound(tests=[], fault=None, calls=[Call("is") as call])]:
                    found.update(self.query(_members(call, call.arguments), scope))
                    continue
            widened = self._widened(member, scope)
            region, (_, pool) = self.region(widened.inside), self._pool(member.compounds[-1])
            within = pool[bisect_left(pool, region.start) : bisect_left(pool, region.stop)]
            last = len(member.compounds) - 1
            found.update([n for n in within if self._chain(member, last, n, widened)])
        return sorted(found)

    def region(self, inside: int | None) -> range:
        if inside is None:
            return range(len(self.tree.elements))
        return range(inside + 1, self.tree.ends[inside])

    def _widened(self, member: Complex, scope: Scope) -> Scope:
        if not member.scoped or scope.inside is None or self.tree.parents[scope.inside] is None:
            return scope
        anchor = scope.inside if scope.anchor is None else scope.anchor
        return Scope(self.tree.parents[scope.inside], anchor)

    def _chain(self, member: Complex, index: int, number: int, scope: Scope) -> bool:
        """Whether the element fits this compound, and its relatives those on the left."""
        compound = member.compounds[index]
        if number == scope.inside or number not in self._pool(compound)[0]:
            return False
        key = (compound, number, scope)
        if key not in self._chains:
            self.deadline.left()
            self._chains[key] = all(self._call(c, number, scope) for c in compound.calls) and (
                index == 0
                or any(
                    self._chain(member, index - 1, relative, scope)
                    for relative in self._relatives(number, compound.combinator, scope)
                )
            )
        return self._chains[key]

    def _relatives(self, number: int, combinator: str, scope: Scope) -> Iterator[int]:
        links = self.tree.parents if combinator in " >" else self.tree.previous
        relative = links[number]
        while relative is not None and relative != scope.inside:
            yield relative
            relative = None if combinator in ">+" else links[relative]

    def _pool(self, compound: Compound) -> tuple[frozenset[int], list[int]]:
        """The elements that pass the compound's standard tests, as a set and in order."""
        if compound not in self._pools:
            if compound.fault:
                raise InvalidSelectorError(compound.fault)
            self.deadline.left()
            passing = map(self._passes, compound.tests or [Simple("any", "")])
            numbers = frozenset.intersection(*passing)
            self._pools[compound] = numbers, sorted(numbers)
        return self._pools[compound]

    def _passes(self, test: Simple | Attribute | Nth) -> frozenset[int]:
        if test not in self._passing:
            self.deadline.left()
            if isinstance(test, Nth):
                self._passing[test] = frozenset(self._nth(test))
            elif isinstance(test, Simple):
                self._passing[test] = frozenset(being(self.tree, test))
            else:
                self._passing[test] = frozenset(having(self.tree, test))
        return self._passing[test]

    def _nth(self, test: Nth) -> Iterator[int]:
        counted = self.query(test.among) if test.among else self.region(None)
        for group in siblings(self.tree, counted, of_type=test.of_type):
            for position, number in enumerate(reversed(group) if test.from_end else group, 1):
                beyond = position - test.offset
                if beyond == 0 or (beyond * test.step > 0 and beyond % test.step == 0):
                    yield number

    def _call(self, call: Call, number: int, scope: Scope) -> bool:
        name, arguments = call.name, call.arguments
        if name in ("is", "where", "light", "not"):
            return (name != "not") == any(
                self._chain(member, len(member.compounds) - 1, number, self._widened(member, scope))
                for member in _members(call, arguments)
            )
        if name == "has":
            return bool(self.query(_members(call, arguments), Scope(number, scope.anchor)))
        if name == "nth-match":
            return number in self._nth_match(call, scope)
        if name in LAYOUT:
            raise UnsupportedError(f":{name}() needs a browser's layout")
        if name == "scope" and not arguments:
            return number == ((scope.inside or 0) if scope.anchor is None else scope.anchor)
        if name == "visible" and not arguments:
            return number not in state(self.tree, "hidden")
        if call not in self._text_tests:
            self._text_tests[call] = self._text_test(call)
        return self._text_tests[call](number)

    def _nth_match(self, call: Call, scope: Scope) -> list[int]:
        if (call, scope) not in self._nth_matches:
            position = call.arguments[-1] if call.arguments else None
            if not isinstance(position, int | float) or position < 1:
                raise _wrong_arguments(call)
            found = self.query(_members(call, call.arguments[:-1]), scope)
            self._nth_matches[call, scope] = [n for i, n in enumerate(found, 1) if i == position]
        return self._nth_matches[call, scope]

    def _text_test(self, call: Call) -> text.Test:
        match call.name, call.arguments:
            case name, [str(wanted)] if name in _BY_TEXT:
                return _BY_TEXT[name](self.tree, wanted)
            case "text-matches", [str(source)]:
                return text.innermost_matching(self.tree, source, "", self.deadline)
            case "text-matches", [str(source), str(flags)]:
                return text.innermost_matching(self.tree, source, flags, self.deadline)
        raise _wrong_arguments(call)


def _members(call: Call, arguments: Sequence[object]) -> list[Complex]:
    members = [argument for argument in arguments if isinstance(argument, Complex)]
    if not members or len(members) < len(arguments):
        raise _wrong_arguments(call)
    return members


def _wrong_arguments(call: Call) -> InvalidSelectorError:
    return InvalidSelectorError(f":{call.name} has the wrong arguments")
