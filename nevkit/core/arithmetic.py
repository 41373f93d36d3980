"""Sums and rounding that give the same last bit on every Python, and as in JavaScript."""

import math
from collections.abc import Iterable


def round_half_up(value: float) -> int:
    """`Math.round`. Flooring value + 0.5 would be wrong for 0.49999999999999994."""
    whole = math.floor(value)
    return whole + 1 if value - whole >= 0.5 else whole


def add_up(values: Iterable[float]) -> float:
    """Left to right: from Python 3.12 `sum` compensates, which changes the last bit."""
    total = 0.0
    for value in values:
        total += value
    return total
