"""Valid System One answers from a model's numbers."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted, some, warn
from nevkit.systemone.distributions import SCALED_FROM, is_distribution
from nevkit.systemone.protocol import build_answer, option_name, options_of


def answers(
    request: str | Mapping[str, Any], *, logits: Any = None, probabilities: Any = None
) -> dict[str, Any]:
    """Valid System One answers from a model's numbers.

    Args:
        request: A System One request, or its JSON text.
        logits: A mapping from question names to numbers, or a sequence with an entry for each
            question in the request's order. An entry is a list, a NumPy array or a torch tensor
            with a number for each option in the request's order, or a mapping from option names
            to numbers. A noul takes `[false, true]`, or a single number for true. A question that
            is left out, or whose entry is None, stays unanswered.
        probabilities: The same, in place of `logits`. They are scaled to sum to 1. Unless they are
            integer counts, a sum that rounding does not explain is warned about, and
            calibration leaves that answer out.

    Returns:
        The answers by question name: a prediction.

    Example:
        >>> import nev_bench
        >>> request = {"questions": {"done": {"type": "noul", "instructions": "Is it paid?"}}}
        >>> nev_bench.answers(request, probabilities={"done": 0.75})
        {'done': {'type': 'noul', 'noul': 0.75}}
    """
    if (logits is None) == (probabilities is None):
        raise BenchError("Pass either logits= or probabilities= to answers(), and not both.")
    what, given = ("logits", logits) if probabilities is None else ("probabilities", probabilities)
    questions = _questions(request)
    built = {}
    for name, entry in _entries(questions, given, what).items():
        try:
            numbers = _numbers(questions[name], entry, what)
            shares = _softmax(numbers) if probabilities is None else _scaled(numbers)
        except (ValueError, OverflowError) as error:
            raise BenchError(f"The {what} for the question {quoted(name)} {error}.") from None
        built[name] = build_answer(questions[name], shares)
        n_given = len(entry) if isinstance(entry, Mapping) else len(numbers)
        if (
            logits is None
            and not _is_counts(entry)
            and not is_distribution(numbers, math.fsum(numbers), n_given)
        ):
            built[name][SCALED_FROM] = math.fsum(numbers)
            warn(
                "The probabilities given to answers() do not sum to 1. They count for accuracy, "
                "and are left out of calibration. Pass raw scores as logits=."
            )
    return built


def _questions(request: Any) -> Mapping[str, Any]:
    try:
        questions = (jsontext.loads(request) if isinstance(request, str) else request)["questions"]
        for question in questions.values():
            options_of(question)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise BenchError(
            "answers() needs a System One request: an object with `questions`, or its JSON text. "
            "Pass what your function was given, or a value of the dataset's `request` column."
        ) from None
    return dict(questions)


def _entries(questions: Mapping[str, Any], given: Any, what: str) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        listed = _plain(given)
        if not isinstance(listed, list | tuple) or len(listed) != len(questions):
            raise BenchError(
                f"The request has {len(questions)} questions ({some(questions)}), so {what}= "
                "needs as many entries, in that order. Or pass a mapping by question name."
            )
        given = dict(zip(questions, listed, strict=True))
    if unknown := [name for name in given if name not in questions]:
        raise BenchError(
            f"The request does not ask {some(unknown)}. Its questions are {some(questions, 8)}."
        )
    return {name: given[name] for name in questions if given.get(name) is not None}


def _numbers(question: Mapping[str, Any], entry: Any, what: str) -> list[float]:
    options, nothing = options_of(question), -math.inf if what == "logits" else 0.0
    if not options:
        raise ValueError(f"cannot answer a question of type {quoted(question['type'])}")
    if isinstance(entry, Mapping):
        named = {option_name(k): v for k, v in entry.items()}
        entry = [named.pop(option, nothing) for option in options]
        if named:
            raise ValueError(f"name {some(named)}, but its options are {some(options, 8)}")
    entry = _plain(entry)
    # A batch of one, as a model returns it.
    if isinstance(entry, list) and len(entry) == 1 and isinstance(entry[0], list):
        entry = entry[0]
    values = [_plain(value) for value in entry] if isinstance(entry, list | tuple) else [entry]
    if not all(isinstance(value, Real) for value in values):
        raise ValueError("must be a flat list of numbers")
    numbers = [float(value) for value in values]
    if any(math.isnan(number) for number in numbers):
        raise ValueError("hold NaN. Check the model's output")
    if question["type"] == "noul" and len(numbers) == 1:
        if what == "probabilities" and not 0 <= numbers[0] <= 1:
            raise ValueError("must lie between 0 and 1. Pass raw scores as logits=")
        return [0.0 if what == "logits" else 1 - numbers[0], numbers[0]]
    if len(numbers) != len(options):
        raise ValueError(
            f"have {len(numbers)} numbers for {len(options)} options. "
            "Give one for each option, without padding"
        )
    return numbers


def _is_counts(entry: Any) -> bool:
    """Such as votes. No model gives its logits as integers."""
    values = _plain(list(entry.values()) if isinstance(entry, Mapping) else entry)
    return isinstance(values, list | tuple) and all(isinstance(its, Integral) for its in values)


def _softmax(logits: list[float]) -> list[float]:
    top = max(logits)
    if top == -math.inf:
        raise ValueError("are all minus infinity. Leave at least one option unmasked")
    return _scaled([1.0 if logit == top else math.exp(logit - top) for logit in logits])


def _scaled(weights: list[float]) -> list[float]:
    if min(weights) < 0 or max(weights) == math.inf:
        raise ValueError("must be finite and not negative. Pass raw scores as logits=")
    total = math.fsum(weights)
    if not total:
        raise ValueError("are all zero. Give at least one option some weight")
    return [weight / total for weight in weights]


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value
