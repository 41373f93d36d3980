"""From a model's answers to what the loop does next."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from nevkit.core.errors import quoted
from nevkit.pages.wording import BLOCKED
from nevkit.systemone.answers import Answer, MalformedError, read_answer
from nevkit.systemone.protocol import options_of
from nevkit.systemone.targets import target_name

NEXT = "next_"


@dataclass(frozen=True)
class Move:
    operation: str
    index: str | None = None
    """None for `BLOCKED`, and where the target is missing or not listed."""
    input: str | None = None


@dataclass(frozen=True)
class Answered:
    """The answers about one step. Those about the following one have the prefix `next_`."""

    questions: Mapping[str, Any]
    answers: Mapping[str, Any]
    prefix: str = ""

    def has(self, name: str) -> bool:
        name = self.prefix + name
        return name in self.questions and self.answers.get(name) is not None

    def done(self) -> float:
        """A missing answer counts as 0. Raises `MalformedError`."""
        if (answer := self._read("done")) is None:
            return 0.0
        if answer.weights:
            return answer.weights[1] / answer.total
        given = self.answers[self.prefix + "done"]
        return float(given) if isinstance(given, Real) else float(answer.position)

    def move(self) -> Move:
        """Raises `MalformedError` unless an operation on offer is chosen."""
        if (operation := self._choice("operation")) is None:
            raise MalformedError(f"there is no answer to {quoted(self.prefix + 'operation')}")
        index = None if operation == BLOCKED else self._valid_choice(target_name(operation))
        return Move(operation, index, index and self._valid_choice(f"value_{index}"))

    def _valid_choice(self, name: str) -> str | None:
        try:
            return self._choice(name)
        except MalformedError:
            return None

    def _choice(self, name: str) -> str | None:
        answer = self._read(name)
        return answer and options_of(self.questions[self.prefix + name])[answer.position]

    def _read(self, name: str) -> Answer | None:
        if not self.has(name):
            return None
        name = self.prefix + name
        question = {
            "type": self.questions[name]["type"],
            "options": options_of(self.questions[name]),
        }
        try:
            return read_answer(question, self.answers[name], half_is_true=True)
        except MalformedError as error:
            raise MalformedError(f"answer {quoted(name)}: {error}") from None
