"""A probe: one change to a benchmark's rows, and what a model that reads them properly does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Any

from nevkit.core.draws import Draws
from nevkit.core.row import Row

Choices = Mapping[str, Any]
"""What a prediction chose, by question."""


class Expected(Enum):
    SAME_ANSWERS = auto()
    SAME_SCORE = auto()
    LOWER_SCORE = auto()
    ANYTHING = auto()
    """The probe shows what a model uses, and neither outcome is a fault."""


@dataclass(frozen=True)
class Changed:
    row: Row
    """Its reference judges answers to its request."""
    restore: Callable[[Choices], Choices] = lambda choices: choices
    """Gives choices the names that they have in the unchanged row."""


@dataclass(frozen=True)
class Probe:
    name: str
    change: Callable[[Row, Draws], Changed | None]
    """None for a row that it does not apply to. It must not alter the row that it is given."""
    _: KW_ONLY
    opening: str
    """How its sentence begins: "Without the history"."""
    expected: Expected = Expected.ANYTHING
    fault: str = ""
    """What it means if the model does otherwise: "it does not read the instruction"."""
    metric: str | None = None
    """The rate that it is about, if not the task's first."""
    is_random: bool = False
    """It is asked once for each seed."""
    is_subset: bool = False
    """It changes nothing, but picks rows, which are compared with all."""
    by: str | None = None
    by_metrics: Sequence[str] = ()
    """Rates to give for each value of the column `by`, as upstream publishes them."""


def shuffled(change: Callable[[Row, Draws], Changed | None], metric: str | None = None) -> Probe:
    """The probes that every benchmark has are worded once, here."""
    return Probe(
        "shuffled",
        change,
        opening="With the options in another order",
        expected=Expected.SAME_ANSWERS,
        fault="the model goes by an option's position or number",
        metric=metric,
        is_random=True,
    )


def no_instruction(
    change: Callable[[Row, Draws], Changed | None], metric: str | None = None
) -> Probe:
    return Probe(
        "no_instruction",
        change,
        opening="Without the instruction",
        expected=Expected.LOWER_SCORE,
        fault="the score does not come from reading it",
        metric=metric,
    )
