"""Finding the page's texts in an instruction, and writing the instruction with marks for them.

A small model cannot learn from a few thousand steps to compare strings that it has never seen. So
code compares them, and the model learns what the outcome means in that sentence.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby

MAX_TOKENS = 96
"""Of an instruction, and of a text that is looked for in it."""
_WHOLE, _AROUND = 22, 4
"""A longer instruction is shown to an option only around that option's own marks."""
_TOKEN = re.compile(r"[^\W_]+|[^\s_…]")
_QUOTES = frozenset('"“”')
_MONTHS = "january february march april may june july august september october november december"
_SAME_AS = {month: str(number) for number, month in enumerate(_MONTHS.split(), 1)}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_PLACES = {word: number for number, word in enumerate(_ORDINALS.split(), 1)} | {"last": -1}
_NUMBERED = re.compile(r"([0-9]{1,3})(?:st|nd|rd|th)")
_COMMON = "the and for with that this from you your into then its are not has"
_EMPTY = frozenset(_COMMON.split())

Marks = dict[int, str]
"""By the position of a token in the instruction."""


@lru_cache(maxsize=4096)
def tokens_of(text: str) -> tuple[str, ...]:
    found = _TOKEN.findall(text[: 40 * MAX_TOKENS])[:MAX_TOKENS]
    return tuple('"' if token in _QUOTES else token for token in found)


@lru_cache(maxsize=4096)
def keys_of(text: str) -> tuple[str, ...]:
    """Its tokens as they are compared: `March`, `03` and `3` are one."""
    lowered = (token.casefold() for token in tokens_of(text))
    return tuple(key.lstrip("0") if key.isdigit() else _SAME_AS.get(key, key) for key in lowered)


def telling(text: str) -> set[str]:
    """The words that say something of it."""
    keys = keys_of(text)
    return {key for key in keys if key.isdigit() or (len(key) > 2 and key not in _EMPTY)}


class Instruction:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.keys = text, tokens_of(text), keys_of(text)
        self.is_cut = len(self.tokens) == MAX_TOKENS
        self._at = defaultdict(list)
        for position, key in enumerate(self.keys):
            self._at[key].append(position)
        edges = self._at['"']
        spans = (range(a + 1, b) for a, b in zip(edges[::2], edges[1::2], strict=False))
        self.quotes = [span for span in spans if span]
        self._quoted = {position for span in self.quotes for position in span}
        self.places = {at: n for at, key in enumerate(self.keys) if (n := _place(key))}
        """Where it says `third` or `3rd`, that number. `last` is -1."""

    def whole(self, text: str) -> list[range]:
        """Where all of a text stands. Whole quotes, if there are any, are what is meant."""
        keys = keys_of(text)
        starts = self._at.get(keys[0], ()) if keys else ()
        spans = [range(at, at + len(keys)) for at in starts]
        spans = [span for span in spans if self.keys[span.start : span.stop] == keys]
        # A lone comma is punctuation, unless it is quoted.
        return [span for span in spans if span in self.quotes] or (
            spans if any(map(str.isalnum, keys)) else []
        )

    def named(self, text: str) -> Marks:
        """How the instruction speaks of an element's name, or of a value."""
        if spans := self.whole(text):
            same = {span: self.tokens[span.start : span.stop] == tokens_of(text) for span in spans}
            return {at: "exact" if same[span] else "name" for span in spans for at in span}
        marks, squeezed = self.shared(text, "word"), "".join(keys_of(text))
        unquoted = (range(at, at + 1) for at in range(1, len(self.keys)) if self._is_proper(at))
        for span in (*self.quotes, *unquoted) if squeezed else ():
            if mark := _likeness("".join(self.keys[span.start : span.stop]), squeezed):
                marks |= dict.fromkeys(span, mark)
        return marks

    def inside(self, text: str, mark: str, loosely: str) -> Marks:
        """`mark` where a quote is part of the text, or the text is said; else its shared words."""
        spaced = f" {' '.join(keys_of(text))} "
        held = [s for s in self.quotes if f" {' '.join(self.keys[s.start : s.stop])} " in spaced]
        return self.shared(text, loosely) | marked([*held, *self.whole(text)], mark)

    def shared(self, text: str, mark: str) -> Marks:
        return {at: mark for key in telling(text) for at in self._at.get(key, ())}

    def annotated(self, marks: Mapping[int, str]) -> str:
        """With each mark before the words that it is about."""
        runs = self._runs(range(len(self.tokens)), marks)
        return " ".join(f"#{mark} {said}" if mark else said for mark, said in runs)

    def rewritten(self, own: Mapping[int, str], others: Mapping[int, str]) -> str:
        """With each mark in place of its words."""
        marks = {**others, **own}
        # A marked run counts as one token, and a quote of marks needs no quotation marks.
        kept = [
            at
            for at, token in enumerate(self.tokens)
            if at not in marks or marks[at] != marks.get(at - 1)
            if token != '"' or at in marks
        ]
        if len(kept) > _WHOLE:
            mine = [n for n, at in enumerate(kept) if at in own]
            near = {n + step for n in mine for step in range(-_AROUND, _AROUND + 1)}
            kept = [at for n, at in enumerate(kept) if n in near]
        return " ".join(f"#{marks[at]}" if at in marks else self.tokens[at] for at in kept)

    def _is_proper(self, at: int) -> bool:
        return at not in self._quoted and self.tokens[at][0].isupper()

    def _runs(
        self, positions: Sequence[int], marks: Mapping[int, str]
    ) -> Iterator[tuple[str, str]]:
        for mark, run in groupby(positions, lambda at: marks.get(at, "")):
            yield mark, " ".join(self.tokens[at] for at in run)


def marked(spans: Iterable[range], mark: str) -> Marks:
    return {at: mark for span in spans for at in span}


def _place(key: str) -> int | None:
    return int(found[1]) if (found := _NUMBERED.fullmatch(key)) else _PLACES.get(key)


def _likeness(said: str, name: str) -> str | None:
    if len(said) < 2:
        return None
    if min(len(said), len(name)) > 3 and abs(len(said) - len(name)) < 2 and said not in name:
        matcher = SequenceMatcher(None, said, name)
        if matcher.quick_ratio() >= 0.75 and matcher.ratio() >= 0.75:
            return "similar"
    if name.startswith(said):
        return "start"
    return "end" if name.endswith(said) else "part" if len(said) > 3 and said in name else None
