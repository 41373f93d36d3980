"""A run as the page shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

from nevkit.analysis.report.markup import Markup, tag
from nevkit.core.info import Metric
from nevkit.scoring.result import Result

_COLOURS = 8


@dataclass(frozen=True)
class Entry:
    name: str
    result: Result
    position: int
    withheld: bool
    """Its rows are private, and their text was not asked for."""

    @property
    def colour(self) -> str:
        """The class that colours whatever belongs to this run."""
        return f"run{self.position % _COLOURS}"

    @property
    def label(self) -> Markup:
        return tag(f"span.name.{self.colour}", self.name)


def metrics_of(entries: Sequence[Entry]) -> dict[str, Metric]:
    return {metric.name: metric for entry in entries for metric in entry.result.task.info.metrics}
