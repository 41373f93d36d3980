"""A submission's meta: what an entry says of itself."""

import json
from collections.abc import Mapping
from typing import Any

from nevkit import jsontext
from nevkit.errors import BenchError, quoted
from nevkit.rows import Reference
from nevkit.web4.judging import MAX_REPEATS

# Our name for each fact, with upstream's name and its type.
FACTS: Mapping[str, tuple[str, type]] = {
    "name": ("engine", str),
    "version": ("engineVersion", str),
    "open_weights": ("openWeights", bool),
    "weights_gb": ("weightsGB", float),
    "offline": ("offline", bool),
    "training_data": ("trainingData", str),
    "notes": ("notes", str),
}


def facts_in(meta: Mapping[str, Any]) -> dict[str, Any]:
    return {name: meta[name] for name, _ in FACTS.values() if name in meta}


def read_meta(given: object, reference: Reference | None) -> dict[str, Any]:
    """The `meta=` option, in which any field may be left out."""
    try:
        meta = strict_json(
            jsontext.loads(given if isinstance(given, str) else jsontext.dumps(given))
        )
    except (ValueError, TypeError, RecursionError):
        meta = None
    if isinstance(meta, dict) and list(meta) == ["meta"]:
        meta = meta["meta"]
    if not isinstance(meta, dict):
        raise BenchError(
            f"meta: {quoted(given)} is not a JSON object. Pass the submission's meta, such as "
            '{"engine": "mine", "openWeights": true, "weightsGB": 0.5, "offline": true}.'
        )
    if "repeats" in meta:
        check_repeats(meta, "meta")
    if "dataset" in meta and reference is not None:
        check_dataset(meta, reference, "meta")
    return meta


def strict_json(value: object) -> Any:
    """As JavaScript would write it: with null for NaN and the infinities."""
    return json.loads(json.dumps(value, default=lambda _: None), parse_constant=lambda _: None)


def check_repeats(meta: Mapping[str, Any], place: str) -> None:
    repeats = meta.get("repeats")
    if isinstance(repeats, bool) or repeats not in range(1, MAX_REPEATS + 1):
        raise BenchError(
            f"{place}: `repeats` is {_stated(meta, 'repeats')}. Set it to the number 1, 2 or 3."
        )


def check_dataset(meta: Mapping[str, Any], reference: Reference, place: str) -> None:
    version = reference["version"]
    # The demo stands in for v1, so a script written for v1 works on it.
    stood_for = reference["config"] if reference["data"] == "demo" else version
    if meta.get("dataset") not in (version, stood_for):
        raise BenchError(
            f"{place}: `dataset` is {_stated(meta, 'dataset')}, but the data is "
            f"{quoted(version)}. Score it on the data that it answers (--data, --demo), "
            "or mend the field."
        )


def _stated(meta: Mapping[str, Any], field: str) -> str:
    return quoted(meta[field]) if field in meta else "absent"
