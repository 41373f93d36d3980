"""What the runner asks of an engine, and what it gets back."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from nevkit.errors import BenchError
from nevkit.rows import Row

DEFAULT_CONCURRENCY = 8
DEFAULT_TIMEOUT = 120.0


class MixedError(BenchError):
    """The model changed at an unknown moment, so the answers given may be of two."""


@dataclass(frozen=True)
class Choices:
    """What the user said about the engine. None means not given."""

    model: str | None = None
    batch_size: int | None = None
    concurrency: int | None = None
    rate_limit: float | None = None
    timeout: float | None = None
    settings: Mapping[str, Any] | None = None
    api_key: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Job:
    row: Row
    repeat: int = 0
    failed_before: bool = False
    """If it fails again, that says nothing of the server's health."""


@dataclass(frozen=True, slots=True)
class Reply:
    """The fields of a line in a predictions file."""

    prediction: Any = None
    error: str | None = None
    """A kind of fault, then optionally `: ` and its details."""
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish_reason: str | None = None
    truncated: bool | None = None
    """The server cut the request short before it answered."""
    model: str | None = None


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

    @abstractmethod
    def identify(self) -> Identity:
        """Called once, before `replies`. It may load a model or call a server."""

    @abstractmethod
    def replies(self, jobs: Iterable[Job]) -> Replies:
        """A reply to each job, as soon as there is one. Jobs are taken only as needed."""

    def settings(self, row: Row) -> Mapping[str, Any]:
        return {}

    def changed_settings(self, row: Row) -> Mapping[str, Any]:
        """Where `settings` departs from the benchmark's own."""
        return {}

    def body(self, row: Row) -> Mapping[str, Any]:
        """What the model is sent for this row."""
        return row.request


def batches(jobs: Iterable[Job], size: int) -> Iterator[list[Job]]:
    waiting = iter(jobs)
    while batch := list(islice(waiting, size)):
        yield batch
