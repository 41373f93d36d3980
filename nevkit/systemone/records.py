"""A labelled record as a row, with its short columns."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nevkit.core import jsontext
from nevkit.core.row import Origin, Row, Scalar
from nevkit.predictions.lines import DECIDING_KEYS
from nevkit.systemone.labelled import Labelled, target_name

STEP_COLUMNS: Mapping[str, type] = {
    "source": str,
    "website": str,
    "url": str,
    "step": str,
    "operation": str,
    "target": str,
    "value": str,
    "done": bool,
    "n_options": int,
}
_TAKEN = (*STEP_COLUMNS, "request", "reference")


def record_row(
    record: Labelled, origin: Origin, id: str, columns: Mapping[str, type] = STEP_COLUMNS
) -> Row:
    """`columns` beyond `STEP_COLUMNS` are filled from `_meta`."""
    values = {column_name(key): value for key, value in record.meta.items() if key != "id"}
    values |= _step(record)
    group = record.meta.get("annotation_id", record.meta.get("group"))
    if part_of(record.meta, "export", "private") is True:
        origin = replace(origin, private=True)
    return origin.row(
        id,
        {name: _typed(values.get(name), type_) for name, type_ in columns.items()},
        record.request,
        cluster=id if group is None else f"group {group}",
        questions=record.questions,
        meta=record.meta,
        **({"extra": record.extra} if record.extra else {}),
    )


def describe(description: object) -> str | None:
    """An option's or an instruction's description, as text."""
    return description if isinstance(description, str | None) else jsontext.dumps(description)


def part_of(value: object, *path: str) -> Any:
    """What lies at `path` in nested objects, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _step(record: Labelled) -> dict[str, Any]:
    sent = record.request["questions"]
    labels = {name: q["accept"][0] for name, q in record.questions.items() if "accept" in q}
    target = target_name(labels.get("operation"))
    value = next((name for name in labels if record.questions[name]["kind"] == "value"), "")
    said = (part_of(q, "instructions", key) for key in ("step", "condition") for q in sent.values())

    def labelled_option(name: str) -> object:
        return part_of(sent, name, "criteria", labels[name]) if name in labels else None

    return {
        "source": record.meta.get("source"),
        "website": record.meta.get("website"),
        "url": part_of(record.request, "state", "page", "url"),
        "step": next((text for text in said if text is not None), None),
        "operation": labels.get("operation"),
        "target": labelled_option(target),
        "value": labelled_option(value),
        "done": labels["done"] if isinstance(labels.get("done"), bool) else None,
        "n_options": len(record.questions.get(target, {}).get("options", ())) or None,
    }


def column_name(key: str) -> str:
    key = jsontext.encodable(key)
    # A predicted dataset, once saved, is read as a predictions file.
    taken = key in _TAKEN or key.strip().lower() in DECIDING_KEYS
    return f"meta_{key}" if taken or not key else key


def _typed(value: Any, type_: type) -> Scalar:
    typed: Scalar = describe(value) if type_ is str or value is None else type_(value)
    return typed
