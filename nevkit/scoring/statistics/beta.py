"""The beta distribution, and Student's t through it.

SciPy has both, but importing it takes longer than scoring a whole benchmark. The tests hold
these to SciPy's values.
"""

import math
from functools import lru_cache


def beta_cdf(x: float, a: float, b: float) -> float:
    if x <= 0 or x >= 1:
        return 0.0 if x <= 0 else 1.0
    # The continued fraction converges quickly only below the mean.
    if x > (a + 1) / (a + b + 2):
        return 1 - _kernel(x, a, b) * _fraction(1 - x, b, a) / b
    return _kernel(x, a, b) * _fraction(x, a, b) / a


@lru_cache(maxsize=4096)
def beta_quantile(q: float, a: float, b: float) -> float:
    """Newton's method, falling back to halving whenever a step leaves the bracket."""
    low, high, x = 0.0, 1.0, a / (a + b)
    for _ in range(200):
        gap = beta_cdf(x, a, b) - q
        low, high = (low, x) if gap > 0 else (x, high)
        density = _kernel(x, a, b) / (x * (1 - x))
        step = gap / density if density else math.inf
        if abs(step) <= 1e-11 * x:
            return x - step
        x = x - step if low < x - step < high else (low + high) / 2
        if not low < x < high:
            break
    return x


def t_quantile(q: float, df: float) -> float:
    """For q above one half."""
    x = beta_quantile(2 * q - 1, 0.5, df / 2)
    return math.sqrt(df * x / (1 - x))


def _kernel(x: float, a: float, b: float) -> float:
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)


def _fraction(x: float, a: float, b: float) -> float:
    """The continued fraction of the incomplete beta function, by Lentz's method."""
    tiny = 1e-300
    value, c, d = 1.0, 1.0, 0.0
    for step in range(1, 100_000):
        m = step // 2
        top = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = top * x / ((a + step - 1) * (a + step))
        d = 1 / (1 + term * d or tiny)
        c = 1 + term / c or tiny
        value *= c * d
        if abs(c * d - 1) < 1e-14:
            break
    return 1 / value
