from collections import Counter

import numpy as np
import pytest
from scipy import stats

from nevkit.hf.api import score
from nevkit.scoring.statistics.beta import beta_cdf, beta_quantile, t_quantile
from nevkit.scoring.statistics.intervals import clusters_of, rate_interval
from tools.fixtures.simulation import intervals, verdicts
from tools.fixtures.steps import record


@pytest.mark.parametrize("a", [0.03, 0.5, 1, 2.7, 50, 1234.5, 250_000])
@pytest.mark.parametrize("b", [1, 1.4, 49, 900, 250_000])
def test_the_beta_distribution_is_scipys(a, b):
    x = stats.beta.ppf(0.025, a, b)
    assert beta_quantile(0.025, a, b) == pytest.approx(x, rel=1e-7, abs=1e-12)
    assert beta_cdf(x, a, b) == pytest.approx(0.025, rel=1e-6)


@pytest.mark.parametrize("df", [1, 2, 9, 120, 300_000])
def test_students_t_is_scipys(df):
    assert t_quantile(0.975, df) == pytest.approx(stats.t.ppf(0.975, df), rel=1e-7)


@pytest.mark.parametrize(("right", "n"), [(0, 1), (0, 50), (1, 50), (48, 50), (50, 50), (423, 550)])
def test_independent_rows_get_scipys_exact_interval(right, n):
    clusters = +Counter({(1, 1): right, (0, 1): n - right})
    assert rate_interval(clusters) == pytest.approx(stats.binomtest(right, n).proportion_ci())


@pytest.mark.slow
@pytest.mark.parametrize("truth", [0.02, 0.1, 0.5, 0.85, 0.98])
@pytest.mark.parametrize(("largest", "correlation"), [(1, 0), (8, 0), (8, 0.3)])
@pytest.mark.parametrize("n", [50, 550])
def test_intervals_cover_the_truth(n, largest, correlation, truth):
    estimates, low, high = intervals(n, largest, correlation, truth, 1000)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93
    if (n, truth) == (550, 0.5):
        assert np.mean(high - low) <= 1.25 * 3.92 * estimates.std()


def test_counts_are_summed_within_clusters():
    found = verdicts(np.random.RandomState(0), np.array([3, 2, 3]), [1, 0, 1])
    assert clusters_of(found, ["x", "y"]) == {"x": {(3, 3): 2, (0, 2): 1}, "y": {}}


def test_a_tasks_steps_move_together():
    predictions = {n: {"operation": "CLICK", "click_target": 1 + n // 10 % 2} for n in range(100)}

    def width(meta):
        records = [record(str(n), **meta(n)) for n in range(100)]
        low, high = score("nev", predictions, records=records)["steps_fully_right_ci"]
        return high - low

    assert width(lambda n: {"annotation_id": n // 10}) > 2.5 * width(lambda n: {})
