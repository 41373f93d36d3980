"""WCI's goals as System One questions."""

import json

import evaluate
import pytest
from datasets import load_dataset

import wci_bench


def right_answers(ds):
    targets = (target[1:].partition("]")[0] for target in ds["target"])
    return [{"operation": "CLICK", "click_target": target} for target in targets]


@pytest.fixture(scope="module")
def real(reference):
    return wci_bench.load("systemone", "test", data_dir=reference / "wci" / "upstream")


@pytest.mark.parametrize("metric", ["wci-bench", "nev-bench", "steps_fully_right"])
def test_the_demo_is_scored_by_the_system_one_metrics(metric):
    ds = load_dataset("wci-bench", "systemone", split="test", data_dir=wci_bench.DEMO)
    answers = [None, *right_answers(ds)[1:]]
    result = evaluate.load(metric).compute(predictions=answers, references=ds["reference"])
    assert result["steps_fully_right"] == (len(ds) - 1) / len(ds)


def test_46_pages_give_a_click(real):
    assert len(real) == 46
    assert set(real["operation"]) == {"CLICK"}
    assert (real[0]["id"], real[0]["target"]) == (
        "flight-booking.systemone",
        '[29] button "Economy $329 round trip"',
    )
    for request in real["request"]:
        assert len(json.loads(request)["state"]["elements"]) <= 120
        assert '"label":' not in request


def test_a_score_counts_the_pages_left_out(real):
    with pytest.warns(wci_bench.BenchWarning, match=r"4 pages: banking \(disabled\)"):
        result = wci_bench.score(right_answers(real), real)
    assert result["steps_fully_right"] == 1
