"""Telling rounded probabilities from numbers that are no distribution, such as logits."""

from collections.abc import Sequence

from nevkit.core.faults import NO_DISTRIBUTION, Fault

SCALED_FROM = "scaled_from"
"""The key under which `answers()` keeps a sum that it had to scale away."""
NO_PROBABILITIES = 0
"""Its value where the model gave none, and `serve` had to write some."""

_ROUNDING = 0.005 + 1e-9
"""What one number loses at two decimals, the fewest that a server gives."""
_ALWAYS = 0.01 + 1e-9
_FINER = 0.05


def is_distribution(weights: Sequence[float], total: float, n_given: int) -> bool:
    """Whether rounding explains their sum. `n_given` of them were given, and the rest are zero.

    Kev allows 0.005 for each option. Among a hundred options that would pass nearly any sum, so
    past 0.05 it holds only for the options that were given, and only at two decimals.
    """
    if (gap := abs(total - 1)) <= _ALWAYS:
        return True
    if not total or n_given < 2 or max(weights) > 1:
        return False
    if gap <= min(_ROUNDING * len(weights), _FINER):
        return True
    return gap <= _ROUNDING * n_given and all(abs(w - round(w, 2)) < 1e-6 for w in weights)


def off_sum(total: float, n_given: int, n_options: int) -> Fault:
    part = (
        f", and only {n_given:,} of {n_options:,} options have one" if n_given < n_options else ""
    )
    return Fault(NO_DISTRIBUTION, f"the sum is {total:.3g}{part}")
