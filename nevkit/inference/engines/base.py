"""What the runner asks of an engine, and what it gets back."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from nevkit.core.prediction import Details
from nevkit.core.row import Request, Row

DEFAULT_CONCURRENCY = 8
DEFAULT_TIMEOUT = 120.0


@dataclass(frozen=True)
class EngineOptions:
    """What the user said about the engine. None means not given."""

    model: str | None = None
    batch_size: int | None = None
    concurrency: int | None = None
    rate_limit: float | None = None
    timeout: float | None = None
    settings: Mapping[str, Any] | None = None
    api_key: str | None = field(default=None, repr=False)

    @property
    def at_once(self) -> int:
        return self.concurrency or DEFAULT_CONCURRENCY


@dataclass(frozen=True, slots=True)
class Job:
    row: Row
    repeat: int = 0
    failed_before: bool = False
    """If it fails again, that says nothing of the server's health."""

    @classmethod
    def of_request(cls, request: Request) -> "Job":
        return cls(Row(request, {"id": "the request", "private": False}), failed_before=True)


@dataclass(frozen=True, slots=True)
class Reply(Details):
    """One answer, as a line of a predictions file holds it."""

    prediction: Any = None
    router: str | None = None
    """What chose `model` for this request, where the next may get another."""

    @classmethod
    def unsaveable(cls, cause: object) -> "Reply":
        return cls(error=f"failed (the reply cannot be saved): {cause}")


@dataclass(frozen=True)
class Identity:
    """What tells one model's answers from another's."""

    engine: str
    """A baseline's name, or the kind of engine."""
    model: str | None = None
    """What tables call it, unless its replies know better."""
    asked_for: str | None = None
    """The name that the user or the request gave."""
    checkpoint: Mapping[str, Any] = field(default_factory=dict)
    """Facts that differ only if the model does."""
    origin: str | None = None
    """Where it ran: an address, a function. The same model may turn up elsewhere."""
    doubt: str | None = None
    """Why all of this being equal would not prove that the model is."""
    code: str | None = None
    """A digest of a function's code."""


Replies = Generator[tuple[Job, Reply], None, None]


class Engine(ABC):
    remote: str | None = None
    """The host, if requests leave this machine."""
    warnings: Sequence[str] = ()
    """What the user should know of how it was set up. A run passes them on."""
    adapted: Mapping[str, Any] = {}
    """What a server has forced on the requests so far. It is replaced, never changed."""
    reads_reference = False
    """Whether it may answer the same request otherwise when the row's reference changes."""

    def check(self, jobs: Iterable[Job]) -> None:  # noqa: B027 (most have nothing to check)
        """Raise if these cannot be done on this machine. Called before `identify`."""

    @abstractmethod
    def identify(self) -> Identity:
        """Called once, before `replies`. It may load a model or call a server."""

    @abstractmethod
    def replies(self, jobs: Iterable[Job]) -> Replies:
        """A reply to each job, as soon as there is one. Jobs are taken only as needed."""

    def answer(self, request: Request) -> Reply | Awaitable[Reply]:
        """The reply to a request that is of no benchmark. The engine may change the request."""
        return self.ask(Job.of_request(request))

    def ask(self, job: Job) -> Reply | Awaitable[Reply]:
        """As `replies`, inside `asking`, for a run whose next job depends on this reply."""
        ((_, reply),) = self.replies([job])
        return reply

    def asking(self) -> AbstractContextManager[None]:
        """Around all the requests of a run."""
        return nullcontext()

    def resume(self, adapted: Mapping[str, Any]) -> None:
        """Go on as the run that saved answers under this `adapted`."""
        self.adapted = adapted

    def advice_on(self, error: str) -> str | None:
        """What to do if every request gets this error. None if it is about one row only."""
        return None

    def warn_once(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings = [*self.warnings, warning]

    def settings(self, row: Row) -> Mapping[str, Any]:
        return {}

    def changed_settings(self, row: Row) -> Mapping[str, Any]:
        """Where `settings` departs from the benchmark's own."""
        return {}

    def body(self, row: Row) -> Mapping[str, Any]:
        """What the model is sent for this row."""
        return row.request

    def forecast(self, rows: Iterable[Row]) -> Iterator[tuple[Row, int]]:
        """For a dry run: each row as it would be asked, and how many requests it stands for."""
        return ((row, 1) for row in rows)
