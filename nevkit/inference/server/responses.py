"""From whatever an engine returned to a response with every field of the protocol."""

import math
from collections.abc import Mapping
from operator import mul
from typing import Any

from nevkit.core.errors import quoted
from nevkit.core.faults import NO_DISTRIBUTION
from nevkit.inference.engines.base import Reply
from nevkit.inference.server.requests import StatusError
from nevkit.systemone.answers import Answer, MalformedError, answers_of, read_answer, unpadded
from nevkit.systemone.distributions import NO_PROBABILITIES, SCALED_FROM
from nevkit.systemone.protocol import REFUSAL, choice_confidence, cut_flag, is_refusal
from nevkit.systemone.temperature import tempered

Questions = Mapping[str, Mapping[str, Any]]
_FLOAT = frozenset({float})
_TOKENS = ("input_tokens", "output_tokens")


def response_to(
    questions: Questions, reply: Reply, model: str, temperature: float
) -> dict[str, Any]:
    """Raises `StatusError` unless every question has a valid answer."""
    if reply.error is not None:
        raise StatusError(422 if reply.error.startswith("refused") else 500, reply.error)
    try:
        given = answers_of(reply.prediction, questions) or {}
    except MalformedError as error:
        raise StatusError(500, f"The engine gave no answers: {error}.") from None
    if reply.declined:
        given = dict.fromkeys(questions, REFUSAL) | dict(given)
    if temperature != 1:
        given = {name: _as_probability(its, given.get(name)) for name, its in questions.items()}
        given = tempered({"questions": questions}, given, (), temperature)
    answers = {
        name: _if_usual(its, given.get(name)) or _complete(name, its, given.get(name))
        for name, its in questions.items()
    }
    # Where the engine is a server or a router, the name is that of what really answered.
    model = reply.router or reply.model or model
    routing = {"routing": {"model": reply.model}} if reply.router else {}
    return {"model": model, "answers": answers, "usage": _usage(reply, questions), **routing}


def _as_probability(question: Mapping[str, Any], given: Any) -> Any:
    """A noul's bare number, in the form that takes a temperature."""
    given = unpadded(given)
    return {"noul": given} if question["type"] == "noul" and type(given) is float else given


def _if_usual(question: Mapping[str, Any], given: Any) -> dict[str, Any] | None:
    """What `_complete` makes of an answer as `answers()` writes it, three times as fast."""
    type_ = question["type"]
    if type(given) is not dict or given.get("type") != type_ or SCALED_FROM in given:
        return None
    value = given.get(type_)
    if type_ == "noul":
        return {"type": type_, "noul": value} if type(value) is float and 0 <= value <= 1 else None
    shares = given.get("probabilities")
    if type(shares) is not dict or list(shares) != question["options"]:
        return None
    weights = [*shares.values()]
    if not (
        _FLOAT.issuperset(map(type, weights)) and min(weights) >= 0 and 0.999 < sum(weights) < 1.001
    ):
        return None
    if type_ == "choice" and type(value) is str and value in shares:
        found = {"type": type_, "choice": value, "probabilities": shares}
    elif type_ == "score" and type(value) is float and 0 <= value <= len(weights) - 1:
        found = {
            "type": type_,
            "score": value,
            "legend": question["legend"],
            "probabilities": shares,
        }
    else:
        return None
    found["confidence"] = choice_confidence(weights)
    return found


def _complete(name: str, question: Mapping[str, Any], given: Any) -> dict[str, Any]:
    """What the engine chose and the numbers that it gave stay, so a score of either is the same."""
    if is_refusal(given):
        return dict(REFUSAL)
    try:
        if (answer := read_answer(question, given, False)) is None:
            raise MalformedError("it is missing, or NaN")
    except MalformedError as error:
        fault = f"The engine's answer to {quoted(name)}: {error}. answers() builds valid ones."
        raise StatusError(500, fault) from None
    type_, options = question["type"], question["options"]
    stated = given.get(type_) if type(given) is dict or isinstance(given, Mapping) else given
    shares, found = _shares(answer, len(options)), {"type": type_}
    if type_ == "noul":
        found["noul"] = _number(stated, 1, shares[1] / (shares[0] + shares[1]))
    elif type_ == "choice":
        found["choice"] = options[answer.position]
    else:
        mean = sum(map(mul, range(len(shares)), shares)) / sum(shares)
        found["score"] = _number(stated, len(options) - 1, min(mean, len(options) - 1))
        found["legend"] = question["legend"]
    if type_ != "noul":
        found["probabilities"] = dict(zip(options, shares, strict=True))
        found["confidence"] = choice_confidence(shares)
    if answer.weights is None:
        found[SCALED_FROM] = NO_PROBABILITIES
    elif answer.fault and answer.fault.cause is NO_DISTRIBUTION:
        found[SCALED_FROM] = _number(given.get(SCALED_FROM), math.inf, answer.total)
    return found


def _shares(answer: Answer, n_options: int) -> list[float]:
    """A bare value is certain."""
    if answer.weights is None:
        shares = [0.0] * n_options
        shares[answer.position] = 1.0
        return shares
    if answer.fault and answer.fault.cause is NO_DISTRIBUTION:
        return [weight / answer.total for weight in answer.weights]
    return answer.weights


def _number(stated: Any, highest: float, otherwise: float) -> float:
    stated = stated.tolist() if hasattr(stated, "tolist") else stated
    return float(
        stated if isinstance(stated, int | float) and 0 <= stated <= highest else otherwise
    )


def _usage(reply: Reply, questions: Questions) -> dict[str, Any]:
    """0 stands for tokens that nobody counted. A function may return a whole response."""
    whole = reply.prediction if isinstance(reply.prediction, dict) else {}
    whole = {} if "usage" in questions or "truncated" in questions else whole
    whole = {key: unpadded(whole[key]) for key in ("usage", "truncated") if key in whole}
    stated = whole["usage"] if isinstance(whole.get("usage"), dict) else {}
    counts = {name: getattr(reply, name) or stated.get(name) for name in _TOKENS}
    usage = {name: n if type(n) is int and 0 <= n < 2**53 else 0 for name, n in counts.items()}
    known = {
        "truncated": cut_flag(whole) if reply.truncated is None else reply.truncated,
        "cost": reply.cost,
    }
    return usage | {name: its for name, its in known.items() if its is not None}
