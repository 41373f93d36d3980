"""Overlap between a user's training records and the scored rows.

The records stream past an index of the rows, so memory does not grow with their number.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from nevkit.analysis.audit.likeness import host_of, likeness, request_likeness, site_of
from nevkit.core.benchmark import Finding
from nevkit.core.errors import BenchError, some
from nevkit.core.row import Request, Row, is_reference
from nevkit.core.task import Task
from nevkit.predictions.datatable import is_table
from nevkit.sources.jsonfiles import as_json
from nevkit.systemone.answers import unpadded
from nevkit.systemone.layouts import nested
from nevkit.systemone.protocol import SENT
from nevkit.systemone.record_sets import record_set

Train = Any
"""A file's path, a table, or an iterable of records."""
Mark = tuple[str, str]
"""A way of overlapping, and what two records share if they overlap in that way."""

_WAYS = {
    "requests": "ask what a training record asks",
    "states": "have the state of a training record",
    "prompts": "have the user message of a training record",
    "tasks": "are steps of a task that a training record belongs to",
    "sites": "are on a site that a training record is on",
}


def training_findings(task: Task, rows: Iterable[Row], train: Train) -> list[Finding]:
    records, private = _records(train), False
    marks: dict[str, set[Mark]] = {}
    for row in rows:
        marks[row.id] = set(_marks(row.request, _about(row.reference)))
        private |= row.reference["private"]
    wanted = set().union(*marks.values())
    seen: set[Mark] = set()
    ways_told: set[str] = set()
    n_records = 0
    for location, record in records:
        its = set(_marks(*_read(task, record, location)))
        seen |= its & wanted
        ways_told.update(way for way, _ in its)
        n_records += 1
    if not n_records:
        location = os.fspath(train) if isinstance(train, str | os.PathLike) else "train"
        raise BenchError(f"{location}: there is no record in it. Write one record on each line.")

    findings = []
    for way, words in _WAYS.items():
        # Where either side does not say, "none" would claim more than is known.
        if way in ways_told and any(its_way == way for its_way, _ in wanted):
            shared = {mark for mark in seen if mark[0] == way}
            ids = [id for id, its in marks.items() if its & shared]
            summary = f"{len(ids):,} of {len(marks):,} scored rows {words}"
            if way == "sites" and shared and not private:
                summary += f": {some(sorted(site for _, site in shared))}"
            summary += f" ({n_records:,} records read)."
            figures = {"rows": len(ids), "of": len(marks), "training_records": n_records}
            findings.append(Finding(f"train_{way}", bool(ids), summary, figures, ids))
    return findings


def _marks(request: Request, about: Mapping[str, Any]) -> Iterator[Mark]:
    request = unpadded(request)
    yield "requests", request_likeness(request)
    if request.get("state"):
        yield "states", (state := likeness(request["state"]))
        # A record may keep only some of a row's questions, such as the labelled ones.
        for question in request.get("questions", {}).values():
            yield "requests", state + likeness(question)
    if messages := request.get("messages"):
        yield "prompts", likeness([m["content"] for m in messages if m["role"] == "user"])
    # `group` is left out: unrelated files number their groups alike.
    if about.get("annotation_id") is not None:
        yield "tasks", str(about["annotation_id"])
    yield from (("sites", site) for site in (site_of(about), host_of(request)) if site)


def _about(reference: Mapping[str, Any]) -> dict[str, Any]:
    return {**reference.get("meta", {}), **reference["columns"]}


def _records(train: Train) -> Iterator[tuple[str, Any]]:
    if isinstance(train, str | os.PathLike):
        return record_set(os.path.expanduser(train), "train").objects(None)
    if isinstance(train, Mapping | bytes) or not isinstance(train, Iterable) or is_table(train):
        return record_set(train, "train").objects(None)
    return ((at := f"train[{n}]", as_json(record, at)) for n, record in enumerate(train))


def _read(task: Task, record: Any, location: str) -> tuple[Request, Mapping[str, Any]]:
    """The request and the facts of a record, or of a dataset's row. Labels do not matter here."""
    record = record if isinstance(record, dict) else {}
    record = record if "reference" in record or "messages" in record else nested(record)
    about = record["_meta"] if isinstance(record.get("_meta"), dict) else record
    if isinstance(record.get("request"), str):
        reference = as_json(record.get("reference"), location)
        about = _about(reference) if is_reference(reference) else about
        return _read(task, as_json(record["request"], location), location)[0], about
    if task.info.request_format == "chat":
        messages = record.get("messages")
        if isinstance(messages, list) and messages and all(map(_is_message, messages)):
            return {"messages": [m for m in messages if m["role"] != "assistant"]}, about
        raise BenchError(
            f"{location}: the record has no `messages` list. A training record for this config is "
            '{"messages": [{"role": …, "content": …}, …]}.'
        )
    questions = record.get("questions")
    if not isinstance(questions, dict) or not all(
        isinstance(question, dict | None) for question in questions.values()
    ):
        raise BenchError(
            f"{location}: the record has no `questions` object. A training record is "
            '{"state": …, "questions": {name: {"type": …, "criteria": …, "label": …}}}.'
        )
    asked = {
        name: {key: value for key, value in question.items() if key in SENT}
        for name, question in questions.items()
        if question is not None
    }
    state = {"state": record["state"]} if "state" in record else {}
    return state | {"questions": asked}, about


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and all(
        isinstance(value.get(k), str) for k in ("role", "content")
    )
