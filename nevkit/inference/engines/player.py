"""An engine for episodes: it plays each one in a browser, and asks another engine at every turn.

The episodes run on the browser's thread. The other engine is called on the caller's, as in any run.
"""

import asyncio
import queue
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

import msgspec

from nevkit.browser.chromium import check_playwright
from nevkit.browser.episode import Episode
from nevkit.browser.episode_task import EpisodeTask
from nevkit.browser.loop import first_request, play
from nevkit.browser.tabs import Tabs
from nevkit.browser.trace import Trace
from nevkit.core.prediction import Details
from nevkit.core.row import Request, Row
from nevkit.inference.engines.base import Engine, Identity, Job, Replies, Reply
from nevkit.inference.engines.overlap import guarded, shared_loop

EPISODES_AT_ONCE = 4

Outcome = Reply | BaseException
_Question = tuple[Job, "Future[Outcome]"]


class Player(Engine):
    def __init__(self, engine: Engine, task: EpisodeTask, at_once: int | None = None) -> None:
        self.engine, self.task, self.at_once = engine, task, at_once or EPISODES_AT_ONCE
        self.remote = engine.remote
        self._catch_up()

    def check(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            check_playwright()
            self.task.episode(job.row)

    def identify(self) -> Identity:
        identity = self.engine.identify()
        self._catch_up()
        return identity

    def resume(self, adapted: Mapping[str, Any]) -> None:
        self.engine.resume(adapted)
        self._catch_up()

    def advice_on(self, error: str) -> str | None:
        return self.engine.advice_on(error)

    def settings(self, row: Row) -> Mapping[str, Any]:
        return self.engine.settings(row)

    def changed_settings(self, row: Row) -> Mapping[str, Any]:
        return self.engine.changed_settings(row)

    def body(self, row: Row) -> Mapping[str, Any]:
        return self.engine.body(row)

    def forecast(self, rows: Iterable[Row]) -> Iterator[tuple[Row, int]]:
        """The first request of one episode in each cluster stands for all that it may make."""
        firsts: dict[str, Request] = {}
        with Tabs() as tabs:
            for row in rows:
                episode, cluster = self.task.episode(row), row.reference["cluster"]
                if cluster not in firsts:
                    firsts[cluster] = tabs.submit(first_request(episode, tabs)).result()
                yield Row(firsts[cluster], row.reference), episode.most_requests

    def replies(self, jobs: Iterable[Job]) -> Replies:
        waiting = iter(jobs)
        if (job := next(waiting, None)) is None:
            return
        events: queue.SimpleQueue[_Question | Future[Outcome]] = queue.SimpleQueue()
        playing: dict[Future[Outcome], Job] = {}
        asking: set[Future[Outcome]] = set()
        with self.engine.asking(), Tabs() as tabs:
            try:
                while job or playing:
                    if job and len(playing) < self.at_once:
                        ask = partial(_ask, job, events)
                        game = tabs.submit(guarded(_played(self.task.episode(job.row), tabs, ask)))
                        playing[game], job = job, next(waiting, None)
                        game.add_done_callback(events.put)
                        continue
                    try:
                        # Windows delivers Ctrl-C only between waits.
                        event = events.get(timeout=0.5)
                    except queue.Empty:
                        continue
                    if not isinstance(event, Future):
                        self._answer(*event, asking)
                        continue
                    self._catch_up()
                    yield playing.pop(event), _unwrapped(event.result())
            finally:
                for future in (*playing, *asking.copy()):
                    future.cancel()

    def _answer(self, job: Job, answer: "Future[Outcome]", asking: set["Future[Outcome]"]) -> None:
        reply = self.engine.ask(job)
        if isinstance(reply, Reply):
            answer.set_result(reply)
            return

        def hand_over(asked: "Future[Outcome]") -> None:
            asking.discard(asked)
            if not (asked.cancelled() or answer.cancelled()):
                answer.set_result(asked.result())

        asking.add(asked := asyncio.run_coroutine_threadsafe(guarded(reply), shared_loop()))
        asked.add_done_callback(hand_over)

    def _catch_up(self) -> None:
        self.warnings, self.adapted = self.engine.warnings, self.engine.adapted


def _unwrapped(outcome: Outcome) -> Reply:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


async def _ask(job: Job, events: "queue.SimpleQueue[Any]", request: Request) -> Reply:
    answer: Future[Outcome] = Future()
    events.put((Job(Row(request, job.row.reference), failed_before=job.failed_before), answer))
    return _unwrapped(await asyncio.wrap_future(answer))


async def _played(
    episode: Episode, tabs: Tabs, ask: Callable[[Request], Awaitable[Reply]]
) -> Reply:
    replies: list[Reply] = []

    async def noting(request: Request) -> tuple[Any, Details]:
        replies.append(reply := await ask(request))
        return reply.prediction, reply

    return _summed(await play(episode, tabs, noting), replies)


def _summed(trace: Trace, replies: Sequence[Reply]) -> Reply:
    """With an `error`, the episode is played again when the run is resumed."""

    def total(name: str) -> Any:
        known = [value for reply in replies if (value := getattr(reply, name)) is not None]
        return sum(known) if known else None

    named = next((reply for reply in reversed(replies) if reply.model), Reply())
    error = replies[-1].error if replies else None
    if trace.stop == "harness":
        error = f"failed (the browser or the page): {trace.cause}"
    return Reply(
        msgspec.to_builtins(trace),
        error=error,
        input_tokens=total("input_tokens"),
        output_tokens=total("output_tokens"),
        cost=total("cost"),
        # Each request's own is in the trace. A sum of tokens must not pass for a context's size.
        truncated=False if total("input_tokens") else None,
        shortened=any(reply.shortened for reply in replies) or None,
        model=named.model,
        router=named.router,
    )
