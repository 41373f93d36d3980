"""What judging one row yields. Summaries, intervals and comparisons need nothing else."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

Count = tuple[float, int]
"""How much was right, out of how many."""


class Graded(NamedTuple):
    """One labelled System One question and its answer."""

    name: str
    kind: str
    status: str
    """`valid`, `missing` or `invalid`."""
    chosen: str | int | bool | None
    accept: list[Any]
    correct: bool
    n_options: int
    confidence: float | None = None
    """The largest probability, accepted options merged. None without probabilities."""
    top_correct: bool = False
    """Whether the most probable class is the accepted one."""
    p_label: float = 0.0
    brier: float = 0.0


@dataclass(frozen=True, slots=True)
class Verdict:
    """A room subclasses this to add what its own summary and views need."""

    id: str
    cluster: str
    """Rows that are not independent share this: a Mind2Web task, a WCI scenario."""
    answered: bool
    problem: str | None
    """What is malformed in the answer, if anything. Such a row counts in `n_invalid`."""
    counts: Mapping[str, Count]
    """This row's share of each rate, under the rate's name in the result."""
    questions: tuple[Graded, ...]

    def line(self) -> dict[str, Any]:
        """The verdict as `per_row=True` and `to_pandas()` show it: plain JSON values."""
        return {"id": self.id, "answered": self.answered, "invalid": self.problem}


def pooled(verdicts: Iterable[Verdict], name: str) -> Count:
    right, total = 0.0, 0
    for verdict in verdicts:
        count = verdict.counts.get(name)
        if count is not None:
            right += count[0]
            total += count[1]
    return right, total


def rate(right: float, total: int) -> float | None:
    """A rate over nothing is None, never 0."""
    return right / total if total else None
