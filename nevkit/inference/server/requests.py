"""Checking a System One request before an engine sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nevkit.core import jsontext
from nevkit.core.errors import quoted
from nevkit.core.row import Request
from nevkit.systemone.protocol import GRADED_TYPES, SENT, options_of

MAX_BODY = 8 * 2**20
MAX_QUESTIONS = 512
MAX_OPTIONS = 255
_CONTENT = frozenset({str, dict, list})
_CONTENT_OR_NONE = _CONTENT | {type(None)}
_SENT = frozenset(SENT)
_NOUL = {"type": "noul", "options": options_of({"type": "noul"})}
_LEVELS = options_of({"type": "score", "criteria": range(MAX_OPTIONS)})
_CRITERIA = {
    "noul": "an object with `true` and `false`, or left out",
    "choice": "an object from each option's name to its description",
    "score": "a list of levels",
}


@dataclass
class StatusError(Exception):
    """One request's failure, as its client gets it."""

    status: int
    detail: str


class Asked(NamedTuple):
    request: Request
    """The engine's, which may change it."""
    questions: dict[str, Mapping[str, Any]]
    """Ours, as a reference holds them: each one's `type` and `options`, and a score's `legend`."""


def read_request(data: bytes) -> Asked:
    try:
        body = jsontext.loads(data.decode("utf-8-sig"), strict=True)
    except ValueError as error:
        raise StatusError(400, f"The body is not JSON in UTF-8 ({error}).") from None
    if not isinstance(body, dict):
        raise StatusError(400, "The body is not an object with `state` and `questions`.")
    state, questions = body.get("state"), body.get("questions")
    if type(state) not in _CONTENT:
        raise StatusError(422, "`state` must be a string, an object or a list.")
    if not isinstance(questions, dict) or not questions:
        raise StatusError(422, "`questions` must be an object with at least one question.")
    if not isinstance(body.get("model"), str | None):
        raise StatusError(422, "`model` must be a string.")
    if body.get("assets"):
        raise StatusError(422, "This server takes no images. Leave out `assets`.")
    if len(questions) > MAX_QUESTIONS:
        raise StatusError(413, f"{len(questions):,} questions, and the limit is {MAX_QUESTIONS}.")
    kept = {}
    for name, question in questions.items():
        kept[name] = _kept(name, question)
        if not _SENT.issuperset(question):
            questions[name] = {key: its for key, its in question.items() if key in _SENT}
    return Asked({"state": state, "questions": questions}, kept)


def _kept(name: str, question: Any) -> Mapping[str, Any]:
    if type(question) is not dict or (type_ := question.get("type")) not in GRADED_TYPES:
        raise _invalid(name, "must be an object whose `type` is noul, choice or score")
    if type(question.get("instructions")) not in _CONTENT_OR_NONE:
        raise _invalid(name, "needs `instructions` that are a string, an object or a list")
    criteria: Any = question.get("criteria")
    if type_ == "noul" and (criteria is None or type(criteria) is dict):
        return _NOUL
    if type(criteria) is not (list if type_ == "score" else dict):
        raise _invalid(name, f"needs `criteria` that are {_CRITERIA[type_]}")
    if not 1 <= len(criteria) <= MAX_OPTIONS:
        raise _invalid(name, f"has {len(criteria):,} options, and may have 1 to {MAX_OPTIONS}")
    if type_ == "choice":
        return {"type": type_, "options": [*criteria]}
    if not _CONTENT.issuperset(map(type, criteria)):
        raise _invalid(name, "needs a string, an object or a list for each level")
    levels = _LEVELS[: len(criteria)]
    return {"type": type_, "options": levels, "legend": dict(zip(levels, criteria, strict=True))}


def _invalid(name: str, fault: str) -> StatusError:
    return StatusError(422, f"The question {quoted(name)} {fault}.")
