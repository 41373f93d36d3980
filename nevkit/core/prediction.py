"""A model's prediction for one row, and all of one model's predictions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from nevkit.core.faults import CUT, FILTERED, Fault
from nevkit.core.spool import fetched

PREDICTIONS_FORMAT = 1
PROBE_KEY = "nev_bench_probe"
"""In a meta line, it marks answers to changed requests, which have no score."""
_TOKEN_LIMIT = re.compile("length|limit|max.*token|context", re.IGNORECASE)
_FILTER = re.compile("filter|safety|refusal|recitation|prohibited", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Details:
    """What is known of one answer besides its content. These are keys of a predictions file."""

    error: str | None = None
    """Why there is no answer: a kind of fault, then optionally `: ` and more about it."""
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_characters: int | None = None
    """The prompt's length, by which `core/cuts.py` reads `input_tokens`."""
    cost: float | None = None
    """As the server reports it."""
    finish_reason: str | None = None
    truncated: bool | None = None
    """The server cut the request short before it answered. False if it is known not to have."""
    shortened: bool | None = None
    """Whether an encoder left out some of the request's text, by its stated rule."""
    declined: int | None = None
    """How many of the questions the model would not answer."""
    from_reasoning: bool | None = None
    """The reply was empty, and the prediction is taken from the model's reasoning."""
    model: str | None = None
    request: str | None = None
    """The digest of the request that was asked."""

    def stated(self) -> dict[str, Any]:
        return {key: value for key in DETAIL_KEYS if (value := getattr(self, key)) is not None}


DETAIL_KEYS = tuple(detail.name for detail in fields(Details))


class Prediction(NamedTuple):
    held: Any = None
    """The value, or where it is in a spool."""
    details: Sequence[Details] = ()
    """One for each repeat, where they are known."""
    upstream: object = None
    """What a file in upstream's own format says of it, for that benchmark's `judge`."""

    @property
    def value(self) -> Any:
        """None is unanswered, and a list holds repeats. Text is as the user gave it, never parsed.

        Anything else is a JSON-like value that may hold NumPy values and Arrow's padding nulls.
        """
        return fetched(self.held)


def is_token_limit(finish_reason: object) -> bool:
    """Providers call it `length`, `max_tokens`, `MAX_TOKENS`, `model_length` and more."""
    return isinstance(finish_reason, str) and bool(_TOKEN_LIMIT.search(finish_reason))


def early_ending(finish_reason: object) -> tuple[Fault, ...]:
    """Why a reply ended before the model had finished, if it did."""
    if is_token_limit(finish_reason):
        return (Fault(CUT),)
    is_filtered = isinstance(finish_reason, str) and _FILTER.search(finish_reason)
    return (Fault(FILTERED),) if is_filtered else ()


def prediction_of(value: object) -> Prediction:
    return Prediction(None if is_absent(value) else value)


@dataclass(frozen=True)
class Run:
    """One model's predictions, whatever file or object they came from."""

    name: str | None = None
    """What tables call it: the model, else the file."""
    location: str = "The run"
    """What messages call it."""
    predictions: Mapping[str, Prediction] = field(default_factory=dict)
    """By row id. Empty where they go by position."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """The meta line: which rows were asked, of whom, and how."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Scoring options that the file implies; the user's own win."""
    locations: Mapping[str, str] = field(default_factory=dict)
    """By row id, where in the file it stands."""
    warnings: Sequence[str] = ()
    """What the reader fixed or found lost."""
    faults: Sequence[Fault] = ()
    """What the reader ignored."""
    stored: Mapping[str, Sequence[Any]] | None = None
    """Of a saved dataset, the columns `reference` and `request`: it needs no other data."""
    upstream: object = None
    """What a benchmark's reader keeps of an upstream file for its own writer."""


def name_in(meta: Mapping[str, Any], otherwise: str) -> str:
    named = meta.get("model") or meta.get("engine")
    return named if isinstance(named, str) else otherwise


def is_absent(value: object) -> bool:
    """None, NaN or pandas' NA: the ways of saying that there is no prediction."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ == "NAType"
