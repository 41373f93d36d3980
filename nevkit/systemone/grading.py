"""Grading a prediction against the labelled questions of any System One reference."""

import math
from collections.abc import Iterator, Mapping, Sequence
from sys import intern
from typing import Any, NamedTuple

from nevkit.core.errors import quoted
from nevkit.core.row import Reference
from nevkit.core.verdict import Graded
from nevkit.systemone.answers import Answer, MalformedError, answers_of, decoded, read_answer


class Grades(NamedTuple):
    answered: bool
    problem: str | None
    questions: tuple[Graded, ...]
    stray: bool = False
    """It answers questions that the row does not ask: a sign of rows out of order."""
    repeated: bool = False
    """It holds several repeats, of which the first was graded."""


def grade(reference: Reference, prediction: Any) -> Grades:
    asked: Mapping[str, Any] = reference["questions"]
    half_is_true = reference.get("half_is_true", False)
    repeated = False
    try:
        prediction = decoded(prediction)
        if isinstance(prediction, list | tuple):
            repeated = len(prediction) > 1
            prediction = prediction[0] if prediction else None
        answers = answers_of(prediction, asked) or {}
    except MalformedError as error:
        return Grades(True, str(error), _all_failed(asked, "invalid"))

    graded, problem, answered = [], None, False
    for name, question in asked.items():
        given = answers.get(name)
        if "accept" not in question:
            answered = answered or given is not None
            continue
        try:
            answer = None if given is None else read_answer(question, given, half_is_true)
        except MalformedError as error:
            answered = True
            problem = problem or f"answer {quoted(name)}: {error}"
            graded.append(_failed(name, question, "invalid"))
            continue
        if answer is None:
            graded.append(_failed(name, question, "missing"))
        else:
            answered = True
            graded.append(_graded(name, question, answer))
    stray = not answers.keys() <= asked.keys() and any(
        given is not None and name not in asked for name, given in answers.items()
    )
    return Grades(answered, problem, tuple(graded), stray, repeated)


def of_stray_answers(stray: Sequence[bool]) -> Iterator[str]:
    """A warning, if many of the rows' predictions are `Grades.stray`."""
    if sum(stray) > len(stray) / 10:
        yield (
            f"{sum(stray):,} of {len(stray):,} predictions answer questions that their row does "
            "not ask. If they were paired by position, check that both are in the same order."
        )


def accepted_positions(question: Mapping[str, Any]) -> list[int]:
    if question["type"] == "choice":
        return [question["options"].index(label) for label in question["accept"]]
    return [int(label) for label in question["accept"]]


def _all_failed(asked: Mapping[str, Any], status: str) -> tuple[Graded, ...]:
    return tuple(_failed(name, q, status) for name, q in asked.items() if "accept" in q)


def _failed(name: str, question: Mapping[str, Any], status: str) -> Graded:
    n_options = len(question["options"]) if "options" in question else 2
    return Graded(name, question["kind"], status, None, question["accept"], False, n_options)


def _graded(name: str, question: Mapping[str, Any], answer: Answer) -> Graded:
    position, weights, total = answer
    # Summaries count by kind, which is quicker when equal names are one object.
    type_, kind, accept = question["type"], intern(question["kind"]), question["accept"]
    chosen = question["options"][position] if type_ == "choice" else position
    correct = chosen in accept
    n_options = 2 if type_ == "noul" else len(question["options"])
    if weights is None:
        return Graded(name, kind, "valid", chosen, accept, correct, n_options)

    # The accepted options merge into one class, which stands where the first of them does.
    positions = accepted_positions(question)
    label, others = 0.0, weights.copy()
    for index in positions:
        label += others[index]
        others[index] = 0.0
    rival = max(others)
    if label != rival:
        top_correct = label > rival
    else:
        top_correct = correct if type_ == "noul" else min(positions) < others.index(rival)
    p_label = min(label / total, 1.0)
    brier = (math.hypot(*others) / total) ** 2 + (1 - p_label) ** 2
    confidence = p_label if top_correct else rival / total
    return Graded(
        name, kind, "valid", chosen, accept, correct, n_options,
        confidence, top_correct, p_label, brier,
    )  # fmt: skip
