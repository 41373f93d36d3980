"""The queue between the connections and the engine.

The engine runs on the thread that loaded it, one request at a time, as it does in a run. What an
async engine returns is awaited on a loop of its own, so that nothing it does holds a connection up.
"""

import asyncio
import inspect
import queue
import traceback
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from nevkit.core.errors import BenchError, say
from nevkit.inference.engines.base import Engine, Reply
from nevkit.inference.engines.overlap import shared_loop
from nevkit.inference.server.requests import Asked, StatusError

Respond = Callable[[Asked, Reply], bytes]


@dataclass(slots=True)
class _Work:
    asked: Asked
    done: "asyncio.Future[bytes | StatusError]"
    """Cancelled when the client has gone."""


class Worker:
    def __init__(self, engine: Engine, respond: Respond, max_queue: int, at_once: int) -> None:
        self._engine, self._respond, self._max_queue = engine, respond, max_queue
        self._at_once = asyncio.Semaphore(at_once)
        self._n_pending = 0
        # Waking a thread costs more than a quick engine does, so both ways go in bunches.
        self._arrived: list[_Work] = []
        self._waiting: queue.SimpleQueue[list[_Work]] = queue.SimpleQueue()
        self._finished: deque[tuple[_Work, bytes | StatusError]] = deque()
        self._is_called = False

    @property
    def is_full(self) -> bool:
        return self._n_pending >= self._max_queue

    def submit(self, asked: Asked) -> "asyncio.Future[bytes | StatusError]":
        """On the connections' loop."""
        loop = asyncio.get_running_loop()
        if not self._arrived:
            loop.call_soon(self._hand_over)
        self._arrived.append(work := _Work(asked, loop.create_future()))
        self._n_pending += 1
        return work.done

    def work(self) -> None:
        """Until the process is interrupted."""
        while True:
            # Windows delivers Ctrl-C only between waits.
            with suppress(queue.Empty):
                for work in self._waiting.get(timeout=0.5):
                    self._start(work)

    def _hand_over(self) -> None:
        arrived, self._arrived = self._arrived, []
        self._waiting.put(arrived)

    def _start(self, work: _Work) -> None:
        if work.done.cancelled():
            return self._finish(work, b"")
        try:
            reply = self._engine.answer(work.asked.request)
            if isinstance(reply, Reply):
                self._finish(work, self._respond(work.asked, reply))
            else:
                asyncio.run_coroutine_threadsafe(self._await(work, reply), shared_loop())
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            self._finish(work, _failure(error))
        return None

    async def _await(self, work: _Work, reply: Awaitable[Reply]) -> None:
        # A call that hangs ends when its client gives up, and frees its place.
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task is not None
        work.done.get_loop().call_soon_threadsafe(
            work.done.add_done_callback, lambda _: loop.call_soon_threadsafe(task.cancel)
        )
        try:
            async with self._at_once:
                self._finish(work, self._respond(work.asked, await reply))
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if inspect.iscoroutine(reply):
                reply.close()
            self._finish(work, b"" if work.done.cancelled() else _failure(error))

    def _finish(self, work: _Work, outcome: bytes | StatusError) -> None:
        self._finished.append((work, outcome))
        if not self._is_called:
            self._is_called = True
            work.done.get_loop().call_soon_threadsafe(self._deliver)

    def _deliver(self) -> None:
        self._is_called = False
        while self._finished:
            work, outcome = self._finished.popleft()
            self._n_pending -= 1
            if not work.done.cancelled():
                work.done.set_result(outcome)


def _failure(error: BaseException) -> StatusError:
    """An exception's text may hold anything, so only the server's own log gets it."""
    if isinstance(error, StatusError):
        if error.status >= 500:
            say(f"error: {error.detail}")
        return StatusError(error.status, error.detail)
    is_ours = isinstance(error, BenchError)
    say(f"error: {error}" if is_ours else "".join(traceback.format_exception(error)).rstrip())
    return StatusError(500, f"The engine raised {type(error).__name__}. See the server's log.")
