"""How shared code sees a benchmark. A room implements these classes and nothing else is asked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from nevkit.errors import BenchError, quoted
from nevkit.rows import Reference, Request, Row
from nevkit.runs import Run
from nevkit.verdicts import Verdict
from nevkit.views import Mistake, Part, Table

if TYPE_CHECKING:
    from nevkit.scoring.result import Result

Options = Mapping[str, Any]
"""Scoring options: the keys of `Task.options`."""
Figures = dict[str, Any]


@dataclass(frozen=True)
class Where:
    """The dataset keywords. A task reads only those that it lists in `Task.keywords`."""

    data_dir: str | None = None
    records: str | Sequence[Mapping[str, Any]] | None = None
    mind2web: str | None = None
    mind2web_splits: tuple[str, ...] | None = None
    protocol: str | None = None
    revision: str | None = None
    token: str | bool | None = field(default=None, repr=False)
    demo: bool = False
    """Set by `nevkit.catalog.where` when `data_dir` is the benchmark's demo folder."""
    unlabelled: bool = False
    """Set by commands that can use records without labels."""


@dataclass(frozen=True)
class Source:
    """Opened data. Opening checks what is cheap to check; rows are made on demand."""

    fingerprint: str
    """Changes whenever the rows would. It keys caches, so it may be local to this machine."""
    columns: Mapping[str, type]
    """The short columns, in order, each `str`, `int`, `float` or `bool`."""
    rows: Callable[[str], Iterator[Row]]
    """The rows of a split."""
    empty: tuple[str, ...] = ()
    """Splits that this data has no rows for. `datasets` cannot hold such a split."""


@dataclass(frozen=True)
class Baseline:
    """An engine that needs no model. It sees requests, never labels."""

    answer: Callable[..., Any]
    briefing: Callable[[Reference], Any] | None = None
    """Picks from the reference what else the engine may know: its second argument."""

    def __call__(self, row: Row) -> Any:
        if self.briefing is None:
            return self.answer(row.request)
        return self.answer(row.request, self.briefing(row.reference))


@dataclass(frozen=True)
class Standing:
    """A line of a leaderboard: a published row, or a user's run."""

    id: str
    """What follows `published:`, such as `nev-0.8b`."""
    name: str
    split: str
    figures: Mapping[str, Any]
    """Shaped like the task's result, with as many of its keys as are known."""
    counts: Mapping[str, int]
    """The denominator of each rate in `figures`, where it is known."""
    protocol: str | None = None
    options: Options = field(default_factory=dict)
    credit: str | None = None
    """Who published it. None for a user's run."""
    caveat: str | None = None
    """Why it cannot be compared with the published rows."""


@dataclass(frozen=True)
class Finding:
    """The outcome of one audit check."""

    check: str
    raised: bool
    """Whether it found a fault, and not just a figure."""
    summary: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    ids: Sequence[str] = ()


