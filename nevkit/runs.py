"""One model's predictions, whatever file or object they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit import jsontext

PREDICTIONS_FORMAT = 1
_ATTRIBUTE = "_nev_bench_run"


@dataclass(frozen=True)
class Run:
    name: str
    """What tables call it: the model, else the file."""
    place: str
    """What messages call it."""
    predictions: Mapping[str, Any]
    """By row id. None is unanswered, and a list holds repeats."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """The meta line. `config`, `split` (a name or a list), `protocol`, `source`, `sample` and
    `ids` say which rows were asked; `changed_settings` what departs from the benchmark's own."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Scoring options that the file implies; the user's own win."""
    lines: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    """By row id, one per repeat: what else its line held (`error`, `latency_ms`,
    `input_tokens`, `output_tokens`, `finish_reason`)."""
    places: Mapping[str, str] = field(default_factory=dict)
    """By row id, where in the file it stands."""
    warnings: Sequence[str] = ()
    """What the reader mended, ignored or found lost."""
    stored: Mapping[str, Sequence[Any]] | None = None
    """Of a saved dataset, the columns `reference` and `request`: it needs no other data."""
    upstream: Any = None
    """What a room's reader keeps of an upstream file for its own writer."""


def attach_run(
    dataset: object, meta: Mapping[str, Any], lines: Mapping[str, Sequence[Mapping[str, Any]]]
) -> None:
    """Let a predicted dataset carry what its file would say. Any change to its rows drops it."""
    # As text, because `datasets` makes deep copies of a dataset's attributes.
    setattr(dataset, _ATTRIBUTE, jsontext.dumps({"meta": meta, "lines": lines}))


def attached_run(dataset: object) -> Run | None:
    """Without its predictions, which are the dataset's column."""
    if not isinstance(text := getattr(dataset, _ATTRIBUTE, None), str):
        return None
    found = jsontext.loads(text)
    name = name_in(found["meta"], "predictions")
    return Run(name, "the dataset", {}, found["meta"], lines=found["lines"])


def name_in(meta: Mapping[str, Any], otherwise: str) -> str:
    named = meta.get("model") or meta.get("engine")
    return named if isinstance(named, str) else otherwise


def is_absent(value: object) -> bool:
    """None, NaN or pandas' NA: the ways of saying that there is no prediction."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ == "NAType"
