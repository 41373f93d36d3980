"""A local causal language model as an engine."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.row import Row
from nevkit.core.task import Task
from nevkit.inference.engines.base import Engine, EngineOptions, Identity, Job, Replies
from nevkit.inference.engines.pace import batches
from nevkit.inference.engines.settings import Settings

_SETTINGS = ("max_tokens", "temperature", "top_p")


class LocalEngine(Engine):
    def __init__(self, given: str | tuple[Any, Any], task: Task, options: EngineOptions) -> None:
        self.given, self.task, self.options = given, task, options
        self._settings = Settings(task, options)
        if options.settings and task.info.request_format != "chat":
            raise BenchError(
                "A local model weighs the options of System One questions, which takes no "
                "inference settings. Leave out --set (settings=)."
            )
        _check_changes(options.settings or {})

    def settings(self, row: Row) -> Mapping[str, Any]:
        return {name: v for name, v in self._settings.sent(row).items() if name in _SETTINGS}

    def changed_settings(self, row: Row) -> Mapping[str, Any]:
        return self._settings.changed(row)

    def body(self, row: Row) -> Mapping[str, Any]:
        return {**row.request, **self.settings(row)}

    def identify(self) -> Identity:
        if not (find_spec("torch") and find_spec("transformers")):
            raise BenchError(
                "A local model needs torch and transformers: pip install torch transformers."
            )
        from nevkit.inference.engines.local.model import LocalModel

        given = self.given
        self.model = LocalModel.load(given) if isinstance(given, str) else LocalModel(*given)
        name = self.options.model or self.model.name
        return Identity("transformers", name, checkpoint=self.model.fingerprint())

    def replies(self, jobs: Iterable[Job]) -> Replies:
        from nevkit.inference.engines.local.generating import generate
        from nevkit.inference.engines.local.likelihood import answer

        chat = self.task.info.request_format == "chat"
        for batch in batches(jobs, (self.options.batch_size or 1) if chat else 1):
            start = time.perf_counter()
            with self.model.evaluating():
                if chat:
                    asked = [(job.row.request["messages"], self.settings(job.row)) for job in batch]
                    replies = generate(self.model, asked)
                else:
                    replies = [answer(self.model, batch[0].row.request)]
            latency_ms = (time.perf_counter() - start) * 1000
            for job, reply in zip(batch, replies, strict=True):
                whole = replace(reply, latency_ms=latency_ms, truncated=False)
                yield job, reply if reply.error else whole


def _check_changes(changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if value is None:
            continue
        if name not in _SETTINGS:
            raise BenchError(
                f"A local model has no setting {quoted(name)}. It has {some(_SETTINGS)}."
            )
        number = type(value) in (int, float)
        valid, wanted = {
            "max_tokens": (type(value) is int and value >= 1, "a whole number from 1"),
            "temperature": (number and value >= 0, "a number from 0"),
            "top_p": (number and 0 < value <= 1, "a number above 0, up to 1"),
        }[name]
        if not valid:
            raise BenchError(f"The setting {name} is {quoted(value)}. Make it {wanted}.")
