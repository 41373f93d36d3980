"""A `transformers` model in this process as an engine."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.row import Row
from nevkit.core.task import Task
from nevkit.inference.engines.base import Engine, EngineOptions, Identity, Job, Replies, Reply
from nevkit.inference.engines.encoder.candidates import choose
from nevkit.inference.engines.local import checkpoint
from nevkit.inference.engines.local.weights import evaluating
from nevkit.inference.engines.pace import batches
from nevkit.inference.engines.settings import Settings

_SETTINGS = ("max_tokens", "temperature", "top_p")


class LocalEngine(Engine):
    def __init__(self, given: str | tuple[Any, Any], task: Task, options: EngineOptions) -> None:
        self.given, self.task, self.options = given, task, options
        self._settings = Settings(task, options)
        self._generates = task.info.request_format == "chat"
        if options.settings and not self._generates:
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
        checkpoint.check_installed("A local model", "torch", "transformers")
        from nevkit.inference.engines.local.model import LocalModel

        given = self.given
        self.model = (
            checkpoint.load(given) if isinstance(given, str) else checkpoint.of_loaded(*given)
        )
        if not isinstance(self.model, LocalModel):
            self._check_encoder()
        name = self.options.model or self.model.name
        return Identity("transformers", name, checkpoint=self.model.fingerprint())

    def replies(self, jobs: Iterable[Job]) -> Replies:
        for batch in batches(jobs, self.options.batch_size or 1 if self._generates else 1):
            start = time.perf_counter()
            replies = self._answers([job.row for job in batch])
            latency_ms = (time.perf_counter() - start) * 1000
            for job, reply in zip(batch, replies, strict=True):
                whole = replace(reply, latency_ms=latency_ms, truncated=bool(reply.truncated))
                yield job, reply if reply.error else whole

    def _check_encoder(self) -> None:
        if self.options.settings:
            raise BenchError(
                "An encoder chooses among options and writes nothing, so it takes no inference "
                "settings. Leave out --set (settings=)."
            )
        if self._generates and not self.task.info.candidates:
            raise BenchError(f"{self.task} lists nothing to choose from. Use a causal model.")
        self._generates = False

    def _answers(self, rows: Sequence[Row]) -> list[Reply]:
        from nevkit.inference.engines.local.generating import generate
        from nevkit.inference.engines.local.likelihood import answer
        from nevkit.inference.engines.local.model import LocalModel

        model, request = self.model, rows[0].request
        if not isinstance(model, LocalModel):
            listing = self.task.info.candidates
            return [choose(model.answer, listing(request)) if listing else model.answer(request)]
        with evaluating(model.network):
            if not self._generates:
                return [answer(model, request)]
            return generate(model, [(row.request["messages"], self.settings(row)) for row in rows])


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
