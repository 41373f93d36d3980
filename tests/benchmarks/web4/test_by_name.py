"""web4 through `load_dataset` and `evaluate.load`."""

import json

import evaluate
import pytest
from datasets import concatenate_datasets, load_dataset

import web4_bench
from nevkit.systemone.baselines import answer_randomly
from tests.support.web4 import CASES, json_lines

RATES = {
    "decision_accuracy": "decisionAccuracy",
    "raw_accuracy": "rawAccuracy",
    "invariant_pass_rate": "invariantPassRate",
}


@pytest.fixture(scope="module")
def real(reference):
    return load_dataset("web4-bench", data_dir=str(reference / "web4/data/v1"))


@pytest.fixture(scope="module")
def metric():
    return evaluate.load("web4-bench")


def case(reference, name, ds):
    meta, *lines = json_lines(reference / f"web4/cases/{name}.submission.jsonl.gz")
    answers = {(line["item"], line["repeat"]): line["answers"] for line in lines}
    repeats = range(meta["meta"]["repeats"])
    predictions = [[answers[id, repeat] for repeat in repeats] for id in ds["id"]]
    expected = json.loads((reference / f"web4/cases/{name}.score.json").read_bytes())
    return meta["meta"], predictions, expected


def same(figures, expected):
    return all(figures[ours] == expected[theirs] for ours, theirs in RATES.items())


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_its_headline_figures(reference, real, metric, name):
    ds = concatenate_datasets(list(real.values()))
    meta, predictions, expected = case(reference, name, ds)
    result = metric.compute(predictions=predictions, references=ds["reference"], meta=meta)
    assert same(result, expected["splits"]["test"])
    assert same(result["by_split"]["dev"], expected["splits"]["dev"])
    assert all(same(result["by_site"][site], its) for site, its in expected["sites"].items())
    for count, total in expected["answers"].items():
        assert sum(split[f"answers_{count}"] for split in result["by_split"].values()) == total


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize("split", ["dev", "test"])
def test_malformed_answers_score_alike_as_dicts_and_as_text(reference, real, metric, split, form):
    meta, predictions, expected = case(reference, "invalid-missing", real[split])
    predictions = [form(first) for (first,) in predictions]
    result = metric.compute(predictions=predictions, references=real[split]["reference"], meta=meta)
    assert same(result, expected["splits"][split])
    assert result["uncalibrated"] == expected["splits"][split]["uncalibrated"]


def test_the_general_metrics_agree_on_well_formed_answers(metric):
    ds = load_dataset("web4-bench", split="dev", data_dir=web4_bench.DEMO)
    predictions = [answer_randomly(json.loads(request)) for request in ds["request"]]
    inputs = {"predictions": predictions, "references": ds["reference"]}
    own, general = metric.compute(**inputs), evaluate.load("calibration_error").compute(**inputs)
    assert (own["ece"], own["nll"], own["data"]) == (general["ece"], general["nll"], "demo")
