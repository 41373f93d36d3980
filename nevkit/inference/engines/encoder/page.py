"""What a page's elements are to one instruction: the marks of each, and those of the whole page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nevkit.inference.engines.encoder.mentions import Instruction, Marks, marked, telling
from nevkit.pages.elements import operation_of
from nevkit.systemone.texts import Listed, State

_PAST = re.compile(r'(\w+) (?:\[(\w+)\] )?(\S+) "(.*?)"(?: ←| →|$)')
_ROLE_AND_TEXT = re.compile(r"(?:(\w+): )?(.*)", re.DOTALL)
_WHOLE = ("exact", "name")
_ORDER = (
    *("missing", "around", "some", "kept", "text", "heading", "title", "other", "empty", "filled"),
    *("done", "off", "on", "elsewhere", "entered"),
)


class Page:
    def __init__(self, state: State) -> None:
        self.state, self.elements = state, list(state.elements.values())
        past = [found for line in state.history if (found := _PAST.match(line))]
        self.used_names = [found[4] for found in past]
        self._used = {found.group(2, 4) for found in past}
        self._names: dict[tuple[str, str], Marks] = {}
        self._alike: dict[object, list[Listed]] = defaultdict(list)
        self._places: dict[tuple[object, str], int] = {}
        for element in self.elements:
            for kind in (None, *_kinds(element)):
                self._places[kind, element.index] = len(self._alike[kind])
                self._alike[kind].append(element)

    def is_used(self, element: Listed) -> bool:
        return not self._used.isdisjoint([(element.index, element.name), (None, element.name)])

    def marks_of(self, element: Listed, instruction: Instruction) -> Marks:
        """Where the instruction speaks of this element."""
        held, named = instruction.named(element.value), self._named(element, instruction)
        marks = instruction.inside(element.within, "context", "near")
        for step, mark in ((-1, "previous"), (1, "next")):
            if 0 <= (place := self._places[None, element.index] + step) < len(self.elements):
                for at in marked(instruction.whole(self.elements[place].name), mark):
                    marks[at] = f"context #{mark}" if marks.get(at) == "context" else mark
        marks |= {at: "kept" for at, mark in held.items() if mark != "word"}
        marks |= {at: mark for at, mark in named.items() if mark != "word" or at not in marks}
        marks |= {at: "value" for at, mark in held.items() if mark in _WHOLE}
        of_role, twins = _kinds(element)
        # "The third Edit button" counts its twins, and "the third button" all buttons.
        counted = [(of_role, "position"), *[(twins, "rank")] * (len(self._alike[twins]) > 1)]
        for kind, mark in counted if element.name else counted[:1]:
            own, count = self._places[kind, element.index], len(self._alike[kind])
            marks |= {
                at: mark for at, n in instruction.places.items() if n in (own + 1, own - count)
            }
        return marks

    def findings(self, instruction: Instruction) -> dict[int, list[str]]:
        """For each thing that the instruction speaks of, all that it is, the most telling last."""
        found: dict[range, list[str]] = {span: [] for span in instruction.quotes}
        for text, mark in self._wholes(instruction):
            for span in instruction.whole(text):
                # A word inside a quote is not what the quote names.
                if span in found or not any(span[0] in quote for quote in instruction.quotes):
                    found.setdefault(span, []).append(mark)
        if unfound := [span for span, marks in found.items() if not marks]:
            loosely = dict(self._parts(instruction))
            found |= {span: [loosely.get(span[0], "missing")] for span in unfound}
        by_length = sorted(found, key=len)
        return {at: sorted(set(found[span]), key=_ORDER.index) for span in by_length for at in span}

    def _wholes(self, instruction: Instruction) -> Iterator[tuple[str, str]]:
        for line in self.state.content:
            role, text = role_and_text(line)
            yield text, "heading" if role == "heading" else "text"
        yield self.state.title, "title"
        yield from ((name, "done") for name in self.used_names)
        for element in self.elements:
            yield element.name, _state_of(element)
            if element.value:
                is_named = instruction.whole(element.name) or not element.name
                yield element.value, "entered" if is_named else "elsewhere"

    def _parts(self, instruction: Instruction) -> Iterator[tuple[int, str]]:
        """Where it has only a part of a text, the most telling last."""
        arounds = [(element.within, "around") for element in self.elements]
        for text, mark in (*((line, "text") for line in self.state.content), *arounds):
            yield from ((at, its) for at, its in instruction.inside(text, mark, "").items() if its)
        for element in self.elements:
            yield from (
                (at, "some")
                for at, its in self._named(element, instruction).items()
                if its != "word"
            )
        for element in self.elements:
            yield from (
                (at, "kept")
                for at, its in instruction.named(element.value).items()
                if its != "word"
            )

    def _named(self, element: Listed, instruction: Instruction) -> Marks:
        if (key := (element.name, instruction.text)) not in self._names:
            self._names[key] = instruction.named(element.name)
        return self._names[key]


def _kinds(element: Listed) -> tuple[object, object]:
    """Its role, where all that are typed into count as one; and that with its name."""
    role = "FILL" if operation_of(element.role) == "FILL" else element.role
    return role, (role, element.name)


def _state_of(element: Listed) -> str:
    if element.checked is not None:
        return "on" if element.checked else "off"
    if operation_of(element.role) == "CLICK":
        return "other"
    return "filled" if element.value else "empty"


def role_and_text(line: str) -> Sequence[str]:
    found = _ROLE_AND_TEXT.match(line)
    return found.groups("") if found else ("", line)


def is_alike(a: str, b: str) -> bool:
    """Whether they share a word, as the name of an input and that of its field may."""
    return not telling(a).isdisjoint(telling(b))
