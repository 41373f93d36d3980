"""The gate of `score`: a bound that a figure must meet."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from nevkit.analysis.gates.shortfalls import carried, lacking, unanswered
from nevkit.core.errors import BenchError, quoted
from nevkit.core.info import Metric
from nevkit.core.task import Task
from nevkit.scoring.result import Result

# 57.7% is not quite 0.577 in floats, and a figure at its bound passes.
_ROUNDING = 1e-9
_COUNTS = (
    Metric("n_rows", "Rows", "Rows that were scored", kind="number"),
    Metric("n_unanswered", "Unanswered", "Rows without an answer", False, "number"),
    Metric("n_invalid", "Invalid", "Rows with a malformed answer", False, "number"),
)


def gateable(tasks: Iterable[Task]) -> dict[str, Metric]:
    declared = [metric for task in tasks for metric in task.info.metrics]
    return {metric.name: metric for metric in (*declared, *_COUNTS)}


def metric_named(name: str, metrics: Mapping[str, Metric]) -> Metric:
    if name not in metrics:
        raise BenchError(
            f"--fail-under: there is no figure {quoted(name)} for these rows. Choose from: "
            f"{', '.join(metrics)}."
        )
    return metrics[name]


@dataclass(frozen=True)
class Bound:
    """The worst value that passes: the least, or where lower is better the most."""

    metric: Metric
    value: float

    @classmethod
    def read(cls, text: str, metrics: Mapping[str, Metric]) -> Self:
        """From `NAME=VALUE`. What could be meant in two ways is refused."""

        def refuse(fix: str) -> BenchError:
            return BenchError(f"--fail-under {quoted(text)}: {fix}.")

        name, equals, written = (part.strip() for part in text.partition("="))
        if not equals:
            raise refuse(f"write NAME=VALUE, as in {next(iter(metrics))}=80%")
        metric, in_percent = metric_named(name, metrics), written.endswith("%")
        try:
            value = float(written.removesuffix("%")) / (100 if in_percent else 1)
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf:
            raise refuse("the value must be a number from 0 up, such as 0.8")
        if metric.kind == "number" and not metric.is_share:
            if in_percent:
                raise refuse(f"{name} is not a share, so leave out the %")
        elif value > 1:
            meant = f"{value:g}% or {value / 100:g}" if value <= 100 and not in_percent else "less"
            raise refuse(f"{name} goes from 0 to 1, or 100%. Write {meant}")
        elif value == 1 and not in_percent and not metric.higher_is_better:
            raise refuse(f"every run has a {name} of at most 1. Write 1% or 100%")
        return cls(metric, value)

    def admits(self, value: float) -> bool:
        lead = value - self.value if self.metric.higher_is_better else self.value - value
        return lead >= -_ROUNDING

    def beside(self, name: str, value: float) -> str:
        """The figure and the bound in words, with enough digits to tell them apart."""
        scale, unit = (1, "") if self.metric.kind == "number" else (100, "%")
        for digits in range(3, 13):
            found, bound = (
                f"{round(v * scale, digits - len(unit)):.15g}" for v in (value, self.value)
            )
            if found != bound or self.admits(value):
                break
        side = "least" if self.metric.higher_is_better else "most"
        return f"{name} is {found}{unit}, and must be at {side} {bound}{unit}"


def check_bounds(result: Result, bounds: Sequence[Bound]) -> tuple[list[str], list[str]]:
    """What fails, and which bounds are met."""
    failed = [f"the run {reason}" for reason in (*lacking(result), *carried(result))]
    met = []
    for bound in bounds:
        if misses := list(_misses(result, bound)):
            failed += misses
        else:
            met.append(bound.beside(bound.metric.name, result.figures[bound.metric.name]))
    return failed, met


def _misses(result: Result, bound: Bound) -> Iterator[str]:
    name, figures, fallback = bound.metric.name, result.figures, result.task.info.fallback
    if (value := figures.get(name)) is None:
        yield f"{name} has no value for this run, so it cannot meet its bound"
    elif not bound.admits(value):
        yield bound.beside(name, value)
    elif fallback and name in fallback.unaided and figures[fallback.share]:
        alone = figures[fallback.unaided[name]]
        if not bound.admits(alone):
            without = bound.beside(fallback.unaided[name], alone)
            yield f"{name} meets its bound only with the help of {fallback.name}: {without}"
    if bound.metric not in _COUNTS and not any(lacking(result)):
        verdicts = result.leading_verdicts()
        yield from (f"the run {why}" for why in unanswered(verdicts, len(verdicts), bound.metric))
