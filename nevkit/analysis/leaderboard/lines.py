"""Which lines a leaderboard has, in what order, and which of them may be compared."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from nevkit.analysis.published import is_part, mismatches, published_interval, published_rows
from nevkit.core.benchmark import Benchmark, LeaderboardRow
from nevkit.core.row import COMPARABLE_DATA
from nevkit.core.task import Task
from nevkit.core.verdict import pooled
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scoring

MIN_ANSWERED = 0.9
"""Below this share, a rate over the answered rows says more of which rows those were."""
_OWN_DATA = frozenset({"custom"})


@dataclass(frozen=True)
class Blind:
    """What stands behind the line of a blind baseline."""

    tried: Sequence[str]
    """The baselines of which it is the best."""
    config: str
    data: str
    signature: str
    run: str | None = None
    """The run whose rows it answered. None for figures that ship with the package."""


@dataclass(frozen=True)
class Line:
    row: LeaderboardRow
    """Its `caveat` holds the reasons, and its figures their intervals."""
    reasons: Sequence[str]
    """Why it cannot be compared with the other lines."""
    result: Result | None = None
    whole: bool = True
    """Whether it covers the board's config. A run of one approach has cells, but no rank."""
    rank: int | None = None
    blind: Blind | None = None

    @property
    def is_published(self) -> bool:
        return self.result is None and self.blind is None


def board_task(benchmark: Benchmark, config: str | None, results: Sequence[Result]) -> Task:
    """The config that was asked for; else the overview, if it covers the runs; else theirs."""
    if config is None and results:
        overview = benchmark.overview and benchmark.task(benchmark.overview)
        own = results[0].task
        return overview if overview and overview.info.rule == own.info.rule else own
    return benchmark.task(config or benchmark.overview)


def published_for(task: Task, results: Sequence[Result], asked: Scoring) -> list[LeaderboardRow]:
    """The published rows nearest to the runs or to what was asked, all scored in one way."""
    own = (option.name for option in task.info.data_options if option.is_own_data)
    if _are_own(task, results) if results else asked.selection.given.keys() & own:
        return []
    rows = list(published_rows(task))
    if asked.selection.split:
        rows = [row for row in rows if row.split in asked.selection.split]
    elif rows:
        splits = {row.split for row in rows}
        run = splits & {result.signature.split for result in results}
        splits = run or splits & {"test", *task.info.entry_splits[-1:]} or splits
        rows = [row for row in rows if row.split in splits]

    def distance(row: LeaderboardRow) -> tuple[int, int]:
        # A protocol brings the scoring of its name, unless another is asked for.
        implied = [asked.selection.given.get(name) for name in task.info.recorded]
        unmet = sum(
            value not in ([asked.options[name]] if name in asked.options else implied)
            for name, value in row.options.items()
        )
        return sum(len(list(mismatches(result, row))) for result in results), unmet

    nearest = min(rows, key=distance, default=None)
    terms = nearest and (nearest.protocol, nearest.options)
    return [row for row in rows if (row.protocol, row.options) == terms]


def _are_own(task: Task, results: Collection[Result]) -> bool:
    """Whether the runs answer the user's own rows, on which nothing is published."""
    takes_own = any(option.is_own_data for option in task.info.data_options)
    return takes_own and {result.signature.data for result in results} == _OWN_DATA


def ranking_of(
    task: Task, published: Sequence[LeaderboardRow], results: Collection[Result]
) -> Sequence[str]:
    stated = [name for name in task.info.rates if any(name in s.figures for s in published)]
    if _are_own(task, results):
        # Records that are not steps lack the first rate.
        stated = [n for n in task.info.rates if any(its.get(n) is not None for its in results)]
    return task.info.ranking or (stated or task.info.rates)[:1]


