"""What judging one row yields. Summaries, intervals and comparisons need nothing else."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nevkit.core.faults import Fault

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
    n_above: int = 0
    """The wrong options that are more probable than the accepted class."""
    n_level: int = 0
    """Those that are as probable."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A benchmark subclasses this to add what its own summary and views need."""

    id: str
    cluster: str
    """Rows that are not independent share this: the steps of one task, say."""
    answered: bool
    problem: str | None
    """What is malformed in the answer, if anything. Such a row counts in `n_invalid`."""
    counts: Mapping[str, Count]
    """This row's share of each rate, under the rate's name in the result."""
    questions: tuple[Graded, ...]
    faults: Sequence[Fault] = field(default=(), kw_only=True)
    """What else of the prediction or the labels was not used as it was meant."""

    def line(self) -> dict[str, Any]:
        """The verdict as `per_row=True` and `to_pandas()` show it: plain JSON values."""
        return {"id": self.id, "answered": self.answered, "invalid": self.problem} | self.outcome()

    def outcome(self) -> dict[str, Any]:
        """The rest of that line. By default, the row's own value of each rate."""
        return {name: rate(*count) for name, count in self.counts.items()}

    def choices(self) -> dict[str, Any]:
        """What was chosen wherever there was a choice, so that a probe can see it change."""
        return {its.name: its.chosen for its in self.questions if its.n_options > 1}

    def rejected_answers(self) -> Container[tuple[int, str]]:
        """The repeats and questions that a stricter rule than System One's calls invalid."""
        return ()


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
