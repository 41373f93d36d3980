"""A row as a labelled record: the form that Kev's trainer and `records=` read."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core.prediction import is_absent
from nevkit.core.row import Reference, Row
from nevkit.systemone.records import group_id, own_group_id
from nevkit.training.soft_targets import soft_target
from nevkit.training.teacher import Lesson, Taught

EXPORT_FORMAT = 1
_ORIGIN = ("benchmark", "config", "split", "data", "source", "private")


def labelled_record(
    row: Row, lesson: Lesson, columns: Sequence[str], soft_targets: bool
) -> dict[str, Any] | None:
    """None if no question has a label. `columns` go into `_meta` where the row has none."""
    extra = dict(row.reference.get("extra", {}))
    unsent = extra.pop("questions", {})
    questions = {}
    for name, sent in row.request["questions"].items():
        accept = row.reference["questions"][name].get("accept")
        if labels := _labels(accept, lesson.get(name), unsent.get(name, {})):
            before = _labels(accept, None, unsent.get(name, {}))
            questions[name] = sent | _with_target(labels, before, soft_targets)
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


def _with_target(labels: dict[str, Any], before: Mapping[str, Any], asked: bool) -> dict[str, Any]:
    """The user's own `target` stays. That of an earlier export follows a new teacher."""
    if (target := labels.get("target")) is None:
        if not asked:
            return labels
    elif not before or target != soft_target(before):
        return labels
    rest = {key: value for key, value in labels.items() if key != "target"}
    return rest | {"target": weights} if (weights := soft_target(labels)) else rest


def _meta(reference: Reference, columns: Sequence[str]) -> dict[str, Any]:
    if "meta" in reference:
        meta = dict(reference["meta"])
    else:
        meta = {name: reference["columns"].get(name) for name in columns}
        meta["group"] = reference.get("cluster", reference["id"])
    if is_absent(own := meta.get("group_id")) or own == own_group_id(reference["id"]):
        meta["group_id"] = group_id(reference)
    # Exporting an export again must not hide where its text first came from.
    mark = export_mark(meta) or {"format": EXPORT_FORMAT} | {key: reference[key] for key in _ORIGIN}
    return meta | {"id": reference["id"], "export": mark}
