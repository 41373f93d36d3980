"""Running coroutines side by side for a caller that is not async, or whose loop is busy."""

import asyncio
import functools
import os
import queue
import threading
from collections.abc import Awaitable, Coroutine, Generator, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


def overlap(work: Iterable[Coroutine[Any, Any, T]], limit: int) -> Generator[T, None, None]:
    """Results as they come, with at most `limit` started and not yet taken by the caller.

    The first exception is raised once the results that have already come are handed over.
    """
    loop, waiting = shared_loop(), iter(work)
    finished: queue.SimpleQueue[Future[T | BaseException]] = queue.SimpleQueue()
    running: set[Future[T | BaseException]] = set()
    try:
        while True:
            while len(running) < limit and (coroutine := next(waiting, None)) is not None:
                future = asyncio.run_coroutine_threadsafe(guarded(coroutine), loop)
                running.add(future)
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                # Windows delivers Ctrl-C only between waits.
                future = finished.get(timeout=0.5)
            except queue.Empty:
                continue
            running.remove(future)
            outcome = future.result()
            if not isinstance(outcome, BaseException):
                yield outcome
                continue
            for other in running:
                if not other.cancel() and not isinstance(result := other.result(), BaseException):
                    yield result
            raise outcome
    finally:
        for future in running:
            future.cancel()


def wait_for(coroutine: Coroutine[Any, Any, T]) -> T:
    (result,) = overlap([coroutine], 1)
    return result


async def guarded(coroutine: Awaitable[T]) -> T | BaseException:
    """Even a SystemExit must reach the caller, and not end the loop."""
    try:
        return await coroutine
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        return error


def shared_loop() -> asyncio.AbstractEventLoop:
    """One for the life of the process: a user's async client stays bound to its first loop."""
    return _loop(os.getpid())


@functools.cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="nev-bench", daemon=True).start()
    return loop
