"""Laya in this process, through its own package."""

import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, printable, quoted, some
from nevkit.core.row import Row
from nevkit.core.task import Task
from nevkit.inference.engines.base import Engine, EngineOptions, Identity, Job, Replies, Reply
from nevkit.inference.engines.http.providers import LAYA_LENGTHS
from nevkit.inference.engines.http.replies import systemone_reply
from nevkit.inference.engines.local.weights import weights_digest
from nevkit.inference.engines.settings import Settings
from nevkit.sources.cache import hub_cache
from nevkit.systemone.protocol import sent_questions

_LENGTHS = ("max_len", "head_max_len")
_SETTINGS = (*_LENGTHS, "lang", "lang_guess", "task", "min_confidence")
_ROUTING = ("model", "lang", "lang_guess", "task")
_REFUSED = "refused (by Laya)"
_OWN = "own-checkpoint"


class LayaEngine(Engine):
    """`model` is one of Laya's names, a folder or a repository. Without it, Laya chooses."""

    def __init__(self, task: Task, options: EngineOptions) -> None:
        self.model, self._settings = options.model, Settings(task, options)
        for name, value in (options.settings or {}).items():
            if name not in _SETTINGS:
                raise BenchError(
                    f"Laya has no setting {quoted(name)}. It has {some(_SETTINGS, 9)}."
                )
            if name in _LENGTHS and not (value is None or (type(value) is int and value > 0)):
                raise BenchError(
                    f"The setting {name} is {quoted(value)}. Make it a whole number from 1."
                )

    def settings(self, row: Row) -> Mapping[str, Any]:
        return self._settings.sent(row)

    def changed_settings(self, row: Row) -> Mapping[str, Any]:
        return self._settings.changed(row)

    def body(self, row: Row) -> Mapping[str, Any]:
        questions = sent_questions(row.request["questions"])
        return {"state": row.request["state"], "questions": questions, **self.settings(row)}

    def identify(self) -> Identity:
        if not find_spec("laya"):
            raise BenchError(
                "--engine laya needs Laya's package. In a clone of nev-bench, run: "
                "pip install '.[laya]'."
            )
        from laya.router import Router

        self._router, self._pinned = Router(), None
        if self.model is None:
            doubt = "Laya chooses its checkpoint for each request"
            return Identity("laya", "laya", doubt=doubt)
        self._pinned = self._registered(self.model)
        weights = weights_digest(self._load(self._pinned).model)
        return Identity("laya", self.model, checkpoint={"weights": weights})

    def replies(self, jobs: Iterable[Job]) -> Replies:
        for job in jobs:
            yield job, self._ask(job.row)

    def advice_on(self, error: str) -> str | None:
        if not error.startswith(_REFUSED):
            return None
        return f"Check --set. {LAYA_LENGTHS}"

    def _ask(self, row: Row) -> Reply:
        # A copy, and as its server would get it.
        body = {**jsontext.loads(jsontext.dumps(self.body(row))), "model": self._pinned}
        try:
            routing = {name: body[name] for name in _ROUTING if name in body}
            self._load(self._router.route(body["state"], body["questions"], **routing)["model"])
            start = time.perf_counter()
            response = self._router.predict(**body)
        except BenchError:
            raise
        except (ValueError, TypeError) as error:
            # It may quote the request.
            detail = "" if row.reference["private"] else f": {printable(str(error)[:200])}"
            return Reply(error=_REFUSED + detail)
        latency_ms = (time.perf_counter() - start) * 1000
        reply = replace(systemone_reply(response), latency_ms=latency_ms)
        return replace(reply, model=None, router=None) if self._pinned == _OWN else reply

    def _registered(self, model: str) -> str:
        if "/" in model or os.path.isdir(model):
            return str(self._router.register(_OWN, os.path.expanduser(model)))
        try:
            return str(self._router.resolve(model))
        except ValueError:
            raise BenchError(
                f"Laya has no checkpoint {quoted(model)}. Give --model (model=) a folder, a "
                f"repository on the Hub, or one of: {', '.join(self._router.models)}."
            ) from None

    def _load(self, name: str) -> Any:
        # The Hub client's errors differ between its versions, and share no base.
        try:
            return self._router.load(name)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
            raise hub_cache().fault(error) or BenchError(
                f"Cannot load Laya's checkpoint {quoted(self.model or name)} ({cause}). Check the "
                "network, or give a checkpoint's folder as --model (model=)."
            ) from None
