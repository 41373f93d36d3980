"""Labelled records as other projects keep them: labels beside the questions, or in a table."""

from collections.abc import Iterator, Mapping
from typing import Any

from nevkit.core import jsontext

BESIDE = ("labels", "expected", "gold")
_IN_AN_OBJECT = ("label", "choice", "noul", "score")


def nested(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """With `state`, `questions` and `_meta` as a JSON Lines file has them."""
    if isinstance(record.get("questions"), str):
        parts = ("state", "questions", "_meta")
        return {key: _object(value) if key in parts else value for key, value in record.items()}
    if "questions" in record or not isinstance(request := _object(record.get("request")), dict):
        return record
    own = ("request", "_meta", *BESIDE)
    meta = {key: value for key, value in record.items() if key not in own and value is not None}
    if "bench_subset" in meta:
        meta.setdefault("source", meta["bench_subset"])
    stated = _object(record.get("_meta"))
    beside = {key: _object(record[key]) for key in BESIDE if key in record}
    return request | beside | {"_meta": meta | (stated if isinstance(stated, dict) else {})}


def labels_beside(record: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each question's name with a label, or with a list of accepted ones."""
    for holder in (record, record.get("_meta")):
        if not isinstance(holder, dict) or holder.keys().isdisjoint(BESIDE):
            continue
        for key in BESIDE:
            labels = _object(holder.get(key))
            for name, label in labels.items() if isinstance(labels, dict) else ():
                if (found := _out_of(label) if isinstance(label, dict) else label) is not None:
                    yield name, found


def _out_of(label: Mapping[str, Any]) -> list[Any] | None:
    first = next((label[key] for key in _IN_AN_OBJECT if label.get(key) is not None), None)
    listed = [its if isinstance(its, list) else [its] for its in (first, label.get("accept"))]
    return [its for part in listed for its in part if its is not None] or None


def unreadable_labels(record: Mapping[str, Any]) -> list[str]:
    """The keys that would hold labels, but hold no object."""
    return [k for k in BESIDE if record.get(k) and not isinstance(_object(record[k]), dict)]


def has_labels(record: Mapping[str, Any]) -> bool:
    questions = (record := nested(record)).get("questions")
    return isinstance(questions, dict) and (
        any(isinstance(question, dict) and "label" in question for question in questions.values())
        or any(labels_beside(record))
    )


def _object(value: Any) -> Any:
    """A table holds an object as it is, or as JSON text."""
    try:
        return jsontext.loads(value) if isinstance(value, str) and "{" in value[:20] else value
    except ValueError:
        return value
