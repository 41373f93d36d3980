"""Checking a System One request before an engine sees it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from nevkit.core import jsontext
from nevkit.core.errors import quoted
from nevkit.core.row import Request
from nevkit.systemone.protocol import GRADED_TYPES, SENT, options_of

MAX_BODY = 8 * 2**20
MAX_QUESTIONS = 512
MAX_OPTIONS = 255
_CONTENT = (str, dict, list)
_SENT = frozenset(SENT)
_CRITERIA = {
    "noul": ((dict, type(None)), "an object with `true` and `false`, or left out"),
    "choice": (dict, "an object from each option's name to its description"),
    "score": (list, "a list of levels"),
}


@dataclass
class StatusError(Exception):
    """One request's failure, as its client gets it."""

    status: int
    detail: str


class Asked(NamedTuple):
    request: Request
    """The engine's, which may change it."""
    questions: dict[str, dict[str, Any]]
    """Ours, as a reference holds them: each one's `type` and `options`, and a score's `legend`."""


def read_request(data: bytes) -> Asked:
    try:
        body = jsontext.loads(data.decode("utf-8-sig"), strict=True)
    except ValueError as error:
        raise StatusError(400, f"The body is not JSON in UTF-8 ({error}).") from None
    if not isinstance(body, dict):
        raise StatusError(400, "The body is not an object with `state` and `questions`.")
    state, questions = body.get("state"), body.get("questions")
    if not isinstance(state, _CONTENT):
        raise StatusError(422, "`state` must be a string, an object or a list.")
    if not isinstance(questions, dict) or not questions:
        raise StatusError(422, "`questions` must be an object with at least one question.")
    if not isinstance(body.get("model"), str | None):
        raise StatusError(422, "`model` must be a string.")
    if body.get("assets"):
        raise StatusError(422, "This server takes no images. Leave out `assets`.")
    if len(questions) > MAX_QUESTIONS:
        raise StatusError(413, f"{len(questions):,} questions, and the limit is {MAX_QUESTIONS}.")
    kept = {name: _kept(name, question) for name, question in questions.items()}
    for name, question in questions.items():
        if not _SENT.issuperset(question):
            questions[name] = {key: its for key, its in question.items() if key in _SENT}
    return Asked({"state": state, "questions": questions}, kept)


def _kept(name: str, question: Any) -> dict[str, Any]:
    if not isinstance(question, dict) or question.get("type") not in GRADED_TYPES:
        raise _invalid(name, "must be an object whose `type` is noul, choice or score")
    type_, criteria = question["type"], question.get("criteria")
    kinds, shape = _CRITERIA[type_]
    if not isinstance(criteria, kinds):  # type: ignore[arg-type]
        raise _invalid(name, f"needs `criteria` that are {shape}")
    if not isinstance(question.get("instructions"), (*_CONTENT, type(None))):
        raise _invalid(name, "needs `instructions` that are a string, an object or a list")
    options = options_of(question)
    if not 1 <= len(options) <= MAX_OPTIONS:
        raise _invalid(name, f"has {len(options):,} options, and may have 1 to {MAX_OPTIONS}")
    kept = {"type": type_, "options": options}
    if type_ == "score":
        if not all(isinstance(level, _CONTENT) for level in question["criteria"]):
            raise _invalid(name, "needs a string, an object or a list for each level")
        kept["legend"] = dict(zip(options, question["criteria"], strict=True))
    return kept


def _invalid(name: str, fault: str) -> StatusError:
    return StatusError(422, f"The question {quoted(name)} {fault}.")
