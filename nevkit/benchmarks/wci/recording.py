"""What a page's scripts changed while it loaded, and the state in which they left it."""

import difflib
import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nevkit.benchmarks.wci.tree import Line, Tree, build

SHIPPED = Path(__file__).with_name("scripted.json.gz")


class Change(NamedTuple):
    """The parsed page's elements from `start` up to `stop` gave way to `lines`."""

    start: int
    stop: int
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Recording:
    changes: tuple[Change, ...]
    states: Mapping[str, frozenset[int]]

    def apply(self, parsed: Tree) -> Tree:
        if not self.changes:
            return Tree(parsed.elements[0], self.states)
        lines = parsed.lines()
        for start, stop, new in reversed(self.changes):
            lines[start:stop] = new
        return Tree(build(lines), self.states)

    def follow(self, number: int) -> int | None:
        """An element's number after the changes. None if it cannot be told."""
        shift = 0
        for start, stop, lines in self.changes:
            if stop <= number:
                shift += len(lines) - (stop - start)
            elif start <= number and len(lines) != stop - start:
                return None
        return number + shift

    def stored(self) -> dict[str, Any]:
        states = {name: _runs(numbers) for name, numbers in self.states.items()}
        return {"changes": self.changes, "states": states}

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Recording":
        return cls(
            tuple(Change(start, stop, read_lines(new)) for start, stop, new in stored["changes"]),
            {
                name: frozenset(n for start, stop in runs for n in range(start, stop))
                for name, runs in stored["states"].items()
            },
        )


def read_lines(stored: Iterable[Sequence[Any]]) -> tuple[Line, ...]:
    return tuple(
        Line(depth, tag, tuple(map(tuple, attributes)), text, tail)
        for depth, tag, attributes, text, tail in stored
    )


def changes_between(before: Sequence[Line], after: Sequence[Line]) -> tuple[Change, ...]:
    steps = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return tuple(
        Change(start, stop, tuple(after[first:last]))
        for step, start, stop, first, last in steps
        if step != "equal"
    )


def shipped_recording(page_digest: str) -> Recording | None:
    stored = _shipped().get(page_digest)
    return None if stored is None else Recording.restored(stored)


@cache
def _shipped() -> Mapping[str, Any]:
    pages: Mapping[str, Any] = json.loads(gzip.decompress(SHIPPED.read_bytes()))["pages"]
    return pages


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][1] == number:
            runs[-1][1] += 1
        else:
            runs.append([number, number + 1])
    return runs
