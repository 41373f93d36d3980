"""Engines without a model, for any System One request. They give a score its meaning."""

import math
import random
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from nevkit.core import jsontext
from nevkit.core.benchmark import Baseline
from nevkit.core.row import Request
from nevkit.systemone.protocol import build_answer, options_of

_WORD = re.compile(r"[^\W_]+")


def answer_randomly(request: Request) -> dict[str, Any]:
    """Probabilities drawn uniformly, seeded by the request so that a rerun agrees."""
    draw = random.Random(jsontext.digest(jsontext.dumps(request)))
    return _answers(request, lambda _, options: [draw.expovariate(1) for _ in options])


def answer_first(request: Request) -> dict[str, Any]:
    return _answers(request, lambda _, options: [1.0] + [0.0] * (len(options) - 1))


def answer_lexically(request: Request) -> dict[str, Any]:
    """Each option by the words that it shares with the step, or else with the state."""
    state = words(request.get("state"))

    def weights(question: Mapping[str, Any], options: list[str]) -> list[float]:
        instructions = question.get("instructions")
        parts = dict(instructions) if isinstance(instructions, dict) else {"step": instructions}
        parts.pop("question", None)
        if question["type"] == "noul":
            wanted = words(parts)
            found = len(wanted & state) / len(wanted) if wanted else 0.0
            # Most of a condition's words are on the page even before it holds.
            return [1 - 0.95 * found**4, 0.05 + 0.95 * found**4]
        wanted = words(parts["step"]) if "step" in parts else words(parts) | state
        criteria = question["criteria"]
        texts = criteria.items() if isinstance(criteria, dict) else criteria
        return [math.exp(8 * _cosine(wanted, words(text))) for text in texts]

    return _answers(request, weights)


def words(value: object) -> set[str]:
    """The lower-cased words of every string in a JSON value, keys aside."""
    return {word for text in strings_in(value) for word in _WORD.findall(text.lower())}


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _cosine(a: set[str], b: set[str]) -> float:
    return len(a & b) / math.sqrt(len(a) * len(b)) if a and b else 0.0


def _answers(
    request: Request, weights: Callable[[Mapping[str, Any], list[str]], list[float]]
) -> dict[str, Any]:
    answers = {}
    for name, question in request["questions"].items():
        if options := options_of(question):
            given = weights(question, options)
            total = math.fsum(given)
            answers[name] = build_answer(question, [weight / total for weight in given])
    return answers


BASELINES = {
    "random": Baseline(answer_randomly, is_blind=True),
    "first": Baseline(answer_first, is_blind=True),
    "lexical": Baseline(answer_lexically),
}
