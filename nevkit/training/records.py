"""A row as a labelled record: the form that Kev's trainer and `records=` read."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core.row import Reference, Row
from nevkit.training.teacher import Lesson, Taught

EXPORT_FORMAT = 1
_ORIGIN = ("benchmark", "config", "split", "data", "source", "private")


def labelled_record(row: Row, lesson: Lesson, columns: Sequence[str]) -> dict[str, Any] | None:
    """None if no question has a label. `columns` go into `_meta` where the row has none."""
    extra = dict(row.reference.get("extra", {}))
    unsent = extra.pop("questions", {})
    questions = {}
    for name, sent in row.request["questions"].items():
        accept = row.reference["questions"][name].get("accept")
        if labels := _labels(accept, lesson.get(name), unsent.get(name, {})):
            questions[name] = sent | labels
    if not questions:
        return None
    return row.request | {"questions": questions} | extra | {"_meta": _meta(row.reference, columns)}


def export_mark(meta: object) -> Mapping[str, Any] | None:
    """What an exported record's `_meta` says of its origin."""
    mark = meta.get("export") if isinstance(meta, dict) else None
    return mark if isinstance(mark, dict) and "format" in mark and "benchmark" in mark else None


def _labels(
    accept: Sequence[Any] | None, taught: Taught | None, unsent: Mapping[str, Any]
) -> dict[str, Any]:
    teacher = {"teacher": taught._asdict()} if taught else {}
    # A new teacher overrules an earlier one, but never the data's own label.
    if taught and (not accept or unsent.get("labelled_by") == "teacher"):
        return {"label": taught.answer, **unsent, "labelled_by": "teacher", **teacher}
    if not accept:
        return {}
    several = {"accept": list(accept)} if len(accept) > 1 else {}
    return {"label": accept[0], **several, **unsent, **teacher}


def _meta(reference: Reference, columns: Sequence[str]) -> dict[str, Any]:
    if "meta" in reference:
        meta = dict(reference["meta"])
    else:
        meta = {name: reference["columns"].get(name) for name in columns}
        meta["group"] = reference.get("cluster", reference["id"])
    # Exporting an export again must not hide where its text first came from.
    mark = export_mark(meta) or {"format": EXPORT_FORMAT} | {key: reference[key] for key in _ORIGIN}
    return meta | {"id": reference["id"], "export": mark}
