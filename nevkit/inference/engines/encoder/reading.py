"""What an encoder is shown of a request, and which of those texts stand for each option."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit.systemone.texts import State, context_of, instruction_of, options_as_text


@dataclass
class Group:
    """Texts that are scored against one context."""

    instruction: str
    """The start of the context."""
    rest: str
    options: dict[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """By question, the texts of each option. An option scores as the best of its texts."""
    likely: set[str] = field(default_factory=set)
    """The texts that are easiest to take for the right one."""

    def texts(self) -> list[str]:
        """Each once, in an order that the options' own does not change."""
        return sorted({t for options in self.options.values() for its in options for t in its})


@dataclass
class Reading:
    groups: Sequence[Group]
    shortened: bool = False
    """Whether any of the request's text was left out."""


def read_plainly(state: State, questions: Mapping[str, Any]) -> Reading:
    """The texts of `questions(ds)`, for a model that `train` did not make."""
    groups = []
    for name, question in questions.items():
        instruction, lines = instruction_of(question)[0], context_of(state, name, question)
        texts = [[text] for text in options_as_text(state, name, question)]
        groups.append(Group(instruction, joined(lines[bool(instruction) :]), {name: texts}))
    return Reading(groups)


def joined(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, lines))
