"""One model's predictions, whatever file or object they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

PREDICTIONS_FORMAT = 1
META_ATTRIBUTE = "_nev_bench_meta"
"""Under this name, a dataset that `predict` returned carries its meta line."""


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


def name_in(meta: Mapping[str, Any], otherwise: str) -> str:
    named = meta.get("model") or meta.get("engine")
    return named if isinstance(named, str) else otherwise


def is_absent(value: object) -> bool:
    """None, NaN or pandas' NA: the ways of saying that there is no prediction."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ == "NAType"
