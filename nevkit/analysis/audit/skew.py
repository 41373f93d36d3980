"""Whether a fixed guess is right more often than chance allows."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from nevkit.scoring.statistics.beta import beta_cdf
from nevkit.scoring.statistics.intervals import effective_size

FALSE_ALARMS = 0.001
"""How often one check may raise on fair data, over all the guesses that it tries."""
MIN_GAIN = 0.1
"""In a large benchmark even a harmless skew is significant."""


@dataclass(frozen=True)
class Skew:
    share: float
    chance: float
    n: int
    p_value: float

    @classmethod
    def of(cls, trials: Iterable[tuple[str, bool, float]]) -> "Skew":
        """From each trial's cluster, whether the guess was right, and its chance of that.

        The test is the exact binomial one on the effective sample size. Unequal chances only
        thin the true tail (Hoeffding, 1956), so their mean errs on the safe side.
        """
        right: Counter[str] = Counter()
        sizes: Counter[str] = Counter()
        chances = []
        for cluster, hit, chance in trials:
            right[cluster] += hit
            sizes[cluster] += 1
            chances.append(chance)
        n = len(chances)
        share, chance = right.total() / n, math.fsum(chances) / n
        if share <= chance:
            return cls(share, chance, n, 1.0)
        size = effective_size(Counter((float(right[name]), sizes[name]) for name in sizes))
        return cls(share, chance, n, beta_cdf(chance, share * size, (1 - share) * size + 1))

    @property
    def gain(self) -> float:
        return self.share - self.chance

    def stands_out(self, among: int) -> bool:
        return self.gain >= MIN_GAIN and self.p_value * among < FALSE_ALARMS
