"""How often intervals cover a known truth, and how often `compare` is wrong, in simulation."""

from itertools import product

import numpy as np

from tools.fixtures.simulation import differences, intervals

DRAWS = 10_000
RATES = (0.02, 0.1, 0.25, 0.5, 0.85, 0.98)


def claimed(*design: float) -> float:
    return float(np.mean([found.p_value < 0.05 for found in differences(*design, DRAWS)]))


def main() -> None:
    print("rows  cluster  correlation  least coverage  width at 50%  most false claims")
    for n, (largest, correlation) in product((50, 550), ((1, 0), (8, 0), (8, 0.3))):
        coverage, widths = [], {}
        for truth in RATES:
            estimates, low, high = intervals(n, largest, correlation, truth, DRAWS)
            coverage.append(np.mean((low <= truth) & (truth <= high)))
            widths[truth] = np.mean(high - low) / (3.92 * estimates.std())
        false = max(claimed(n, largest, correlation, truth, truth) for truth in RATES)
        print(
            f"{n:4}  {largest:7}  {correlation:11}  {min(coverage):14.1%}  "
            f"{widths[0.5]:12.2f}  {false:17.1%}",
            flush=True,
        )
    print(f"55% against 45% on 550 rows is found in {claimed(550, 1, 0, 0.55, 0.45):.1%} of draws")


if __name__ == "__main__":
    main()
