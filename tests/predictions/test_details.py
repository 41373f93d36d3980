"""A predicted dataset keeps what it knows of its run, for as long as that is true."""

import json
import pickle

import datasets
import pytest

import wci_bench
import web4_bench
from nevkit.core.errors import BenchWarning
from tools.fixtures.model_server import ModelServer

DERIVED = {
    "shuffle": lambda run: run.shuffle(seed=1),
    "map": lambda run: run.map(lambda row: {"length": len(row["id"])}),
    "filter": lambda run: run.filter(lambda row: True),
    "sort": lambda run: run.sort("id", reverse=True),
    "format": lambda run: run.with_format("pandas"),
    "pickle": lambda run: pickle.loads(pickle.dumps(run)),
}


@pytest.fixture(scope="module")
def rules():
    return web4_bench.predict(web4_bench.load(data_dir=web4_bench.DEMO), "rules")


@pytest.mark.parametrize("how", DERIVED)
def test_a_derived_dataset_scores_as_its_run_does(rules, how):
    for run in (rules, rules["test"]):
        before, after = web4_bench.score(run), web4_bench.score(DERIVED[how](run))
        assert (after, after.name) == (before, "rules")
    assert before.options["meta"]["engine"] == "rules"


def test_the_shuffled_rules_are_not_taken_for_an_engine(reference):
    ds = web4_bench.load(split="test", data_dir=reference / "web4/data/v1")
    run = web4_bench.predict(ds, "rules")
    assert web4_bench.score(run.shuffle(seed=0))["engine_share"] == 0
    assert web4_bench.score(run["prediction"], ds)["engine_share"] == 1


def test_a_part_keeps_them_and_so_does_a_table_without_references(rules):
    test = rules["test"]
    halves = datasets.concatenate_datasets([test.shard(2, 1), test.shard(2, 0)])
    joined = web4_bench.score(test.shuffle().remove_columns("reference"), data_dir=web4_bench.DEMO)
    assert web4_bench.score(halves) == joined == web4_bench.score(test)


def test_changed_predictions_are_no_longer_the_engines(rules):
    changed = rules["test"].map(
        lambda row, n: {"prediction": row["prediction"] if n else "{}"}, True
    )
    with pytest.warns(BenchWarning, match="not the unchanged predictions of 'rules'"):
        result = web4_bench.score(changed)
    assert (result.name, result.options["meta"]) == ("predictions", None)


def test_settings_and_tokens_follow_their_rows():
    ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
    with ModelServer() as server:
        run = wci_bench.predict(ds, server.url, model="m", settings={"max_tokens": 7})
    result = wci_bench.score(run.shuffle(seed=0))
    assert result == wci_bench.score(run)
    assert "settings:max_tokens=7" in result["signature"]
    assert result["reported_tokens"] > 0


def test_nothing_of_the_run_is_saved_or_compared_with_a_dataset(rules, tmp_path):
    ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
    rules["test"].save_to_disk(tmp_path)
    assert "identity" not in (tmp_path / "dataset_info.json").read_text()
    assert b"nevkit" not in pickle.dumps(rules["test"].flatten_indices(keep_in_memory=True))
    assert datasets.concatenate_datasets(list(rules.values())).config_name == ds.config_name
    assert (
        web4_bench.score(ds.add_column("prediction", rules["test"]["prediction"][:])).name
        == "predictions"
    )


def test_a_dataset_that_the_first_release_pickled_keeps_its_run(rules):
    ds = datasets.Dataset.from_dict(rules["test"].to_dict())
    meta = {"engine": "rules", "model": "rules", "changed_settings": {}, "split": "test"}
    ds._nev_bench_run = json.dumps({"meta": meta, "lines": {id: [{}] for id in ds["id"]}})
    assert web4_bench.score(pickle.loads(pickle.dumps(ds))) == web4_bench.score(rules["test"])
