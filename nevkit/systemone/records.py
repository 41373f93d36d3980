"""Labelled records as rows: their ids, short columns and digest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nevkit import jsontext
from nevkit.errors import BenchError, quoted
from nevkit.rows import Origin, Row, Scalar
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
MAX_META_COLUMNS = 200
_FROM_META = ("id", "source", "website")
_TAKEN = (*STEP_COLUMNS, "request", "reference", "prediction")


def record_row(
    record: Labelled, origin: Origin, id: str, columns: Mapping[str, type] = STEP_COLUMNS
) -> Row:
    """`columns` beyond `STEP_COLUMNS` are filled from `_meta`."""
    values = {_column_name(key): value for key, value in record.meta.items()} | _step(record)
    group = record.meta.get("annotation_id", record.meta.get("group"))
    return origin.row(
        id,
        {name: _typed(values.get(name), type_) for name, type_ in columns.items()},
        record.request,
        cluster=id if group is None else f"group {group}",
        questions=record.questions,
        meta=record.meta,
        **({"extra": record.extra} if record.extra else {}),
    )


def record_ids(records: Iterable[Labelled], *, own: bool = True) -> list[str]:
    """Each record's own id, else a hash of its request and an occurrence number."""
    seen: Counter[str] = Counter()
    ids = []
    for record in records:
        id = record.own_id if own else None
        if id is None:
            stem = jsontext.digest(jsontext.dumps(record.request))[:16]
            seen[stem] += 1
            id = f"{stem}-{seen[stem]}"
        ids.append(id)
    return ids


def check_unique(records: Sequence[Labelled], ids: Sequence[str]) -> None:
    first: dict[str, Labelled] = {}
    for record, id in zip(records, ids, strict=True):
        if first.setdefault(id, record) is not record:
            raise BenchError(
                f"{record.place}: the id {quoted(id)} is already used at {first[id].place}. "
                "Give each record its own id, or none."
            )


def record_digests(records: Iterable[Labelled]) -> list[str]:
    """Of what each record means, so that its encoding and spacing do not matter."""
    return [
        jsontext.digest(jsontext.dumps([r.request, r.questions, r.meta, r.extra])) for r in records
    ]


def source_digest(digests: Iterable[str]) -> str:
    """Of a set of records, in whatever order."""
    return jsontext.digest(*sorted(digests))[:16]


def columns_of(records: Iterable[Labelled]) -> dict[str, type]:
    """The step's columns, then one for each `_meta` key whose values are all scalars."""
    found: dict[str, set[type]] = {}
    for record in records:
        for key, value in record.meta.items():
            if value is not None and key not in _FROM_META:
                wide = type(value) is int and abs(value) >= 2**53
                found.setdefault(_column_name(key), set()).add(str if wide else type(value))
    scalars = sorted(name for name, types in found.items() if not types & {dict, list})
    return dict(STEP_COLUMNS) | {name: _common(found[name]) for name in scalars[:MAX_META_COLUMNS]}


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


def _column_name(key: str) -> str:
    key = key.encode(errors="replace").decode()
    return f"meta_{key}" if key in _TAKEN or not key else key


def _common(types: set[type]) -> type:
    if len(types) == 1:
        return types.pop()
    return float if types == {int, float} else str


def _typed(value: Any, type_: type) -> Scalar:
    typed: Scalar = describe(value) if type_ is str or value is None else type_(value)
    return typed
