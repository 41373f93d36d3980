"""Inference settings for chat prompts: the benchmark's own, with the user's changes."""

from collections.abc import Mapping
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, some

_NOT_SETTINGS = ("model", "messages", "stream")


def check_settings(changes: Mapping[str, Any]) -> None:
    try:
        jsontext.loads(jsontext.dumps(dict(changes)), strict=True)
    except (TypeError, ValueError) as error:
        raise BenchError(f"The settings must be a mapping of JSON values ({error}).") from None
    if fixed := [name for name in changes if name in _NOT_SETTINGS]:
        raise BenchError(f"{some(fixed)} cannot be set. To choose a model, use --model (model=).")


def applied(own: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A change to None takes the setting out."""
    return {name: value for name, value in {**own, **changes}.items() if value is not None}


def departures(own: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if own.get(name) != value}
