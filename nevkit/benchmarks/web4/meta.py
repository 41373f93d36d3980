"""A submission's meta: what an entry says of itself."""

import json
from collections.abc import Mapping
from typing import Any

from nevkit.benchmarks.web4.judging import MAX_REPEATS, RULES_ENGINE
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import Option
from nevkit.core.row import Reference

# By upstream's name for each.
FACTS = {
    "engine": Option("name", help="the engine's name"),
    "engineVersion": Option("version", help="its name with its version, which names the files"),
    "openWeights": Option("open_weights", bool, help="whether anyone can get its weights"),
    "weightsGB": Option("weights_gb", float, help="its weights in GB", convert=lambda gb: gb),
    "offline": Option("offline", bool, help="whether it runs without a network"),
    "trainingData": Option("training_data", help="what it was trained on"),
    "notes": Option("notes", help="anything else to say of it"),
}


def _facts_in(meta: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: meta[name] for name in FACTS if meta and name in meta}


def _implied(meta_line: Mapping[str, Any]) -> dict[str, Any] | None:
    stated = _facts_in(meta_line)
    if stated.get("engine") == RULES_ENGINE:
        stated = {"openWeights": True, "weightsGB": 0, "offline": True} | stated
    return _read_meta(stated) if stated.keys() - {"engine"} else None


def _read_meta(given: object) -> dict[str, Any]:
    """Any field may be left out."""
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
    return meta


META = Option(
    "meta",
    object,
    help="the submission's meta, with upstream's keys: `engine`, `openWeights`, `weightsGB`, …",
    convert=_read_meta,
    annotation="Mapping[str, Any] | str",
    # It describes the entrant, and entrants share one leaderboard.
    sign=lambda meta: None,
    from_meta=_implied,
    to_meta=_facts_in,
)


def strict_json(value: object) -> Any:
    """As JavaScript would write it: with null for NaN and the infinities."""
    return json.loads(json.dumps(value, default=lambda _: None), parse_constant=lambda _: None)


def check_repeats(meta: Mapping[str, Any], location: str) -> None:
    repeats = meta.get("repeats")
    if isinstance(repeats, bool) or repeats not in range(1, MAX_REPEATS + 1):
        raise BenchError(
            f"{location}: `repeats` is {_stated(meta, 'repeats')}. Set it to the number 1, 2 or 3."
        )


def check_dataset(meta: Mapping[str, Any], reference: Reference, location: str) -> None:
    version = reference["version"]
    # The demo stands in for v1, so a script written for v1 works on it.
    stood_for = reference["config"] if reference["data"] == "demo" else version
    if meta.get("dataset") not in (version, stood_for):
        raise BenchError(
            f"{location}: `dataset` is {_stated(meta, 'dataset')}, but the data is "
            f"{quoted(version)}. Score it on the data that it answers (--data, --demo), "
            "or fix the field."
        )


def _stated(meta: Mapping[str, Any], field: str) -> str:
    return quoted(meta[field]) if field in meta else "absent"
