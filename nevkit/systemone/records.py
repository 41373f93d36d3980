"""A labelled record as a row, with its short columns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from nevkit.core import jsontext
from nevkit.core.prediction import is_absent
from nevkit.core.row import Origin, Reference, Row, Scalar
from nevkit.predictions.lines import DECIDING_KEYS
from nevkit.systemone.labelled import Labelled
from nevkit.systemone.targets import targets_of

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
_GROUPS = ("annotation_id", "group", "group_id")
_GROUPED = "group "
_SAID = ("step", "condition", "goal")
_ARROWS_OWN = ("__filename", "__fragment_index", "__batch_index", "__last_in_fragment")
_TAKEN = (*STEP_COLUMNS, "request", "reference", *_ARROWS_OWN)


def record_row(
    record: Labelled,
    origin: Origin,
    id: str,
    columns: Mapping[str, type] = STEP_COLUMNS,
    digest: str | None = None,
) -> Row:
    """`columns` beyond `STEP_COLUMNS` come from `_meta`. `digest` is the request's, if known."""
    values = {column_name(key): value for key, value in record.meta.items() if key != "id"}
    values |= _step(record)
    holders = (record.meta, record.extra, record.extra.get("meta"), record.extra.get("metadata"))
    groups = (its.get(key) for its in holders if isinstance(its, dict) for key in _GROUPS)
    alone = own_group_id(id)
    group = next((found for found in groups if not is_absent(found) and found != alone), None)
    if part_of(record.meta, "export", "private") is True:
        origin = replace(origin, private=True)
    return origin.row(
        id,
        {name: _typed(values.get(name), type_) for name, type_ in columns.items()},
        record.request,
        digest,
        cluster=id if group is None else f"{_GROUPED}{group}",
        questions=record.questions,
        meta=record.meta,
        **({"extra": record.extra} if record.extra else {}),
    )


def own_group_id(id: str) -> str:
    """The `group_id` of a record in no group. Its bare id could be the name of another's group."""
    return f"record:{id}"


def group_id(reference: Reference) -> str:
    """The `group_id` from which `record_row` makes the row's cluster again."""
    cluster = str(reference.get("cluster", reference["id"]))
    if "meta" in reference and cluster == reference["id"]:
        return own_group_id(cluster)
    return cluster.removeprefix(_GROUPED)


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
    targets = (
        targets_of(record.questions, labels["operation"]).names if "operation" in labels else []
    )
    target = next(iter(targets), "")
    value = next((name for name in labels if record.questions[name]["kind"] == "value"), "")
    said = (part_of(q, "instructions", key) for key in _SAID for q in sent.values())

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


@lru_cache(4096)
def column_name(key: str) -> str:
    # Arrow cuts a name at a NUL.
    key = jsontext.encodable(key).replace("\0", "?")
    # A predicted dataset, once saved, is read as a predictions file.
    taken = key in _TAKEN or key.strip().lower() in DECIDING_KEYS
    return f"meta_{key}" if taken or not key else key


def _typed(value: Any, type_: type) -> Scalar:
    typed: Scalar = describe(value) if type_ is str or value is None else type_(value)
    return typed
