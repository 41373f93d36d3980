"""How requests leave: in batches, under a rate limit, and after a server's call for a pause."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from itertools import islice

from nevkit.inference.engines.base import Job


class Pace:
    def __init__(self, per_second: float | None) -> None:
        self._gap = 1 / per_second if per_second else 0.0
        self._next = 0.0
        self._line = asyncio.Lock()

    def hold(self, seconds: float) -> None:
        """Keep every request back for this long."""
        self._next = max(self._next, time.monotonic() + seconds)

    async def turn(self) -> None:
        async with self._line:
            while (delay := self._next - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            self.hold(self._gap)

    def block_until_turn(self) -> None:
        if self._gap:
            time.sleep(max(self._next - time.monotonic(), 0))
            self.hold(self._gap)


def batches(jobs: Iterable[Job], size: int) -> Iterator[list[Job]]:
    waiting = iter(jobs)
    while batch := list(islice(waiting, size)):
        yield batch
