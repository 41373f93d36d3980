"""What a page's elements are to one instruction: the marks of each, and those of the whole page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nevkit.inference.engines.encoder.mentions import Instruction, Marks, marked, telling
from nevkit.pages.elements import operation_of
from nevkit.systemone.texts import Listed, State

_PAST = re.compile(r'(\w+) (?:\[(\w+)\] )?(\S+) "(.*?)"(?: ←| →|$)')
_ROLE_AND_TEXT = re.compile(r"(?:(\w+): )?(.*)", re.DOTALL)


class Page:
    def __init__(self, state: State) -> None:
        self.state, self.elements = state, list(state.elements.values())
        past = [found for line in state.history if (found := _PAST.match(line))]
        self.used_names = [found[4] for found in past]
        self._used = {found.group(2, 4) for found in past}
        self._alike: dict[object, list[Listed]] = defaultdict(list)
        self._places: dict[tuple[object, str], int] = {}
        for element in self.elements:
            for kind in (None, *_kinds(element)):
                self._places[kind, element.index] = len(self._alike[kind])
                self._alike[kind].append(element)

    def is_used(self, element: Listed) -> bool:
        return not self._used.isdisjoint([(element.index, element.name), (None, element.name)])

    def marks_of(self, element: Listed, instruction: Instruction) -> Marks:
        """Where the instruction speaks of this element. Later kinds overrule earlier ones."""
        of_role, twins = _kinds(element)
        marks = Marks()
        for step, mark in ((-1, "previous"), (1, "next")):
            if 0 <= (at := self._places[None, element.index] + step) < len(self.elements):
                marks |= marked(instruction.whole(self.elements[at].name), mark)
        marks |= instruction.inside(element.within, "context", "near")
        named = instruction.named(element.name)
        marks |= {at: mark for at, mark in named.items() if mark != "word" or at not in marks}
        held = {at: mark for at, mark in instruction.named(element.value).items() if mark != "word"}
        marks |= {at: "value" if its in ("exact", "name") else "kept" for at, its in held.items()}
        for at, place in instruction.places.items():
            # "The third Edit button" counts its twins, and "the third button" all buttons.
            for kind, mark in ((of_role, "position"), (twins, "rank")):
                own, count = self._places[kind, element.index], len(self._alike[kind])
                if count > (kind == twins) and place in (own + 1, own - count):
                    marks[at] = mark
        return marks

    def marks(self, instruction: Instruction) -> Marks:
        """Where each thing that the instruction speaks of is found, and in which state."""
        marks = marked(instruction.quotes, "missing")
        for element in self.elements:
            loosely = instruction.named(element.name) | instruction.inside(element.within, "in", "")
            marks |= {
                at: "around" if mark == "in" else "some"
                for at, mark in loosely.items()
                if mark not in ("", "word") and marks.get(at) in ("missing", "around")
            }
        for line in self.state.content:
            found = instruction.inside(line, "text", "")
            marks |= {at: its for at, its in found.items() if its and marks.get(at) == "missing"}
        spans = [
            (span, mark)
            for text, mark in self._wholes(instruction)
            for span in instruction.whole(text)
        ]
        # The longest wins, and the later of equals. A word inside a quote is not what it names.
        for span, mark in sorted(spans, key=lambda pair: len(pair[0])):
            if not any(span[0] in quote and span != quote for quote in instruction.quotes):
                marks |= marked([span], mark)
        return marks

    def _wholes(self, instruction: Instruction) -> Iterator[tuple[str, str]]:
        for line in self.state.content:
            role, text = role_and_text(line)
            yield text, "heading" if role == "heading" else "text"
        for element in sorted(self.elements, key=lambda its: its.checked is True):
            yield element.name, _state_of(element)
        yield from ((name, "done") for name in self.used_names if not self._has_state(name))
        for element in self.elements:
            if element.value:
                is_named = instruction.whole(element.name) or not element.name
                yield element.value, "entered" if is_named else "elsewhere"

    def _has_state(self, name: str) -> bool:
        return any(its.name == name and its.checked is not None for its in self.elements)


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
