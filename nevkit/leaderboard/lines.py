"""Which lines a leaderboard has, in what order, and which of them may be compared."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from nevkit.errors import BenchError
from nevkit.published import is_part, mismatches, standing_interval
from nevkit.scoring.result import Result
from nevkit.task import Benchmark, Standing, Task
from nevkit.verdicts import pooled

MIN_ANSWERED = 0.9
"""Below this share, a rate over the answered rows says more of which rows those were."""


@dataclass(frozen=True)
class Line:
    standing: Standing
    """Its `caveat` holds the reasons, and its figures their intervals."""
    reasons: Sequence[str]
    """Why it cannot be compared with the other lines."""
    result: Result | None = None
    whole: bool = True
    """Whether it covers the board's config. A run of one approach has cells, but no rank."""
    rank: int | None = None


def board_task(benchmark: Benchmark, config: str | None, results: Sequence[Result]) -> Task:
    """The config that was asked for; else the overview, if it covers the runs; else theirs."""
    if config is None and results:
        overview = benchmark.overview and benchmark.task(benchmark.overview)
        return overview if overview and overview.rule == results[0].task.rule else results[0].task
    task = benchmark.task(config or benchmark.overview)
    if task.wire is None:
        raise BenchError(
            f"{task.benchmark} ({task.config}) is for browsing and has no leaderboard. "
            "Choose another config."
        )
    return task


def published_for(
    task: Task, results: Sequence[Result], asked: Mapping[str, Any]
) -> list[Standing]:
    """The published rows nearest to the runs or to what was asked, all scored in one way."""
    standings = list(task.published())
    wanted = [asked["split"]] if isinstance(asked.get("split"), str) else asked.get("split")
    if wanted:
        standings = [standing for standing in standings if standing.split in wanted]
    elif standings:
        splits = {standing.split for standing in standings}
        run = splits & {result.signature.split for result in results}
        splits = run or splits & {"test", *task.run_splits[-1:]} or splits
        standings = [standing for standing in standings if standing.split in splits]

    def distance(standing: Standing) -> tuple[int, int]:
        stated = {"protocol": standing.protocol, **standing.options}
        # A protocol brings its own scoring, unless another is asked for.
        meant = {name: asked.get(name) or asked.get("protocol") for name in standing.options}
        unmet = sum(value not in (None, stated[name]) for name, value in meant.items())
        return sum(len(list(mismatches(result, standing))) for result in results), unmet

    nearest = min(standings, key=distance, default=None)
    return [
        standing
        for standing in standings
        if nearest and (standing.protocol, standing.options) == (nearest.protocol, nearest.options)
    ]


def ranking_of(task: Task, published: Sequence[Standing]) -> Sequence[str]:
    stated = [name for name in task.headline if any(name in s.figures for s in published)]
    return task.ranking or (stated or task.headline)[:1]


def lines_of(
    task: Task,
    overview: str | None,
    published: Sequence[Standing],
    entries: Mapping[str, Result],
) -> list[Line]:
    ranking = ranking_of(task, published)
    lines = [Line(_with_intervals(task, s), [s.caveat] if s.caveat else []) for s in published]
    own = {name: _standing(name, result) for name, result in entries.items()}
    # With nothing published, the first run sets the terms.
    bars = published or list(own.values())[:1]
    for name, result in entries.items():
        bar = next((bar for bar in bars if bar.split == result.signature.split), bars[0])
        whole = result.task.config == task.config
        reasons = list(mismatches(result, bar))
        if not whole and not (task.config == overview and task.rule == result.task.rule):
            reasons.insert(0, f"config {result.task.config}, not {task.config}")
        # The bar's row count says nothing of another config's, or of another split's.
        sized = whole and bar.split == result.signature.split and bool(published)
        if is_part(result, bar if sized else own[name]) and not _is_head(result, published):
            reasons.append("only a part of the rows")
        counted, total = (own[name].counts.get(rate, 0) for rate in (ranking[0], task.headline[0]))
        if counted < MIN_ANSWERED * total:
            reasons.append(f"answered only {counted:,} of {total:,}")
        standing = replace(own[name], caveat="; ".join(reasons) or None)
        lines.append(Line(standing, reasons, result, whole))
    return _ranked(lines, ranking)


def _is_head(result: Result, published: Sequence[Standing]) -> bool:
    """Whether it is the start of an ID list, as the published rows are, and no shorter."""
    places = {reference.get("row_place") for reference in result.references}
    counts = [n for s in published if s.split == result.signature.split for n in s.counts.values()]
    return (
        places == set(range(len(result.references)))
        and bool(counts)
        and result.signature.n_rows >= min(counts)
    )


def _with_intervals(task: Task, standing: Standing) -> Standing:
    names = [name for name in task.headline if name in standing.figures]
    intervals = {f"{name}_ci": standing_interval(standing, name) for name in names}
    return replace(standing, figures={**standing.figures, **intervals})


def _standing(name: str, result: Result) -> Standing:
    verdicts, signed = result.leading_verdicts(), result.task.signed(result.options)
    return Standing(
        id=name,
        name=name,
        split=result.signature.split,
        figures=result.figures,
        counts={rate: pooled(verdicts, rate)[1] for rate in result.task.headline},
        protocol=result.signature.protocol or None,
        options={name: result.options[name] for name in signed if name in result.options},
    )


def _ranked(lines: Sequence[Line], ranking: Sequence[str]) -> list[Line]:
    """Each split on its own, best first; then, with no rank, what cannot be compared."""
    splits = list(dict.fromkeys(line.standing.split for line in lines))

    def group(line: Line) -> tuple[bool, bool, int]:
        return bool(line.reasons), not line.whole, splits.index(line.standing.split)

    def scores(line: Line) -> list[float]:
        values = map(line.standing.figures.get, ranking)
        return [math.inf if value is None else -value for value in values]

    ranked = []
    for _, grouped in groupby(sorted(lines, key=group), group):
        its = sorted(grouped, key=scores)
        order = list(map(scores, its))
        for line in its:
            has_rank = line.whole and not line.reasons and scores(line)[0] != math.inf
            ranked.append(replace(line, rank=order.index(scores(line)) + 1) if has_rank else line)
    return ranked
