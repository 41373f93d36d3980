"""Intervals for ECE and AURC, which are not rates: whole clusters are resampled."""

from collections.abc import Sequence

from nevkit.core.errors import BenchError
from nevkit.core.task import Figures
from nevkit.core.verdict import Verdict
from nevkit.scoring.statistics.intervals import ALPHA, Interval
from nevkit.systemone.calibration import N_BINS, edges, observations

DRAWS = 1000
SEED = 0
RESAMPLED = ("ece", "aurc")


def resampled_figures(figures: Figures, verdicts: Sequence[Verdict], n_bins: int) -> Figures:
    names = [name for name in RESAMPLED if name in figures]
    if not names:
        raise BenchError("resample=True gives intervals for ECE and AURC; this score has neither.")
    intervals = resampled(verdicts, n_bins)
    return {f"{name}_ci": intervals.get(name) for name in names}


def resampled(verdicts: Sequence[Verdict], n_bins: int = N_BINS) -> dict[str, Interval]:
    """Percentile intervals. Seeded, and the same in any order of rows."""
    import numpy as np

    observed = [(v.cluster, question) for v in verdicts for question in observations([v])]
    if not observed:
        return {}
    names, cluster = np.unique([name for name, _ in observed], return_inverse=True)
    confidence = np.array([question.confidence for _, question in observed])
    right = np.array([question.top_correct for _, question in observed], dtype=float)
    bins = np.searchsorted(edges(n_bins), confidence, side="right")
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
    return dict(zip(RESAMPLED, zip(low, high, strict=True), strict=True))
