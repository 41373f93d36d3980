"""Fitting a System One request to a provider's limits, and its answers back to the request."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from nevkit.systemone.protocol import build_answer

RENAMED = {"question_names": "sent under stand-ins, and mapped back"}
FILLED_IN = {"one_option_questions": "not sent; the only option has probability 1"}


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The most of each thing in one request. None is no known limit."""

    questions: int | None = None
    options: int | None = None
    levels: int | None = None
    needs_two_options: bool = False
    needs_instructions: bool = False
    name_characters: str | None = None
    """Those of a question's name, as between a pattern's brackets."""
    name_length: int | None = None


@dataclass(frozen=True)
class Fitted:
    sent: Mapping[str, Any]
    """The questions as the provider takes them."""
    names: Mapping[str, str | None] = field(default_factory=dict)
    """For each question of the request, its name in `sent`. Empty if nothing has changed."""
    filled: Mapping[str, Any] = field(default_factory=dict)
    """The answers to the questions that are not sent."""
    excess: str | None = None
    """Why it cannot be sent at all. It quotes nothing of the request."""

    @property
    def changes(self) -> dict[str, str]:
        """As the meta line says them."""
        renamed = any(sent not in (None, name) for name, sent in self.names.items())
        return (RENAMED if renamed else {}) | (FILLED_IN if self.filled else {})

    def restored(self, answers: Mapping[str, Any]) -> Mapping[str, Any]:
        """In the request's names and order. An answer to no question stays, to be counted."""
        if not self.names:
            return answers
        found = {
            name: self.filled[name] if sent is None else answers[sent]
            for name, sent in self.names.items()
            if sent is None or sent in answers
        }
        known = {*self.sent, *self.names}
        return found | {name: its for name, its in answers.items() if name not in known}


def fit(questions: Mapping[str, Any], limits: Limits | None) -> Fitted:
    if limits is None:
        return Fitted(questions)
    filled = {
        name: build_answer(question, [1.0])
        for name, question in questions.items()
        if limits.needs_two_options and _n_options(question) == 1
    }
    stand_ins = _stand_ins([name for name in questions if name not in filled], limits)
    sent = {stand_in: questions[name] for name, stand_in in stand_ins.items()}
    names = {name: stand_ins.get(name) for name in questions}
    return Fitted(sent, names, filled, next(_excesses(sent, limits), None))


def _n_options(question: Mapping[str, Any]) -> int:
    return len(question.get("criteria") or ()) if question.get("type") in ("choice", "score") else 0


def _stand_ins(names: list[str], limits: Limits) -> dict[str, str]:
    """As near to the names as can be, since a model may read them."""

    def legal(name: str) -> str:
        if limits.name_characters:
            name = re.sub(f"[^{limits.name_characters}]", "_", name) or "_"
        return name[: limits.name_length]

    stand_ins, taken = {}, {name for name in names if legal(name) == name}
    for number, name in enumerate(names):
        stand_in = stem = legal(name)
        while stand_in != name and stand_in in taken:
            suffix, number = f"_{number}", number + len(names)
            stand_in = stem[: (limits.name_length or len(stem) + 99) - len(suffix)] + suffix
        taken.add(stand_in)
        stand_ins[name] = stand_in
    return stand_ins


def _excesses(questions: Mapping[str, Any], limits: Limits) -> Iterator[str]:
    if limits.questions and len(questions) > limits.questions:
        yield f"{len(questions):,} questions, and it takes {limits.questions}"
    for question in questions.values():
        is_score, n_options = question.get("type") == "score", _n_options(question)
        what, most = ("levels", limits.levels) if is_score else ("options", limits.options)
        if most and n_options > most:
            yield f"a question with {n_options:,} {what}, and it takes {most}"
        if limits.needs_instructions and question.get("instructions") is None:
            yield "a question without `instructions`, which it requires"
