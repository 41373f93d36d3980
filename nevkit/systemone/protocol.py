"""System One's protocol: what a question sends, and how an answer is written."""

from collections.abc import Mapping, Sequence
from typing import Any

SENT = ("type", "instructions", "criteria")
"""The keys of a question that a model may see."""
GRADED_TYPES = ("noul", "choice", "score")
REFUSAL: Mapping[str, Any] = {"type": "refusal"}
DEFAULT_MODEL = "jev-latest"
UNDATED = "1970-01-01"
"""The `release_date`, which a list of models must have, of a model that has none."""


def sent_questions(questions: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: {key: value for key, value in question.items() if key in SENT}
        for name, question in questions.items()
    }


def is_refusal(answer: object) -> bool:
    """Whether the model declined the question."""
    return isinstance(answer, dict) and answer.get("type") == REFUSAL["type"]


def cut_flag(response: Mapping[str, Any]) -> bool | None:
    """Whether a response says that its request was cut. None if it does not say."""
    usage = response["usage"] if isinstance(response.get("usage"), dict) else {}
    flags = [its.get("truncated") for its in (response, usage)]
    said = [flag for flag in flags if isinstance(flag, bool)]
    # Laya lists the questions whose options it cut until they were alike.
    return any(said) or bool(usage.get("options")) if said else None


def options_of(question: Mapping[str, Any]) -> list[str]:
    """A request's question's options, in order. Empty for a type that has none."""
    if question["type"] == "noul":
        return ["false", "true"]
    if question["type"] == "choice":
        return list(question["criteria"])
    if question["type"] == "score":
        return [str(level) for level in range(len(question["criteria"]))]
    return []


def option_name(key: object) -> str:
    """A mapping's key as JSON would have it."""
    if type(key) is str:
        return key
    return str(key).lower() if type(key).__name__ in ("bool", "bool_") else str(key)


def build_answer(question: Mapping[str, Any], probabilities: Sequence[float]) -> dict[str, Any]:
    """The answer to a request's question, from probabilities in the order of `options_of`."""
    if question["type"] == "noul":
        return {"type": "noul", "noul": probabilities[1]}
    options, top, n = options_of(question), max(probabilities), len(probabilities)
    answer: dict[str, Any] = {"type": question["type"]}
    if question["type"] == "choice":
        answer["choice"] = options[list(probabilities).index(top)]
    else:
        mean = sum(level * p for level, p in enumerate(probabilities))
        answer["score"] = min(mean, float(n - 1))
        answer["legend"] = dict(zip(options, question["criteria"], strict=True))
    answer["probabilities"] = dict(zip(options, probabilities, strict=True))
    answer["confidence"] = choice_confidence(probabilities)
    return answer


def choice_confidence(probabilities: Sequence[float]) -> float:
    """The `confidence` field as TypeSafe's and Kev's servers fill it. No metric reads it."""
    n = len(probabilities)
    confidence = (n * max(probabilities) - 1) / (n - 1) if n > 1 else 1.0
    return 0.0 if confidence < 0 else 1.0 if confidence > 1 else confidence
