"""Temperature scaling: logits are the logs of the floored probabilities, divided by T."""

import math
from array import array
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from nevkit.core.row import Reference
from nevkit.systemone.answers import MalformedError, read_answer, repeats_of, unpadded
from nevkit.systemone.calibration import FLOOR
from nevkit.systemone.grading import accepted_positions
from nevkit.systemone.protocol import choice_confidence

LOWEST, HIGHEST = 0.05, 20.0
_BLOCK = 2048
"""Questions to work on at once, so that no array grows with all of them."""

Observation = tuple[Sequence[float], list[int]]
"""A question's logits, and the positions of its accepted options."""
Rejected = Container[tuple[int, str]]
"""The repeats and questions to leave as they are: new probabilities could make them valid."""


def observe(reference: Reference, prediction: Any, rejected: Rejected) -> Iterator[Observation]:
    """The labelled questions with a real choice, answered with probabilities in any repeat."""
    for position, answers in enumerate(_repeats(reference, prediction)):
        for name, logits in _logits(reference, answers, position, rejected):
            question = reference["questions"][name]
            if len(logits) > len(question.get("accept", logits)):
                yield array("d", logits), accepted_positions(question)


def fit_temperature(observed: Sequence[Observation]) -> float:
    """The T with the lowest mean NLL."""
    import numpy as np

    blocks = [_block(observed[at : at + _BLOCK]) for at in range(0, len(observed), _BLOCK)]

    def shares(log_t: float) -> Iterator[Any]:
        for logits, accepted, starts in blocks:
            # The floor keeps the smallest weight, at the lowest T, within a double's range.
            weights = np.exp(logits / math.exp(log_t))
            yield np.add.reduceat(weights * accepted, starts) / np.add.reduceat(weights, starts)

    def loss(log_t: float) -> float:
        return float(-np.log(np.concatenate(list(shares(log_t)))).mean())

    # Merged options can give the loss several dips, so a grid finds the deepest first.
    low, high = math.log(LOWEST), math.log(HIGHEST)
    for points in (61, *[9] * 12):
        grid = np.linspace(low, high, points).tolist()
        # Where the loss is flat, the T nearest to 1 changes least.
        best = min(range(points), key=lambda n: (loss(grid[n]), abs(grid[n])))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, points - 1)]
    return math.exp(grid[best])


def _block(observed: Sequence[Observation]) -> tuple[Any, Any, Any]:
    """Their logits in one array, which of those are accepted, and where each question starts."""
    import numpy as np

    starts = np.cumsum([0, *(len(logits) for logits, _ in observed[:-1])])
    logits = np.concatenate([logits for logits, _ in observed])
    accepted = np.zeros(len(logits), bool)
    for start, (_, positions) in zip(starts, observed, strict=True):
        accepted[start + np.array(positions)] = True
    return logits, accepted, starts


def tempered(reference: Reference, prediction: Any, rejected: Rejected, temperature: float) -> Any:
    """The prediction's answers with new probabilities. What they chose stays."""
    repeats = list(_repeats(reference, prediction))
    for position, answers in enumerate(repeats):
        if changed := dict(_logits(reference, answers, position, rejected)):
            repeats[position] = {
                name: _tempered(reference["questions"][name], answer, changed[name], temperature)
                if name in changed
                else answer
                for name, answer in answers.items()
            }
    return repeats[0] if len(repeats) == 1 else repeats


def _tempered(
    question: Mapping[str, Any], answer: Any, logits: Sequence[float], temperature: float
) -> dict[str, Any]:
    weights = [math.exp(logit / temperature) for logit in logits]
    total = math.fsum(weights)
    probabilities = [weight / total for weight in weights]
    changed: dict[str, Any] = unpadded(answer)
    if question["type"] == "noul":
        # Rounding must not land a noul on 0.5, where it could be read the other way.
        landed = probabilities[1] == 0.5
        if changed.get("noul") is None:
            both = dict(zip(("false", "true"), probabilities, strict=True))
            return changed if landed else changed | {"probabilities": both}
        return changed | {"noul": changed["noul"] if landed else probabilities[1]}
    if "confidence" in changed:
        changed["confidence"] = choice_confidence(probabilities)
    return changed | {"probabilities": dict(zip(question["options"], probabilities, strict=True))}


def _repeats(reference: Reference, prediction: Any) -> Iterator[Any]:
    """Each repeat's answers; one that is malformed, as it is."""
    for given, answers in repeats_of(prediction, reference["questions"]):
        yield given if isinstance(answers, MalformedError) else answers


def _logits(
    reference: Reference, answers: Any, repeat: int, rejected: Rejected
) -> Iterator[tuple[str, list[float]]]:
    for name, given in answers.items() if isinstance(answers, Mapping) else ():
        question = reference["questions"].get(name, {})
        if (repeat, name) in rejected:
            continue
        if "options" in question or question.get("type") == "noul":
            try:
                answer = read_answer(question, given, False)
            except MalformedError:
                continue
            if answer is not None and answer.weights is not None and not answer.fault:
                yield name, [math.log(max(w / answer.total, FLOOR)) for w in answer.weights]
