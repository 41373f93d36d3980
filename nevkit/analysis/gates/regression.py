"""The gate of `compare`: why the new run, A, may not take the place of B."""

from collections.abc import Iterator, Mapping
from typing import Any

from nevkit.analysis.gates.shortfalls import carried, lacking, unanswered
from nevkit.analysis.published import is_part
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.verdict import pooled
from nevkit.scoring.result import Result


def is_regression(compared: Mapping[str, Any], margin: float) -> bool:
    """A drop that is both significant and larger than `margin`, which is in points."""
    # Rounded, so that a drop of just the margin is within it.
    points: float = round(abs(compared["difference"]) * 100, 9)
    return compared["verdict"] == "worse" and points > margin


def gate_failures(
    a: Result,
    b: Result | LeaderboardRow,
    figures: Mapping[str, Mapping[str, Any]],
    figure: str,
    margin: float,
) -> list[str]:
    """A sentence for each reason. `figures` are the compared rates."""
    uncovered = _against_run(a, b, figure) if isinstance(b, Result) else _against_row(a, b, figure)
    failures = [*uncovered, *(f"A {reason}." for reason in carried(a))]
    for name in _gated_rates(a, b, figure):
        if name in figures and is_regression(figures[name], margin):
            gap = abs(figures[name]["difference"]) * 100
            beyond = f", which is more than the margin of {margin:g}" if margin else ""
            failures.append(f"A is worse than B in {name}, by {gap:.1f} points{beyond}.")
    return failures


def _gated_rates(a: Result, b: Result | LeaderboardRow, figure: str) -> list[str]:
    if not (fallback := a.task.info.fallback):
        return [figure]
    # What the fallback scored for B is no bar for a model.
    if figure in fallback.unaided and isinstance(b, Result) and any(carried(b)):
        return [fallback.own_rate]
    # A model that gets worse hands more to the fallback, which can raise the figure.
    return list(dict.fromkeys([figure, fallback.own_rate]))


def _against_run(a: Result, b: Result, figure: str) -> Iterator[str]:
    """The comparison leaves out the rows that only one run has, and a gate may not."""
    ours, theirs = ({v.id: v for v in run.leading_verdicts()} for run in (a, b))
    fix = "Finish the run, or choose the rows with --sample or --ids."
    short = [f"{who} {why}. {fix}" for who, run in (("A", a), ("B", b)) for why in lacking(run)]
    if n := len(theirs.keys() - ours.keys()):
        short.append(f"A was not asked {n:,} of B's {len(theirs):,} rows. {fix}")
    yield from short
    if not short:
        answered = [ours[id] for id, verdict in theirs.items() if verdict.answered]
        for why in unanswered(answered, len(theirs), a.task.info.by_name[figure]):
            yield f"A {why}. B answered them."


def _against_row(a: Result, row: LeaderboardRow, figure: str) -> Iterator[str]:
    verdicts = a.leading_verdicts()
    metric = a.task.info.by_name[figure]
    short = list(lacking(a)) or list(unanswered(verdicts, len(verdicts), metric))
    yield from (f"A {why}." for why in short)
    # Some published rows are of a sample themselves.
    is_smaller = "n_rows" in row.figures or pooled(verdicts, figure)[1] < row.counts.get(figure, 0)
    if is_part(a, row) and (is_smaller or figure not in row.counts):
        yield f"A covers only {len(verdicts):,} rows, fewer than B was scored on."
