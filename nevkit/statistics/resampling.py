"""Intervals for ECE and AURC, which are not rates: whole clusters are resampled."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nevkit.errors import BenchError
from nevkit.statistics.intervals import ALPHA, Interval
from nevkit.verdicts import Verdict

if TYPE_CHECKING:
    from nevkit.scoring.result import Result

DRAWS = 1000
SEED = 0


def add_resampled(result: "Result") -> None:
    names = [name for name in ("ece", "aurc") if name in result.figures]
    if not names:
        raise BenchError("resample=True gives intervals for ECE and AURC; this score has neither.")
    intervals = resampled(result.leading_verdicts())
    for name in names:
        result[f"{name}_ci"] = result.figures[f"{name}_ci"] = intervals.get(name)


def resampled(verdicts: Sequence[Verdict]) -> dict[str, Interval]:
    """Percentile intervals. Seeded, and the same in any order of rows."""
    import numpy as np

    from nevkit.systemone.calibration import EDGES, observations

    observed = [(v.cluster, question) for v in verdicts for question in observations([v])]
    if not observed:
        return {}
    names, cluster = np.unique([name for name, _ in observed], return_inverse=True)
    confidence = np.array([question.confidence for _, question in observed])
    right = np.array([question.top_correct for _, question in observed], dtype=float)
    bins = np.searchsorted(EDGES, confidence, side="right")
    _, level = np.unique(-confidence, return_inverse=True)

    # NumPy keeps this generator's stream the same in every release.
    random = np.random.RandomState(SEED)
    draws = np.empty((DRAWS, 2))
    for draw in draws:
        drawn = random.randint(len(names), size=len(names))
        weight = np.bincount(drawn, minlength=len(names))[cluster]
        entering = np.bincount(level, weight)
        wrong = np.bincount(level, weight * (1 - right)).cumsum()
        draw[0] = np.abs(np.bincount(bins, weight * (right - confidence))).sum()
        draw[1] = (entering * wrong / np.maximum(entering.cumsum(), 1)).sum()
        draw /= weight.sum()
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2], axis=0).tolist()
    return {"ece": (low[0], high[0]), "aurc": (low[1], high[1])}
