"""How a model that `train` made reads a request. docs/encoders.md states the rule.

The model has learnt these texts, so any change to them needs a new `MODEL_FORMAT`, with the old
reading kept for the old one.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.inference.engines.encoder.mentions import Instruction, keys_of, marked, telling
from nevkit.inference.engines.encoder.page import Page, is_alike, role_and_text
from nevkit.inference.engines.encoder.reading import Group, Reading, joined
from nevkit.pages.elements import operation_of
from nevkit.systemone.baselines import words
from nevkit.systemone.protocol import options_of
from nevkit.systemone.targets import target_name
from nevkit.systemone.texts import Listed, State, descriptions_of, instruction_of

NAME_WORDS, CONTEXT_WORDS, LINE_WORDS = 10, 6, 10
HISTORY_LINES, PAGE_LINES = 2, 2
_NOUNS = {"FILL": "field", "SELECT": "dropdown"}
_LIKE_A_MARK = re.compile(r"#(?=\s*[^\W\d])")
_VALUE = re.compile(r"(?:next_)?value_(.+)")
_NUMBER_OR_EFFECT = re.compile(r"\[\w+\] | → effect: .*")


def read_with_marks(state: State, questions: Mapping[str, Any]) -> Reading:
    """Questions with the same instruction share their context, and the texts of the elements."""
    page, readers = Page(state), dict[tuple[str, str], _Reader]()
    for name, question in questions.items():
        instruction, asked = instruction_of(question)
        # The options of a step's usual questions say what is asked, so its wording is not needed.
        is_usual = question["type"] == "noul" or name.endswith(("operation", "target"))
        key = instruction, "" if is_usual or _field_of(state, name) else asked
        if key not in readers:
            readers[key] = _Reader(page, *key)
        readers[key].add(name, questions)
    groups = [reader.group for reader in readers.values()]
    return Reading(groups, any(reader.shortened for reader in readers.values()))


def _field_of(state: State, name: str) -> Listed | None:
    return state.elements.get(found[1]) if (found := _VALUE.fullmatch(name)) else None


class _Reader:
    def __init__(self, page: Page, instruction: str, asked: str) -> None:
        self.page, self.state, self.instruction = page, page.state, Instruction(instruction)
        self.shortened, self._texts = False, dict[str, str]()
        self.marks: dict[int, str] = {}
        if self.state.elements or self.state.content:
            found = page.findings(self.instruction)
            self.marks = {at: marks[-1] for at, marks in found.items()}
            self.shortened = self.instruction.is_cut
            instruction = self.instruction.annotated(
                {at: " #".join(its) for at, its in found.items()}
            )
        self.group = Group(
            instruction, joined([asked, *self._facts(), *self._history(), *self._lines()])
        )

    def add(self, name: str, questions: Mapping[str, Any]) -> None:
        question, takers = questions[name], self._takers(name, questions)
        field, options = _field_of(self.state, name), list[Sequence[str]]()
        for option, description in descriptions_of(question).items():
            if field:
                options.append([self._value(field, option, description)])
            elif element := self.state.element_of(name, option, description):
                options.append([self._element(element)])
            elif option in takers:
                options.append(list(map(self._element, takers[option])))
            else:
                text = f"{option}: {description}" if description else option
                if question["type"] == "noul" and self.marks:
                    text = f"{option}: {self.instruction.rewritten(self.marks, {})}"
                options.append([text])
                self.group.likely.add(text)
        self.group.options[name] = options

    def _takers(self, name: str, questions: Mapping[str, Any]) -> dict[str, list[Listed]]:
        """For a question about the operation, the elements that take each."""
        if not name.endswith("operation"):
            return {}
        # A role is only a guess: a list box may take SELECT, and a combo box FILL.
        stated: dict[str, list[str]] = {}
        for operation in options_of(questions[name]):
            target = questions.get(name.removesuffix("operation") + target_name(operation))
            for index in options_of(target) if target else ():
                stated.setdefault(index, []).append(operation)
        takers: dict[str, list[Listed]] = {}
        for its in self.page.elements:
            for operation in its.operations or stated.get(its.index) or [operation_of(its.role)]:
                takers.setdefault(operation, []).append(its)
        return takers

    def _element(self, element: Listed) -> str:
        if element.index not in self._texts:
            own = self.page.marks_of(element, self.instruction)
            said = own and f": {self.instruction.rewritten(own, self.marks)}"
            self._texts[element.index] = text = f"{self._described(element)}{said or ''}"
            if set(own.values()) - {"word", "near"} or operation_of(element.role) in _NOUNS:
                self.group.likely.add(text)
        return self._texts[element.index]

    def _described(self, element: Listed) -> str:
        noun = _NOUNS.get(operation_of(element.role))
        parts = [noun or element.role, self._clipped(element.name, NAME_WORDS)]
        if element.checked is not None:
            parts.append("#on" if element.checked else "#off")
        if element.value:
            parts.append(f"#filled {self._clipped(element.value, 3)}")
        elif noun:
            parts.append("#empty")
        if self.page.is_used(element):
            parts.append("#done")
        if element.within:
            parts.append(f"( {self._clipped(element.within, CONTEXT_WORDS)} )")
        return " ".join(filter(None, parts))

    def _value(self, field: Listed, name: str, value: str) -> str:
        own = self.page.marks_of(field, self.instruction)
        own |= self.instruction.shared(name, "key") | marked(self.instruction.whole(value), "input")
        facts = {
            "#same": is_alike(name, field.name or field.within),
            "#value": value == field.value,
            "#entered": any(value == its.value for its in self.page.elements if its is not field),
        }
        parts = [
            f"{self._clipped(name.replace('_', ' '), 4)} = {self._clipped(value, CONTEXT_WORDS)}",
            *(mark for mark, holds in facts.items() if holds),
            f"for {self._clipped(field.name or field.within, CONTEXT_WORDS)}",
            f": {self.instruction.rewritten(own, self.marks)}" if own else "",
        ]
        self.group.likely.add(text := " ".join(filter(None, parts)))
        return text

    def _facts(self) -> list[str]:
        """Those whose key or value the instruction says come first, and are marked as such."""
        said, facts = words(self.instruction.text), []
        for line in self.state.facts:
            key, value = map(words, role_and_text(line))
            marks = "#key " * bool(key and key <= said) + "#value " * bool(value and value <= said)
            facts.append(marks + _LIKE_A_MARK.sub("", line))
        return sorted(facts, key=lambda line: not line.startswith("#"))

    def _history(self) -> list[str]:
        self.shortened |= len(self.state.history) > HISTORY_LINES
        lines = reversed(self.state.history[-HISTORY_LINES:])
        return [
            f"after {self._clipped(_NUMBER_OR_EFFECT.sub('', its), LINE_WORDS)}" for its in lines
        ]

    def _lines(self) -> list[str]:
        """Whether a field is empty, the lines that share most with the instruction, the title."""
        said = telling(self.instruction.text)
        texts = [role_and_text(line)[1] for line in self.state.content]
        best = sorted(texts, key=lambda text: -len(said & telling(text)) / (2 + len(keys_of(text))))
        lines = [text for text in best[:PAGE_LINES] if said & telling(text)]
        self.shortened |= len(lines) < len(texts)
        shown = [
            " ".join(f"#said {word}" if said & telling(word) else word for word in clipped.split())
            for clipped in (self._clipped(line, LINE_WORDS) for line in lines)
        ]
        title = self._clipped(self.state.title, CONTEXT_WORDS)
        fields = [its for its in self.page.elements if operation_of(its.role) == "FILL"]
        form = "#empty field" if any(not its.value for its in fields) else "#filled" * bool(fields)
        return [form, *(f"shows {line}" for line in shown), title and f"title {title}"]

    def _clipped(self, text: str, most: int) -> str:
        kept = " ".join(text.split(" ", most)[:most])[: 12 * most]
        self.shortened |= kept != text
        return _LIKE_A_MARK.sub("", kept)