class Task(ABC):
    """One config of a benchmark: `rows`, `judge`, `summarise`, and optional tables."""

    benchmark: str
    config: str
    description: str = ""
    rule: ClassVar[str]
    """The scoring rule and its version, as in the signature."""
    headline: ClassVar[tuple[str, ...]]
    """The rates that get an interval; keys of `Verdict.counts`. The first is compared."""
    shown: ClassVar[tuple[str, ...]] = ()
    """Further figures for the printed table."""
    brief: ClassVar[tuple[str, ...]] = ()
    """The few figures of a compact table, if not the first of `headline` alone."""
    breakdowns: ClassVar[tuple[str, ...]] = ()
    """Short columns that every result is broken down by, as `by_<column>`."""
    options: ClassVar[Options] = {}
    """The scoring options, with their defaults."""
    keywords: ClassVar[tuple[str, ...]] = ("data_dir",)
    """The fields of `Where` that mean something here."""
    protocols: ClassVar[tuple[str, ...]] = ()
    """The first is the default."""
    wire: ClassVar[Literal["systemone", "chat"] | None] = "systemone"
    """What kind of model answers the requests. None for a config that is only browsed."""
    max_repeats: ClassVar[int] = 1
    run_splits: ClassVar[tuple[str, ...]] = ()
    """Splits that make one entry. They are run together; the last gives the headline."""
    tuning_split: ClassVar[str | None] = None
    """Where a temperature is fitted."""
    address_variables: ClassVar[tuple[str, ...]] = ("JEV_URL",)
    """Where upstream's scripts look for a server's address, in order."""
    ranking: ClassVar[tuple[str, ...]] = ()
    """The rates that order a leaderboard, if not the first published one."""
    listed: ClassVar[bool] = False
    """Whether rows follow an ID list, so that a sample is their first N."""

    @abstractmethod
    def splits(self, where: Where) -> tuple[str, ...]:
        """Known without reading any data. The default is `test`, else the first."""

    @abstractmethod
    def open(self, where: Where) -> Source: ...

    def rows(self, where: Where, split: str) -> Iterator[Row]:
        self.check_split(where, split)
        return self.open(where).rows(split)

    @abstractmethod
    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Any], options: Options
    ) -> Sequence[Verdict]:
        """One verdict per row, in order. No prediction raises, however malformed.

        A prediction is None (unanswered), text as the user gave it (never parsed for you),
        or a JSON-like value that may hold NumPy values and Arrow's padding nulls.
        """

    @abstractmethod
    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        """The figures of these verdicts, or of any subset for a breakdown.

        Shared code adds intervals, `n_rows`, `n_unanswered`, `n_invalid` and the signature.
        """

    def check_split(self, where: Where, split: str) -> None:
        if split not in self.splits(where):
            raise BenchError(
                f"{self.benchmark} ({self.config}) has no split {quoted(split)}. "
                f"Choose from: {', '.join(self.splits(where))}."
            )

    def brief_figures(self) -> tuple[str, ...]:
        return self.brief or self.headline[:1]

    def brief_rates(self) -> list[str]:
        """The lead rate, and those that stand wherever it does."""
        return [name for name in self.brief_figures() if name in self.headline]

    # The rest is optional.

    def settle(self, references: Sequence[Reference], options: Options) -> Options:
        """Check the options, and fill in the defaults that depend on the rows."""
        return options

    def signed(self, options: Options) -> Mapping[str, object]:
        """The settled options as the signature states them."""
        return {name: value for name, value in options.items() if value is not None}

    def implied_options(self, meta: Mapping[str, Any]) -> Options:
        """Scoring options that follow from the meta line of a predictions file."""
        return {}

    def implying_meta(self, options: Options) -> Mapping[str, Any]:
        """The keys of a meta line from which `implied_options` gets these options back."""
        return {}

    def with_usage(self, prediction: Any, lines: Sequence[Mapping[str, Any]]) -> Any:
        """The prediction as `judge` gets it, for a task whose figures rest on a run's lines."""
        return prediction

    def rejected_answers(
        self, references: Sequence[Reference], predictions: Sequence[Any]
    ) -> Sequence[Container[tuple[int, str]]]:
        """For each row, the repeats and questions that a stricter rule than ours calls invalid."""
        return [()] * len(references)

    def cautions(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        """What the reader of this score must be warned of."""
        return ()

    def baselines(self) -> Mapping[str, Baseline]:
        return {}

    def chat_settings(self, row: Row) -> Mapping[str, Any]:
        """The benchmark's own inference settings, as fields of a chat completion's body."""
        return {}

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        """The row as a person reads it, with its verdict if there is one."""
        return ()

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        return ()

    def published(self) -> Sequence[Standing]:
        return ()

    def board(self, standings: Sequence[Standing]) -> Table | None:
        """The benchmark's own leaderboard layout, where a line per run is not it."""
        return None

    def comparable_request(self, request: Request) -> object:
        """The part of a request by which two rows are duplicates."""
        return request


class Benchmark:
    """A room's entry point: `nevkit.<room>.benchmark.BENCHMARK`."""

    name: str
    tasks: Mapping[str, Task]
    """By config. The first is the default."""
    hub_configs: tuple[str, ...]
    """The configs that may be published."""
    overview: str | None = None
    """The config that an audit or a leaderboard covers by default, if not the first."""

    def task(self, config: str | None = None) -> Task:
        name = next(iter(self.tasks)) if config is None else config.replace("_", "-")
        if name not in self.tasks:
            raise BenchError(
                f"{self.name} has no config {quoted(config)}. Choose from: {', '.join(self.tasks)}."
            )
        return self.tasks[name]

    def audit(self, task: Task, where: Where) -> Iterable[Finding]:
        """The checks that only this benchmark has."""
        return ()

    def is_upstream_file(self, head: Sequence[str]) -> bool:
        """Whether a file that starts with these non-blank lines is in upstream's own format."""
        return False

    def read_upstream(self, path: Path, rows: Callable[[str, str], Sequence[Row]]) -> list[Run]:
        """A run per model in the file. `rows(config, split)` gives the data, loaded once."""
        raise NotImplementedError

    def write_upstream(self, results: Sequence["Result"]) -> object:
        """Upstream's own score object, for the results of one file."""
        raise BenchError(f"{self.name} has no upstream score format. Use --format json.")

    def submit(self, result: "Result", out: Path, facts: Mapping[str, Any]) -> Sequence[Part]:
        """Write upstream's submission and leaderboard entry, and say what they come to."""
        raise BenchError(f"{self.name} has no leaderboard to submit to.")
