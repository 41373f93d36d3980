"""A config makes rows. A task is a config whose rows can be scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit.core.errors import BenchError, check_keywords, quoted
from nevkit.core.info import ConfigInfo, TaskInfo
from nevkit.core.options import DataOptions, Options
from nevkit.core.prediction import Prediction, Run
from nevkit.core.row import Reference, Row
from nevkit.core.verdict import Verdict, pooled, rate
from nevkit.core.views import Mistake, Part, Table

Figures = dict[str, Any]


@dataclass(frozen=True)
class Index:
    """A split's ids in order, with a way to make only some of its rows."""

    ids: Sequence[str]
    rows_at: Callable[[Container[int]], Iterator[Row]]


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
    warnings: Sequence[str] = ()
    indexes: Mapping[str, Index] = field(default_factory=dict)
    """By split. Without one, all its rows are made to choose among them."""


class Config(ABC):
    """Rows that can be loaded and browsed."""

    benchmark: str
    config: str
    description: str
    info: ConfigInfo = ConfigInfo()

    def __str__(self) -> str:
        return f"{self.benchmark} ({self.config})"

    @abstractmethod
    def splits(self, options: DataOptions) -> tuple[str, ...]:
        """Known without reading any data. The default is `test`, else the first."""

    @abstractmethod
    def open(self, options: DataOptions) -> Source: ...

    def is_costly(self, options: DataOptions) -> bool:
        """Whether its rows take gigabytes or minutes to make, so that only naming it loads it."""
        return False

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        """The row as a person reads it, with its verdict if there is one."""
        facts = {**row.columns, **({"request": row.request, **verdict.line()} if verdict else {})}
        return [Table("", (), [(name, str(value)) for name, value in facts.items()])]

    def check_splits(self, options: DataOptions) -> None:
        if unknown := [split for split in options.splits if split not in self.splits(options)]:
            raise BenchError(
                f"{self} has no split {quoted(unknown[0])}. "
                f"Choose from: {', '.join(self.splits(options))}."
            )


class Task(Config):
    """It needs `info`, `splits`, `open` and `judge`. The other methods have defaults."""

    info: TaskInfo

    @abstractmethod
    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Prediction], options: Options
    ) -> Sequence[Verdict]:
        """One verdict per row, in order. No prediction raises, however malformed."""

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        """The figures of these verdicts, or of any subset for a breakdown.

        Shared code adds intervals, `n_rows`, `n_unanswered`, `n_invalid` and the signature.
        """
        check_keywords("counts", (n for v in verdicts for n in v.counts), self.info.rates)
        return {name: rate(*pooled(verdicts, name)) for name in self.info.rates}

    def resolve_options(self, references: Sequence[Reference], options: Options) -> Options:
        """Fill in the scoring options whose defaults depend on the rows."""
        return options

    def warnings(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        """What the reader of this score must know."""
        return ()

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        """What a report lists for this row. By default, that it fails the main metric."""
        right, total = verdict.counts.get(self.info.rates[0], (0, 0))
        perfect = total if self.info.metrics[0].higher_is_better else 0
        why = (verdict.problem or "") if verdict.answered else "no answer"
        return [] if right == perfect else [Mistake("failed", "", "", "", "", why)]


@dataclass(eq=False, repr=False)
class Scored:
    """What stands behind a score. The references, predictions and verdicts are in one order."""

    task: Task
    run: Run
    references: Sequence[Reference]
    predictions: Sequence[Prediction]
    verdicts: Sequence[Verdict]
    options: Options
    figures: Figures

    @property
    def name(self) -> str:
        return self.run.name or "predictions"

    def predictions_by_id(self) -> dict[str, Prediction]:
        return {v.id: found for v, found in zip(self.verdicts, self.predictions, strict=True)}
