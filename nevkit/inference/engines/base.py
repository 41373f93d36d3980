"""What the runner asks of an engine, and what it gets back."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit.core.prediction import Details
from nevkit.core.row import Row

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


@dataclass(frozen=True, slots=True)
class Reply(Details):
    """One answer, as a line of a predictions file holds it."""

    prediction: Any = None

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