class Terms:
    """What a run is held against: the published rows or, with none, the first run."""

    def __init__(
        self,
        task: Task,
        overview: str | None,
        published: Sequence[LeaderboardRow],
        entries: Mapping[str, Result],
    ) -> None:
        self.task, self.published, self.entries = task, published, entries
        self.ranking = ranking_of(task, published, entries.values())
        self._overview, self._are_own = overview, _are_own(task, entries.values())
        self._bars = published or [row_of(*entry) for entry in list(entries.items())[:1]]

    def lines(self) -> list[Line]:
        task = self.task
        lines = [
            Line(_with_intervals(task, row), [row.caveat] if row.caveat else [])
            for row in self.published
        ]
        lines += [self.line(name, result) for name, result in self.entries.items()]
        return _ranked(task, lines, self.ranking)

    def line(self, name: str, result: Result) -> Line:
        task, row, signature = self.task, row_of(name, result), result.signature
        bar = next((bar for bar in self._bars if bar.split == signature.split), self._bars[0])
        whole = result.task.config == task.config
        reasons = list(mismatches(result, bar, _OWN_DATA if self._are_own else COMPARABLE_DATA))
        if (
            self._are_own
            and not reasons
            and signature.source != self.entries[bar.id].signature.source
        ):
            reasons.append(f"other data than {bar.name}")
        is_covered = task.config == self._overview and task.info.rule == result.task.info.rule
        if not whole and not is_covered:
            reasons.insert(0, f"config {result.task.config}, not {task.config}")
        # The bar's row count says nothing of another config's, or of another split's.
        sized = whole and bar.split == signature.split and bool(self.published)
        if is_part(result, bar if sized else row) and not _is_head(result, self.published):
            reasons.append("only a part of the rows")
        counted, total = (row.counts.get(n, 0) for n in (self.ranking[0], task.info.rates[0]))
        if counted < MIN_ANSWERED * total:
            reasons.append(f"answered only {counted:,} of {total:,}")
        return Line(replace(row, caveat="; ".join(reasons) or None), reasons, result, whole)


def _is_head(result: Result, published: Sequence[LeaderboardRow]) -> bool:
    """Whether it is the start of an ID list, as the published rows are, and no shorter."""
    positions = {reference.get("row_place") for reference in result.references}
    counts = [n for s in published if s.split == result.signature.split for n in s.counts.values()]
    return (
        positions == set(range(len(result.references)))
        and bool(counts)
        and result.signature.n_rows >= min(counts)
    )


def _with_intervals(task: Task, row: LeaderboardRow) -> LeaderboardRow:
    names = [name for name in task.info.rates if name in row.figures]
    intervals = {f"{name}_ci": published_interval(row, name) for name in names}
    return replace(row, figures={**row.figures, **intervals})


def row_of(name: str, result: Result) -> LeaderboardRow:
    verdicts, signed = result.leading_verdicts(), result.task.info.signed(result.options)
    return LeaderboardRow(
        id=name,
        name=name,
        split=result.signature.split,
        figures=result.figures,
        counts={rate: pooled(verdicts, rate)[1] for rate in result.task.info.rates},
        protocol=result.signature.protocol or None,
        options={name: result.options[name] for name in signed if name in result.options},
    )


def best_first(task: Task, figures: Mapping[str, Any], rates: Sequence[str]) -> list[float]:
    """A key to sort by."""
    values = ((figures.get(name), task.info.by_name[name]) for name in rates)
    return [math.inf if v is None else -v if m.higher_is_better else v for v, m in values]


def _ranked(task: Task, lines: Sequence[Line], ranking: Sequence[str]) -> list[Line]:
    """Each split on its own, best first; then, with no rank, what cannot be compared."""
    splits = list(dict.fromkeys(line.row.split for line in lines))

    def group(line: Line) -> tuple[bool, bool, int]:
        return bool(line.reasons), not line.whole, splits.index(line.row.split)

    def scores(line: Line) -> list[float]:
        return best_first(task, line.row.figures, ranking)

    ranked = []
    for _, grouped in groupby(sorted(lines, key=group), group):
        its = sorted(grouped, key=scores)
        order = list(map(scores, its))
        for line in its:
            has_rank = line.whole and not line.reasons and scores(line)[0] != math.inf
            ranked.append(replace(line, rank=order.index(scores(line)) + 1) if has_rank else line)
    return ranked
