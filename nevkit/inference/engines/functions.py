"""Engines that are Python functions: the user's own, and the baselines."""

import asyncio
import functools
import inspect
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from itertools import chain
from types import CodeType
from typing import Any

from nevkit import __version__
from nevkit.core import jsontext
from nevkit.core.benchmark import Baseline
from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import is_absent
from nevkit.core.row import Request
from nevkit.inference.engines.base import Engine, EngineOptions, Identity, Job, Replies, Reply
from nevkit.inference.engines.overlap import overlap
from nevkit.inference.engines.pace import Pace, batches

Answered = list[tuple[Job, Reply]]


class BaselineEngine(Engine):
    def __init__(self, name: str, baseline: Baseline) -> None:
        self.name, self.baseline = name, baseline
        self.reads_reference = baseline.briefing is not None

    def identify(self) -> Identity:
        return Identity(self.name, self.name, checkpoint={"version": __version__})

    def replies(self, jobs: Iterable[Job]) -> Replies:
        for job in jobs:
            start = time.perf_counter()
            prediction = self.baseline(job.row)
            yield job, Reply(prediction, latency_ms=(time.perf_counter() - start) * 1000)


class FunctionEngine(Engine):
    """A plain function runs on the calling thread; an async one on a loop of our own."""

    def __init__(self, function: Callable[[Any], Any], options: EngineOptions) -> None:
        self.function, self.options = function, options
        self.pace = Pace(options.rate_limit)

    def identify(self) -> Identity:
        name, code = _described(self.function)
        if self.options.model is not None:
            return Identity("function", self.options.model, self.options.model, code=code)
        doubt = "a function does not say which weights it uses"
        return Identity("function", name, origin=f"{name} (code {code})", doubt=doubt, code=code)

    def replies(self, jobs: Iterable[Job]) -> Replies:
        waiting = batches(jobs, self.options.batch_size or 1)
        for number, batch in enumerate(waiting):
            self.pace.block_until_turn()
            start = time.perf_counter()
            returned = self._call(batch)
            # Only its result shows that `lambda request: client.ask(request)` is async.
            if inspect.isawaitable(returned):
                work = chain([self._await(batch, returned)], map(self._ask, waiting))
                for answered in overlap(work, self.options.at_once):
                    yield from answered
                return
            if number == 0 and (self.options.concurrency or 1) > 1:
                self.warn_once(
                    "A plain function runs on the calling thread, one call at a time. For "
                    "concurrency make it async: lambda request: asyncio.to_thread(f, request)."
                )
            yield from self._answered(batch, returned, start)

    def answer(self, request: Request) -> Reply | Awaitable[Reply]:
        returned = self.function(request)
        return _awaited(returned) if inspect.isawaitable(returned) else _as_given(returned)

    def ask(self, job: Job) -> Reply | Awaitable[Reply]:
        self.pace.block_until_turn()
        start = time.perf_counter()
        returned = self._call([job])

        async def awaited() -> Reply:
            return (await self._await([job], returned))[0][1]

        if inspect.isawaitable(returned):
            return awaited()
        return self._answered([job], returned, start)[0][1]

    def _call(self, batch: list[Job]) -> Any:
        # Copies, so that a function which changes its request cannot change a repeat.
        requests = [jsontext.loads(jsontext.dumps(job.row.request)) for job in batch]
        return self.function(requests if self.options.batch_size else requests[0])

    async def _ask(self, batch: list[Job]) -> Answered:
        await self.pace.turn()
        return await self._await(batch, self._call(batch))

    async def _await(self, batch: list[Job], returned: Awaitable[Any]) -> Answered:
        start = time.perf_counter()
        try:
            async with asyncio.timeout(self.options.timeout) as limit:
                value = await returned if inspect.isawaitable(returned) else returned
        except TimeoutError:
            if not limit.expired():
                raise
            return [(job, Reply(error="failed (no reply in time)")) for job in batch]
        return self._answered(batch, value, start)

    def _answered(self, batch: list[Job], returned: Any, start: float) -> Answered:
        latency_ms = (time.perf_counter() - start) * 1000
        values = _listed(returned, len(batch)) if self.options.batch_size else [returned]
        return [
            (job, _reply(job, value, latency_ms)) for job, value in zip(batch, values, strict=True)
        ]


def _listed(returned: Any, expected: int) -> list[Any]:
    if isinstance(returned, str | bytes | Mapping) or not isinstance(returned, Iterable):
        got = f"a {type(returned).__name__}"
    elif len(values := list(returned)) == expected:
        return values
    else:
        got = f"a list of {len(values)}"
    raise BenchError(
        f"The engine was given a list of {expected} requests and returned {got}. "
        "With a batch size, return a list with one prediction for each request, in order."
    )


async def _awaited(returned: Awaitable[Any]) -> Reply:
    return _as_given(await returned)


def _as_given(value: Any) -> Reply:
    if is_absent(value):
        return Reply(error="refused (the function returned None)")
    if hasattr(value, "model_dump"):
        value = value.model_dump(mode="json", exclude_none=True)
    return Reply(value)


def _reply(job: Job, value: Any, latency_ms: float) -> Reply:
    if (given := _as_given(value)).error:
        return given
    try:
        text = jsontext.dumps(given.prediction)
    except RecursionError:
        return Reply.unsaveable(f"nested more than {jsontext.MAX_NESTING} levels deep")
    except (TypeError, ValueError) as error:
        raise BenchError(
            f"The engine's prediction for {quoted(job.row.id)} cannot be saved: {error}. "
            "Return text, or dicts and lists of plain values; answers() builds them."
        ) from None
    try:
        return Reply(jsontext.loads(text), latency_ms=latency_ms)
    except ValueError as error:
        return Reply.unsaveable(error)


def _described(function: Any) -> tuple[str, str]:
    """A function's name and a digest of its code."""
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(function)
    named = function if hasattr(function, "__qualname__") else type(function)
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    return str(named.__qualname__).rpartition("<locals>.")[2], _digest(code)[:8]


def _digest(constant: object) -> str:
    if isinstance(constant, CodeType):
        parts = map(_digest, (*constant.co_consts, *constant.co_names))
        return jsontext.digest(constant.co_code, *parts)
    # The order of a set changes from one process to the next.
    return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)
