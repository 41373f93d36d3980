"""Upstream's reading of one answer: whether it is valid, its outcome and its confidence."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nevkit.benchmarks.web4.manifests import Value
from nevkit.core.arithmetic import add_up, round_half_up

_NUMBERS = (float, int)
_BARE = "it is not an object; web4 needs probabilities, which web4_bench.answers() writes"
_LARGEST = sys.float_info.max


class Answer(NamedTuple):
    outcome: Value
    """What is compared with a label. None if the question is unanswered."""
    given: Value = None
    """The `noul`, `score` or `choice` as it was given."""
    weights: Sequence[float] = ()
    """A score's or a choice's probabilities, in the question's order."""
    fault: str | None = None
    """Why it is invalid."""

    @property
    def value(self) -> Value:
        """What a page takes from it: a score is not rounded."""
        return self.given if self.weights else self.outcome

    @property
    def confidence(self) -> float:
        if not self.weights:
            return abs(2 * float(self.given) - 1)
        n = len(self.weights)
        # Twice, as upstream does: the second pass moves last bits, and the gate sees them.
        top = max(_normalised(_normalised([float(weight) for weight in self.weights])))
        return min(max((n * top - 1) / (n - 1), 0.0), 1.0)


MISSING = Answer(None)


def invalid(fault: str) -> Answer:
    return Answer(None, fault=fault)


def read_answer(question: Mapping[str, Any], answer: Any) -> Answer:
    """`answer` is a plain JSON value."""
    if type(answer) is not dict:
        # What JavaScript calls false; an empty list is not among it.
        return MISSING if not answer and answer != [] else invalid(_BARE)
    type_ = question["type"]
    if answer.get("type", type_) != type_:
        return invalid(f"its `type` is not {type_!r}")
    given: Value = answer.get(type_)
    if type_ == "noul":
        if type(given) in _NUMBERS and 0 <= given <= 1:
            return Answer(given >= 0.5, given)
        return invalid("`noul` is not a number from 0 to 1")

    options, probabilities = question["options"], answer.get("probabilities")
    if type_ == "choice":
        if given not in options:
            return invalid("`choice` is not one of the options")
        outcome = given
    elif type(given) in _NUMBERS and 0 <= given <= len(options) - 1:
        outcome = round_half_up(given)
    else:
        return invalid(f"`score` is not a number from 0 to {len(options) - 1}")

    weights: tuple[Any, ...]
    if type(probabilities) is dict:
        weights = tuple(map(probabilities.get, options))
    elif type_ == "score" and type(probabilities) is list and len(probabilities) >= len(options):
        weights = tuple(probabilities[: len(options)])
    else:
        return invalid("it does not give `probabilities` for every option")
    for weight in weights:
        if type(weight) not in _NUMBERS or not 0 <= weight <= _LARGEST:
            return invalid("an option's probability is absent, negative or not a finite number")
    return Answer(outcome, given, weights)


def _normalised(weights: list[float]) -> list[float]:
    total = add_up(weights)
    return [weight / total for weight in weights] if total else [1 / len(weights)] * len(weights)
