"""A request's other fields: the benchmark's own, the user's changes, and what a server forces."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, some
from nevkit.core.row import Row
from nevkit.core.task import Task
from nevkit.inference.engines.base import EngineOptions

_NOT_SETTINGS = ("model", "messages", "stream", "state", "questions")


def check_settings(changes: Mapping[str, Any]) -> None:
    try:
        jsontext.loads(jsontext.dumps(dict(changes)), strict=True)
    except (TypeError, ValueError) as error:
        raise BenchError(f"The settings must be a mapping of JSON values ({error}).") from None
    if fixed := [name for name in changes if name in _NOT_SETTINGS]:
        raise BenchError(f"{some(fixed)} cannot be set. To choose a model, use --model (model=).")


@dataclass(frozen=True)
class Settings:
    task: Task
    options: EngineOptions
    forced: Mapping[str, str | None] = field(default_factory=dict)
    """Each setting that the server refused, in order, with its name there. None leaves it out."""

    def sent(self, row: Row) -> dict[str, Any]:
        return self._merged(self.task.info.settings(row))

    def changed(self, row: Row) -> dict[str, Any]:
        """Where `sent` departs from the benchmark's own. None is a setting that is left out."""
        own, sent = self.task.info.settings(row), self.sent(row)
        return {name: sent.get(name) for name in {**own, **sent} if own.get(name) != sent.get(name)}

    def is_the_users(self, name: str) -> bool:
        return name in self._merged({})

    def _merged(self, own: Mapping[str, Any]) -> dict[str, Any]:
        merged = {**own, **(self.options.settings or {})}
        for old, new in self.forced.items():
            if (value := merged.pop(old, None)) is not None and new:
                # `reasoning_effort` is the `effort` of `reasoning`.
                part = new.removeprefix(f"{old}_")
                merged.setdefault(new, value.get(part) if isinstance(value, dict) else value)
        return {name: value for name, value in merged.items() if value is not None}


def as_flags(changes: Mapping[str, Any]) -> str:
    """As they are typed in a shell."""
    pairs = (f"{name}={jsontext.dumps(value)}" for name, value in changes.items())
    return " ".join(f"--set {shlex.quote(pair)}" for pair in pairs)
