"""Stopping a run whose first requests are all refused for one reason."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from nevkit.core import jsontext
from nevkit.core.errors import AllRefusedError
from nevkit.inference.engines.base import Engine, Job, Replies

FIRST_ROWS = 5


def replies_or_stop(engine: Engine, jobs: Callable[[], Iterator[Job]]) -> Replies:
    """The engine's replies to `jobs()`, which gives the same jobs each time.

    The first rows may just be too large, so the smallest of the rest has to be refused as well.
    """
    opening, waiting = _Opening(engine), jobs()
    yield from opening.replies(opening.until_in_doubt(waiting))
    if (following := next(waiting, None)) is None:
        return
    waiting = chain([following], waiting)
    if not opening.is_clear:
        smallest = min(islice(jobs(), opening.n_asked, None), key=_size)
        waiting = (job for job in waiting if _key(job) != _key(smallest))
        yield from opening.replies([smallest])
    if not opening.is_clear:
        raise AllRefusedError(
            f"Stopped, because all of the first {opening.n_asked + 1} requests were "
            f"{opening.error.rstrip('.')}. {engine.advice_on(opening.error)}"
        )
    yield from engine.replies(waiting)


@dataclass
class _Opening:
    engine: Engine
    n_asked: int = 0
    error: str = ""
    """The first."""
    is_clear: bool = False
    """Something else than that refusal has come."""

    def until_in_doubt(self, waiting: Iterator[Job]) -> Iterator[Job]:
        for job in waiting:
            self.n_asked += 1
            yield job
            if self.error and not self.is_clear and self.n_asked >= FIRST_ROWS:
                return

    def replies(self, jobs: Iterable[Job]) -> Replies:
        with closing(self.engine.replies(jobs)) as replies:
            for job, reply in replies:
                if not self.is_clear:
                    error = reply.error or ""
                    self.error = self.error or error
                    is_alike = _shape(error) == _shape(self.error)
                    self.is_clear = not (is_alike and self.engine.advice_on(error))
                yield job, reply


def _shape(error: str) -> str:
    """Without the counts and ids in which one message differs from row to row."""
    kind, _, detail = error.partition(": ")
    return kind + re.sub(r"[\w-]*\d[\w,-]*", "0", detail)


def _size(job: Job) -> int:
    return len(jsontext.encoded(job.row.request))


def _key(job: Job) -> tuple[str, int]:
    return job.row.id, job.repeat
