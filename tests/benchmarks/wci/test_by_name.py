"""WCI through `load_dataset` and `evaluate.load`."""

import json

import evaluate
import pytest
from datasets import load_dataset

import wci_bench
from nevkit.benchmarks.wci.protocol import APPROACHES, PROTOCOLS
from tests.support.wci import expected, plan, shop, upstream, write_scenarios


@pytest.mark.parametrize("config", [*APPROACHES, "all"])
def test_every_config_loads_and_its_expected_answers_pass(config):
    splits = load_dataset("wci-bench", config, data_dir=wci_bench.DEMO)
    assert list(splits) == ["test", "extended", "single_shot"]
    for name, ds in splits.items():
        replies = [right if name == "single_shot" else plan(right) for right in ds["expected"]]
        result = evaluate.load("wci-bench").compute(predictions=replies, references=ds["reference"])
        assert (result["pass_rate"], result["decoy_rate"], result["data"]) == (1, 0, "demo")
        assert (result["flow_coverage"] is None) == (name == "single_shot")


def test_the_scenarios_are_for_browsing():
    ds = load_dataset("wci-bench", "scenarios", split="test", data_dir=wci_bench.DEMO)
    assert json.loads(ds[0]["request"])["raw_html"].startswith("<!DOCTYPE html>")
    with pytest.raises(wci_bench.BenchError, match="for browsing"):
        wci_bench.score([""] * len(ds), ds)


def test_own_scenarios_need_no_second_task_and_an_edit_is_seen(tmp_path):
    folder = write_scenarios(tmp_path, shop("north"))
    assert load_dataset("wci-bench", split="test", data_dir=folder)["expected"][0].endswith(
        "apples"
    )
    write_scenarios(tmp_path, shop("north", target=1))
    splits = load_dataset("wci-bench", data_dir=folder)
    assert list(splits) == ["test", "single_shot"]
    assert splits["test"]["expected"][0].endswith("pears")


def test_archived_replies_get_upstreams_verdicts(reference):
    ds = load_dataset("wci-bench", "all", split="test", data_dir=upstream(reference))
    references = dict(zip(ds["id"], ds["reference"], strict=True))
    metric, models = evaluate.load("wci-bench"), {}
    for case in expected(reference, "verdicts"):
        models.setdefault(case["model"], []).append(case)
    assert len(models) == 5
    for cases in models.values():
        for scoring in PROTOCOLS:
            result = metric.compute(
                predictions=[case["response"] for case in cases],
                references=[references[f"{c['task_id']}/{c['approach']}"] for c in cases],
                scoring=scoring,
                per_row=True,
            )
            for case, row in zip(cases, result["rows"], strict=True):
                known = {"correct": case["correct"], "decoy": case["decoy"], **case[scoring]}
                assert {key: row[key] for key in known} == known
