"""The difference between two rates, with its interval and p-value."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from nevkit.core.verdict import Verdict
from nevkit.scoring.statistics.beta import beta_cdf
from nevkit.scoring.statistics.intervals import ALPHA, Interval, clopper_pearson

Z = 1.959963984540054


@dataclass(frozen=True)
class Difference:
    a: float
    b: float
    interval: Interval
    p_value: float
    smallest: float | None
    """The smallest difference that these rows could have shown; None if they could show none."""
    won: int | None = None
    lost: int | None = None


def paired(pairs: Iterable[tuple[Verdict, Verdict]], name: str) -> Difference | None:
    """McNemar's exact test, with the disagreements scaled down by their design effect."""
    right_a = right_b = gains = losses = 0.0
    total = won = lost = 0
    by_cluster: defaultdict[str, float] = defaultdict(float)
    for first, second in pairs:
        (a, size), (b, other) = first.counts.get(name, (0, 0)), second.counts.get(name, (0, 0))
        if size and other:
            # A run with more repeats counts with their mean.
            a, b, size = a * min(other / size, 1), b * min(size / other, 1), min(size, other)
            right_a, right_b, total = right_a + a, right_b + b, total + size
            gains, losses = gains + max(a - b, 0), losses + max(b - a, 0)
            won, lost = won + (a > b), lost + (a < b)
            by_cluster[first.cluster] += a - b
    if not total:
        return None
    # With no disagreement to measure it on, assume that a cluster's rows move together.
    effect = total / len(by_cluster)
    if gains or losses:
        effect = max(math.fsum(gap**2 for gap in by_cluster.values()) / (gains + losses), 1)
    gains, losses, n = gains / effect, losses / effect, total / effect
    return Difference(
        right_a / total,
        right_b / total,
        _paired_interval(gains, losses, n),
        _sign_test(gains, losses),
        _smallest(gains + losses, n),
        won,
        lost,
    )


def unpaired(a: float, around_a: Interval, b: float, around_b: Interval) -> Difference:
    """From the two rates' own intervals, as Newcombe does."""
    down = math.hypot(a - around_a[0], around_b[1] - b)
    up = math.hypot(around_a[1] - a, b - around_b[0])
    margin = down if a > b else up
    p_value = math.erfc(abs(a - b) / (margin / Z) / math.sqrt(2)) if a != b else 1.0
    return Difference(a, b, (a - b - down, a - b + up), p_value, margin or down)


def _sign_test(gains: float, losses: float) -> float:
    if gains == losses:
        return 1.0
    return min(2 * beta_cdf(0.5, max(gains, losses), min(gains, losses) + 1), 1.0)


def _paired_interval(gains: float, losses: float, n: float) -> Interval:
    """Bonett and Price's, widened where the exact test would disagree with it."""
    up, down = (gains + 1) / (n + 2), (losses + 1) / (n + 2)
    margin = Z * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    low, high = up - down - margin, up - down + margin
    if disagreements := gains + losses:
        shares = clopper_pearson(gains / disagreements, disagreements)
        exact = [(2 * share - 1) * disagreements / n for share in shares]
        low, high = min(low, exact[0]), max(high, exact[1])
    return max(low, -1.0), min(high, 1.0)


def _smallest(disagreements: float, n: float) -> float | None:
    """At this much disagreement, or with as little more as a significant result needs."""
    for lead in range(1, math.floor(n + 1e-9) + 1):
        losses = max(disagreements - lead, 0) / 2
        if _sign_test(losses + lead, losses) < ALPHA:
            return lead / n
    return None
