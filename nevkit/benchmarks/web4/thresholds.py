"""The confidence from which a group's answers reach the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nevkit.benchmarks.javascript import round_to

MIN_OBSERVATIONS = 30
MIN_COVERAGE = 0.1
MAX_ERROR = 0.05
MAX_FLIP_RATE = 0.05
FLIP_MARGIN = 0.05


class Observation(NamedTuple):
    """A valid answer to a labelled question."""

    confidence: float
    right: bool


@dataclass(frozen=True, slots=True)
class Fit:
    observations: int
    threshold: float | None
    """None leaves the group to the rules: it is unfitted or uncalibrated."""
    flip_rate: float | None

    @property
    def fitted(self) -> bool:
        return self.observations >= MIN_OBSERVATIONS

    @property
    def uncalibrated(self) -> bool:
        return self.fitted and self.threshold is None


def fit_threshold(observations: Sequence[Observation], flip_rate: float | None) -> Fit:
    cutoff = _lowest_cutoff(observations) if len(observations) >= MIN_OBSERVATIONS else None
    if cutoff is not None and flip_rate is not None and flip_rate > MAX_FLIP_RATE:
        cutoff = min(cutoff + FLIP_MARGIN, 1.0)
    return Fit(len(observations), None if cutoff is None else round_to(cutoff, 3), flip_rate)


def _lowest_cutoff(observations: Sequence[Observation]) -> float | None:
    n = accepted = len(observations)
    wrong = sum(not observation.right for observation in observations)
    previous = None
    for confidence, right in sorted(observations):
        if (
            confidence != previous
            and accepted / n >= MIN_COVERAGE
            and wrong / accepted <= MAX_ERROR
        ):
            return confidence
        previous, accepted, wrong = confidence, accepted - 1, wrong - (not right)
    return None
