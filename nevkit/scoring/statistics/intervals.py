"""95% intervals for rates: Clopper–Pearson on the effective sample size (Korn and Graubard)."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from nevkit.core.verdict import Count, Verdict
from nevkit.scoring.statistics.beta import beta_quantile, t_quantile

ALPHA = 0.05

Interval = tuple[float, float]
Clusters = Mapping[Count, int]
"""How many clusters have each count. Few counts are distinct, so this is small."""


def clusters_of(verdicts: Sequence[Verdict], names: Iterable[str]) -> dict[str, Clusters]:
    """For each rate, its counts summed within clusters."""
    sums: dict[str, Mapping[str, Count]] = {}
    for verdict in verdicts:
        earlier = sums.get(verdict.cluster)
        sums[verdict.cluster] = _added(earlier, verdict.counts) if earlier else verdict.counts
    found: dict[str, Counter[Count]] = {name: Counter() for name in names}
    for counts, n in Counter([tuple(its.items()) for its in sums.values()]).items():
        for name, count in counts:
            if name in found and count[1]:
                found[name][count] += n
    return dict(found)


def _added(first: Mapping[str, Count], second: Mapping[str, Count]) -> dict[str, Count]:
    both = dict(first)
    for name, (right, total) in second.items():
        before = both.get(name, (0, 0))
        both[name] = (before[0] + right, before[1] + total)
    return both


def rate_interval(clusters: Clusters) -> Interval | None:
    if not clusters:
        return None
    share, _ = _share(clusters)
    return clopper_pearson(share, effective_size(clusters))


def clopper_pearson(share: float, n: float) -> Interval:
    right, wrong = share * n, (1 - share) * n
    low = beta_quantile(ALPHA / 2, right, wrong + 1) if right > 0 else 0.0
    high = 1 - beta_quantile(ALPHA / 2, wrong, right + 1) if wrong > 0 else 1.0
    return low, high


def effective_size(clusters: Clusters) -> float:
    """The number of independent rows that would say as much as these clusters do."""
    share, total = _share(clusters)
    m = sum(clusters.values())
    if m == total:
        return total
    # The worst case, in which a cluster's rows always agree.
    least = total**2 / sum(n * size**2 for (_, size), n in clusters.items())
    if m == 1 or not 0 < share < 1:
        return least
    spread = math.fsum(n * (right - share * size) ** 2 for (right, size), n in clusters.items())
    variance = m / (m - 1) * spread / total**2
    size = min(share * (1 - share) / variance, total) if variance else total
    # The variance of few clusters is itself uncertain.
    size *= (t_quantile(1 - ALPHA / 2, total - 1) / t_quantile(1 - ALPHA / 2, m - 1)) ** 2
    return max(size, least)


def _share(clusters: Clusters) -> tuple[float, int]:
    total = sum(n * size for (_, size), n in clusters.items())
    return math.fsum(n * right for (right, _), n in clusters.items()) / total, total
