"""Simulated verdicts with a known truth."""

from collections import Counter
from functools import cache

import numpy as np

from nevkit.statistics.differences import paired
from nevkit.statistics.intervals import rate_interval
from nevkit.verdicts import Verdict


def cluster_sizes(random, n, largest):
    sizes = random.randint(1, largest + 1, size=n)
    sizes = sizes[: np.searchsorted(sizes.cumsum(), n) + 1]
    sizes[-1] -= sizes.sum() - n
    return sizes


def cluster_rates(random, m, truth, correlation):
    """Rates drawn from the beta distribution that gives rows this correlation."""
    if not correlation:
        return np.full(m, truth)
    scale = 1 / correlation - 1
    return random.beta(truth * scale, (1 - truth) * scale, size=m)


def verdicts(random, sizes, rates):
    right = random.random_sample(sizes.sum()) < np.repeat(rates, sizes)
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    return list(map(_verdict, clusters.tolist(), right.tolist()))


@cache
def _verdict(cluster, right):
    return Verdict("", str(cluster), True, None, {"x": (int(right), 1)}, ())


def intervals(n, largest, correlation, truth, draws):
    """The estimates, and their intervals' low and high ends."""
    random, found = np.random.RandomState(0), []
    for _ in range(draws):
        sizes = cluster_sizes(random, n, largest)
        right = random.binomial(sizes, cluster_rates(random, len(sizes), truth, correlation))
        clusters = Counter(zip(right.tolist(), sizes.tolist(), strict=True))
        found.append((right.sum() / n, *rate_interval(clusters)))
    return np.array(found).T


def differences(n, largest, correlation, a, b, draws):
    """Comparisons of two models whose true rates are `a` and `b`."""
    random = np.random.RandomState(0)
    for _ in range(draws):
        sizes = cluster_sizes(random, n, largest)
        runs = [
            verdicts(random, sizes, cluster_rates(random, len(sizes), truth, correlation))
            for truth in (a, b)
        ]
        yield paired(zip(*runs, strict=True), "x")
