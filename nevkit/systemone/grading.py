"""Grading a prediction against the labelled questions of any System One reference."""

import math
from collections.abc import Mapping
from functools import lru_cache
from sys import intern
from typing import Any, NamedTuple

from nevkit.core.errors import quoted
from nevkit.core.faults import BARE, FAILED, MISSING, SURPLUS, TRUNCATED, UNASKED, Fault
from nevkit.core.prediction import is_absent
from nevkit.core.row import Reference
from nevkit.core.verdict import Graded
from nevkit.systemone.answers import Answer, MalformedError, answers_of, decoded, read_answer
from nevkit.systemone.protocol import cut_flag


class Grades(NamedTuple):
    answered: bool
    problem: str | None
    questions: tuple[Graded, ...]
    faults: tuple[Fault, ...] = ()


def grade(reference: Reference, prediction: Any) -> Grades:
    asked: Mapping[str, Any] = reference["questions"]
    half_is_true = reference.get("half_is_true", False)
    faults = []
    try:
        prediction = decoded(prediction)
        if isinstance(prediction, list | tuple):
            if len(prediction) > 1:
                faults.append(Fault(SURPLUS, "several repeats; only the first is graded"))
            prediction = prediction[0] if prediction else None
        answers = answers_of(prediction, asked) or {}
    except MalformedError as error:
        return Grades(True, str(error), _all_failed(asked, "invalid"))

    graded, missing, problem, answered = [], [], None, False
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
            missing.append(Fault(MISSING, name))
            continue
        answered = True
        graded.append(found := _graded(name, question, answer))
        if found.confidence is None and found.n_options > len(found.accept):
            faults.append(answer.fault or _bare(name))
    faults += [
        *(missing if answered else ()),
        *unasked(answers, asked),
        *truncated(prediction, asked),
    ]
    return Grades(answered, problem, tuple(graded), tuple(faults))


def unasked(answers: Mapping[str, Any], asked: Mapping[str, Any]) -> list[Fault]:
    """Answers to questions that the row does not ask. A null is padding, and no answer."""
    if answers.keys() <= asked.keys():
        return []
    names = [name for name, given in answers.items() if not is_absent(given)]
    if "error" in names and asked.keys().isdisjoint(names):
        return [Fault(FAILED)]
    return [Fault(UNASKED, str(name)) for name in names if name not in asked]


def truncated(response: Any, asked: Mapping[str, Any]) -> list[Fault]:
    """Where a whole response says that the server cut its request."""
    is_cut = isinstance(response, dict) and cut_flag(response)
    return [Fault(TRUNCATED)] if is_cut and "truncated" not in asked else []


@lru_cache(1024)
def _bare(name: str) -> Fault:
    return Fault(BARE, name)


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
    position, weights, total, fault = answer
    # Summaries count by kind, which is quicker when equal names are one object.
    type_, kind, accept = question["type"], intern(question["kind"]), question["accept"]
    chosen = question["options"][position] if type_ == "choice" else position
    correct = chosen in accept
    n_options = 2 if type_ == "noul" else len(question["options"])
    if weights is None or fault:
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
    n_above = n_level = 0
    if label <= rival:
        n_above = len([weight for weight in others if weight > label])
        n_level = others.count(label) - (0 if label else len(positions))
    return Graded(
        name, kind, "valid", chosen, accept, correct, n_options,
        confidence, top_correct, p_label, brier, n_above, n_level,
    )  # fmt: skip
