"""Splitting a labelled record into the request, which a model sees, and its labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Request
from nevkit.systemone.protocol import GRADED_TYPES, SENT, options_of

_LABELS = ("label", "accept")
_TRUTH = {True: True, False: False, "true": True, "false": False}


@dataclass(frozen=True)
class Labelled:
    location: str
    request: Request
    questions: dict[str, dict[str, Any]]
    """As a reference holds them: `type`, `kind`, `options` and, if labelled, `accept`."""
    meta: dict[str, Any]
    extra: dict[str, Any]
    """Keys that are neither sent nor scored; those of questions are under `questions`."""

    @property
    def own_id(self) -> str | None:
        for id in (self.meta.get("id"), self.extra.get("id")):
            if isinstance(id, str | int) and not isinstance(id, bool) and id != "":
                return str(id).encode(errors="backslashreplace").decode()
        return None


def kind_of(name: str) -> str:
    """`click_target` is a `target` and `value_7` a `value`. Unknown names are their own kind."""
    if name.endswith("_target"):
        return "next_target" if name.startswith("next_") else "target"
    return re.sub(r"_[0-9]{1,9}$", "", name)


def target_name(operation: object) -> str:
    return f"{str(operation).lower()}_target"


def read_record(record: Mapping[str, Any], location: str, *, unlabelled: bool = False) -> Labelled:
    """Strict about what scoring needs, and tolerant of the rest."""
    given = record.get("questions")
    if not isinstance(given, dict) or not given:
        raise BenchError(
            f"{location}: the record has no `questions` object. A labelled record is "
            '{"state": …, "questions": {name: {"type": …, "criteria": …, "label": …}}}.'
        )
    meta = {} if record.get("_meta") is None else record["_meta"]
    if not isinstance(meta, dict):
        raise BenchError(f"{location}: `_meta` is not an object. Make it one, or remove it.")

    questions, sent, unknown = {}, {}, {}
    for name, question in given.items():
        questions[name] = _question(name, question, f"{location}, question {quoted(name)}")
        sent[name] = {key: value for key, value in question.items() if key in SENT}
        if rest := {key: value for key, value in question.items() if key not in SENT + _LABELS}:
            unknown[name] = rest
    if not unlabelled:
        _check_labels(given, questions, location)

    request = {key: value for key, value in record.items() if key in ("state", "questions")}
    extra = {key: value for key, value in record.items() if key not in (*request, "_meta")}
    if unknown:
        extra["questions"] = unknown
    return Labelled(location, request | {"questions": sent}, questions, meta, extra)


def _question(name: str, question: object, location: str) -> dict[str, Any]:
    if not isinstance(question, dict) or not isinstance(question.get("type"), str):
        raise BenchError(
            f"{location}: not an object with a `type`. If Arrow or pandas padded the records with "
            "nulls, pass the original list or JSON Lines file: they also reorder the keys."
        )
    type_ = question["type"]
    judged: dict[str, Any] = {"type": type_, "kind": kind_of(name)}
    if type_ not in GRADED_TYPES:
        return judged
    if type_ != "noul":
        shape, words = (dict, "an object") if type_ == "choice" else (list, "a list")
        if not isinstance(question.get("criteria"), shape) or not question["criteria"]:
            raise BenchError(f"{location}: a {type_} needs `criteria`, {words} of its options.")
        judged["options"] = options_of(question)
    others = question.get("accept") or []
    if not isinstance(others, list):
        raise BenchError(f"{location}: `accept` is not a list. List every accepted answer in it.")
    if labels := [label for label in (question.get("label"), *others) if label is not None]:
        judged["accept"] = list(dict.fromkeys(_label(judged, label, location) for label in labels))
    return judged


def _label(judged: Mapping[str, Any], label: object, location: str) -> str | int | bool:
    if judged["type"] == "noul":
        truth = label.lower() if isinstance(label, str) else label
        if isinstance(truth, str | int | float) and truth in _TRUTH:
            return _TRUTH[truth]
        raise BenchError(f"{location}: the label {quoted(label)} is not true or false. Fix it.")
    name = str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)
    if name not in judged["options"]:
        raise BenchError(
            f"{location}: the label {quoted(label)} is not one of its {len(judged['options'])} "
            "options. A choice's label is a key of `criteria`, a score's a level from 0."
        )
    return name if judged["type"] == "choice" else int(name)


def _check_labels(given: Mapping[str, Any], questions: Mapping[str, Any], location: str) -> None:
    """A step that lacks a label would drop out of the score."""
    needed = ["operation", *map(target_name, questions.get("operation", {}).get("accept", ()))]
    for name in needed:
        if name in questions and "accept" not in questions[name]:
            raise BenchError(
                f"{location}, question {quoted(name)}: no `label`. Add the right answer."
            )
    if all(q.get("label") is None and not q.get("accept") for q in given.values()):
        raise BenchError(f"{location}: no question has a `label`. Add the right answers.")
