"""`calibration_error` on a classifier's probabilities and integer labels."""

import evaluate
import numpy as np
import pandas as pd
import pytest

from nev_bench import BenchError

DRAW = np.random.default_rng(0)
ROWS, LABELS = DRAW.dirichlet([0.5] * 4, 300), DRAW.integers(4, size=300)


def compute(predictions, references, **options):
    metric = evaluate.load("calibration_error")
    return metric.compute(predictions=predictions, references=references, **options)


def ece(rows, labels, n_bins):
    gaps = (rows.argmax(1) == labels) - rows.max(1)
    return np.abs(np.histogram(rows.max(1), n_bins, (0, 1), weights=gaps)[0]).sum() / len(rows)


@pytest.mark.parametrize("n_bins", [1, 10, 15])
def test_it_agrees_with_numpy(n_bins):
    found = compute(ROWS, LABELS, n_bins=n_bins, resample=True)
    assert found["ece"] == pytest.approx(ece(ROWS, LABELS, n_bins))
    assert found["ece_ci"][0] < found["ece"] < found["ece_ci"][1]
    assert found["nll"] == pytest.approx(-np.log(ROWS[range(300), LABELS]).mean())
    assert ("n_bins" in found["signature"]) == (n_bins != 10)
    assert compute(ROWS.tolist(), LABELS.tolist(), n_bins=n_bins, resample=True) == found


def test_a_single_number_is_the_probability_of_class_1():
    p, labels = ROWS[:, 0], LABELS % 2
    assert compute(p, labels)["ece"] == pytest.approx(ece(np.stack([1 - p, p], 1), labels, 10))


def test_bad_rows_are_counted_and_bad_labels_refused():
    found = compute([[0.2, 0.1, 0.7], [3.0, 1.0, 2.0], [-1.0, 2.0, 0.0], None], [2, 0, 1, 2])
    assert found["n_calibrated"] == 1
    assert found["faults"] == {"not_distributions": 1, "malformed_rows": 1, "empty_predictions": 1}
    for label in (-100, 4, 0.5):
        with pytest.raises(BenchError, match=r"references\[1\]"):
            compute(ROWS[:2], [0, label])
    with pytest.raises(BenchError, match="n_bins is 0"):
        compute(ROWS, LABELS, n_bins=0)


def test_other_metrics_pass_over_n_bins_when_combined():
    records = [{"questions": {"done": {"type": "noul", "label": n > 0}}} for n in range(2)]
    both = evaluate.combine(["calibration_error", "kind_accuracy"])
    found = both.compute([{"done": {"noul": 0.6}}, {"done": {"noul": 0.9}}], records, n_bins=1)
    assert found["ece"] == pytest.approx(0.25)


def test_an_option_of_load_holds_until_compute_names_it():
    metric = evaluate.load("calibration_error", n_bins=15)
    for n_bins, options in ((15, {}), (4, {"n_bins": 4})):
        found = metric.compute(predictions=ROWS, references=LABELS, **options)
        assert found["ece"] == pytest.approx(ece(ROWS, LABELS, n_bins))


def test_a_table_of_probabilities_is_its_rows():
    assert compute(pd.DataFrame(ROWS), LABELS) == compute(ROWS, LABELS)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_predicted_classes_are_no_probabilities(n_classes):
    found = compute(ROWS.argmax(1) % n_classes, LABELS % n_classes)
    assert found["ece"] is None
    assert "taken for classes" in found["warnings"][0]


def test_one_hot_labels_are_named():
    with pytest.raises(BenchError, match="not a one-hot row"):
        compute(ROWS, np.eye(4)[LABELS])
