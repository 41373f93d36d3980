"""What every summary gets besides its task's own figures: intervals, counts and breakdowns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core.options import Options
from nevkit.core.prediction import is_absent
from nevkit.core.row import Reference
from nevkit.core.task import Figures, Task
from nevkit.core.verdict import Verdict
from nevkit.scoring.breakdowns import Column
from nevkit.scoring.statistics.intervals import clusters_of, rate_interval


def summary(task: Task, verdicts: Sequence[Verdict], options: Options) -> Figures:
    own = task.summarise(verdicts, options)
    clusters = clusters_of(verdicts, [name for name in task.info.rates if name in own])
    figures: Figures = {}
    for name, value in own.items():
        figures[name] = value
        if name in clusters:
            figures[f"{name}_ci"] = None if value is None else rate_interval(clusters[name])
    return figures | {
        "n_rows": len(verdicts),
        "n_unanswered": sum([not verdict.answered for verdict in verdicts]),
        "n_invalid": sum([verdict.problem is not None for verdict in verdicts]),
    }


def breakdown(
    task: Task, verdicts: Sequence[Verdict], column: Column, options: Options, whole: Figures | None
) -> dict[str, Figures]:
    """A summary for each of a column's values. `whole` is that of all the verdicts, if known."""
    groups: defaultdict[str, list[Verdict]] = defaultdict(list)
    for verdict, value in zip(verdicts, column, strict=True):
        groups[value if type(value) is str else _label(value)].append(verdict)
    if len(groups) == 1 and whole is not None:
        return {name: dict(whole) for name in groups}
    return {name: summary(task, groups[name], options) for name in sorted(groups, key=_natural)}


def leading(task: Task, references: Sequence[Reference]) -> list[bool]:
    """Which rows give the top-level figures: of an entry's splits, only the last."""
    if task.info.entry_splits:
        last = [reference["split"] == task.info.entry_splits[-1] for reference in references]
        if any(last):
            return last
    return [True] * len(references)


def flattened(figures: Mapping[str, Any], breakdowns: Sequence[str] = ()) -> dict[str, float]:
    """Numbers only, for loggers. Of the breakdowns, those that were asked for."""
    numbers: dict[str, float] = {}
    for name, value in figures.items():
        if isinstance(value, int | float):
            numbers[name] = int(value) if isinstance(value, bool) else value
        elif name.endswith("_ci") and value is not None:
            numbers[f"{name}_low"], numbers[f"{name}_high"] = value
    numbers |= {f"faults/{name}": n for name, n in figures.get("faults", {}).items()}
    for column in breakdowns:
        for group, inner in figures[f"by_{column}"].items():
            numbers |= {f"by_{column}/{group}/{name}": v for name, v in flattened(inner).items()}
    return numbers


def _label(value: Any) -> str:
    return "(none)" if is_absent(value) else str(value)


def _natural(name: str) -> tuple[int, str]:
    """Whole numbers in their own order, before everything else."""
    return (len(name) if name.isdigit() else 2**30), name
