"""Splitting a labelled record into the request, which a model sees, and its labels."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.prediction import is_absent
from nevkit.core.row import Request
from nevkit.systemone.layouts import labels_beside, nested, unreadable_labels
from nevkit.systemone.protocol import GRADED_TYPES, SENT, options_of
from nevkit.systemone.targets import target_name

DOUBTS = {
    "id": "{n} ids are neither text nor whole numbers ({details}), so those records are known by "
    "a hash. pandas turns a column of whole numbers with a gap into floats; save the ids as text.",
    "unasked": "{n} labels are for questions that their record does not ask ({details}). They are "
    "not scored.",
    "conflict": "{n} questions have two labels that differ ({details}). The question's own counts, "
    "else the first beside it.",
    "unlabelled": "{n} questions have no label or an unknown type ({details}). They are asked, but "
    "not scored.",
}
_READ = frozenset({*SENT, "label", "accept"})
_TRUTH = {True: True, False: False, "true": True, "false": False}


class _QuestionError(Exception):
    def at(self, location: str, name: str) -> BenchError:
        return BenchError(f"{location}, question {quoted(name)}: {self}")


class Labelled(NamedTuple):
    location: str
    request: Request
    questions: dict[str, dict[str, Any]]
    """As a reference holds them: `type`, `kind`, `options` and, if labelled, `accept`."""
    meta: dict[str, Any]
    extra: dict[str, Any]
    """Keys that are neither sent nor scored; those of questions are under `questions`."""
    own_id: str | None
    doubts: Sequence[tuple[str, str]]
    """What of it was not used: one of `DOUBTS`, and the name or value in question."""


@lru_cache(4096)
def kind_of(name: str) -> str:
    """`click_target` is a `target` and `value_7` a `value`. Unknown names are their own kind."""
    if name.endswith("_target"):
        return "next_target" if name.startswith("next_") else "target"
    return re.sub(r"_[0-9]{1,9}$", "", name)


def read_record(record: Mapping[str, Any], location: str, *, unlabelled: bool = False) -> Labelled:
    """Strict about what scoring needs, and tolerant of the rest."""
    if "request" in record and str(record.get("reference")).startswith('{"format":'):
        raise BenchError(f"{location}: a loaded row is no record. Pass its dataset as ds=.")
    record = nested(record)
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
        try:
            questions[name] = _question(name, question)
        except _QuestionError as error:
            raise error.at(location, name) from None
        sent[name] = {key: value for key, value in question.items() if key in SENT}
        if not question.keys() <= _READ:
            unknown[name] = {key: value for key, value in question.items() if key not in _READ}
    doubts = _add_labels(record, questions, location)
    if not unlabelled and (lack := _lacking_label(given, questions)):
        raise BenchError(location + lack + _why_unread(record, doubts))

    request = {key: value for key, value in record.items() if key in ("state", "questions")}
    extra = {key: value for key, value in record.items() if key not in (*request, "_meta")}
    if unknown:
        extra["questions"] = unknown
    id = _own_id([meta.get("id"), extra.get("id")], doubts)
    return Labelled(location, request | {"questions": sent}, questions, meta, extra, id, doubts)


def _own_id(stated: Sequence[object], doubts: list[tuple[str, str]]) -> str | None:
    for id in stated:
        if isinstance(id, str | int) and not isinstance(id, bool) and id != "":
            return str(id).encode(errors="backslashreplace").decode()
    doubts += [("id", quoted(id)) for id in stated if not is_absent(id) and id != ""][:1]
    return None


def _add_labels(
    record: Mapping[str, Any], questions: Mapping[str, dict[str, Any]], location: str
) -> list[tuple[str, str]]:
    """Those that stand beside the questions. A question's own label wins."""
    doubts = []
    for name, given in labels_beside(record):
        if (judged := questions.get(name)) is None:
            doubts.append(("unasked", name))
        elif judged["type"] in GRADED_TYPES:
            try:
                accept = _accepted(judged, given if isinstance(given, list) else [given])
            except _QuestionError as error:
                if "accept" not in judged:
                    raise error.at(location, name) from None
                accept = [None]
            if accept and judged.setdefault("accept", accept)[0] not in accept:
                doubts.append(("conflict", name))
    return doubts


def _question(name: str, question: object) -> dict[str, Any]:
    if not isinstance(question, dict) or not isinstance(question.get("type"), str):
        raise _QuestionError(
            "not an object with a `type`. If Arrow or pandas padded the records with nulls, pass "
            "the original list or JSON Lines file: they also reorder the keys."
        )
    type_ = question["type"]
    judged: dict[str, Any] = {"type": type_, "kind": kind_of(name)}
    if type_ not in GRADED_TYPES:
        return judged
    if type_ != "noul":
        shape, words = (dict, "an object") if type_ == "choice" else (list, "a list")
        if not isinstance(question.get("criteria"), shape) or not question["criteria"]:
            raise _QuestionError(f"a {type_} needs `criteria`, {words} of its options.")
        judged["options"] = options_of(question)
    others = question.get("accept") or []
    if not isinstance(others, list):
        raise _QuestionError("`accept` is not a list. List every accepted answer in it.")
    if accept := _accepted(judged, [question.get("label"), *others]):
        judged["accept"] = accept
    return judged


def _accepted(judged: Mapping[str, Any], labels: Sequence[object]) -> list[Any]:
    return list({_label(judged, label): None for label in labels if label is not None})


def _label(judged: Mapping[str, Any], label: object) -> str | int | bool:
    if judged["type"] == "noul":
        truth = label.lower() if isinstance(label, str) else label
        if isinstance(truth, str | int | float) and truth in _TRUTH:
            return _TRUTH[truth]
        raise _QuestionError(f"the label {quoted(label)} is not true or false. Fix it.")
    name = str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)
    if name not in judged["options"]:
        raise _QuestionError(
            f"the label {quoted(label)} is not one of its {len(judged['options'])} options. A "
            "choice's label is a key of `criteria`, a score's a level from 0."
        )
    return name if judged["type"] == "choice" else int(name)


def _lacking_label(given: Mapping[str, Any], questions: Mapping[str, Any]) -> str | None:
    """A step that lacks a label would drop out of the score."""
    needed = ["operation", *map(target_name, questions.get("operation", {}).get("accept", ()))]
    for name in needed:
        if name in questions and "accept" not in questions[name]:
            return f", question {quoted(name)}: no `label`. Add the right answer."
    if any("accept" in judged for judged in questions.values()) or any(
        question.get("label") is not None or question.get("accept") for question in given.values()
    ):
        return None
    return (
        ": no question has a `label`. Add the right answers, in the questions or beside them, as "
        'in "labels": {name: answer}.'
    )


def _why_unread(record: Mapping[str, Any], doubts: Sequence[tuple[str, str]]) -> str:
    if keys := unreadable_labels(record):
        return f" Its `{keys[0]}` is not a JSON object of labels by question name."
    names = [name for doubt, name in doubts if doubt == "unasked"]
    return f" It has labels for {some(names)}, which it does not ask." if names else ""
