"""`load_dataset` by bare name, and `load`."""

import json
import pickle
import shutil
import subprocess
import sys

import datasets
import pytest
from datasets import get_dataset_config_names, get_dataset_split_names, load_dataset

import nev_bench
from nevkit.hf import names
from tools.fixtures.steps import mixed_records, record, write_lines

BENCHMARKS = {
    "nev-bench": ("heldout", ["test", "calibration"]),
    "web4-bench": ("v1", ["dev", "test"]),
    "wci-bench": ("wci-grounding", ["test", "extended", "single_shot"]),
}


@pytest.mark.parametrize("name", BENCHMARKS)
def test_a_bare_name_works_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    config, splits = BENCHMARKS[name]
    assert get_dataset_config_names(name)[0] == config
    assert get_dataset_split_names(name) == splits
    whole = load_dataset(name, data_dir=nev_bench.DEMO)
    assert list(whole) == splits
    assert whole["test"].cache_files
    assert len(set(whole["test"]["id"])) == len(whole["test"])
    part = load_dataset(name, config, split="test[1:3]", data_dir=nev_bench.DEMO)
    assert part[:] == whole["test"][1:3]
    stream = load_dataset(name, split="test", data_dir=nev_bench.DEMO, streaming=True)
    assert list(pickle.loads(pickle.dumps(stream))) == list(whole["test"])
    with pytest.raises(nev_bench.BenchError, match=r"data_dir.*demo"):
        load_dataset(name)


def test_other_names_go_to_datasets_untouched(tmp_path):
    path = write_lines(tmp_path / "d.jsonl", [{"a": 1}])
    assert load_dataset("json", data_files=str(path))["train"][:] == {"a": [1]}


def test_registering_is_idempotent_and_load_does_not_need_it(monkeypatch):
    wrapped = datasets.load.dataset_module_factory
    names.register()
    assert datasets.load.dataset_module_factory is wrapped
    monkeypatch.setattr(datasets.load, "dataset_module_factory", wrapped.__wrapped__)
    assert len(nev_bench.load(split="test", data_dir=nev_bench.DEMO)) == 32


def test_upstreams_download_folder_never_loads_as_id_lists(tmp_path, monkeypatch):
    shutil.copytree(nev_bench.DEMO, tmp_path / "nev-bench")
    monkeypatch.chdir(tmp_path)
    ds = load_dataset("nev-bench", split="test")
    assert (len(ds), ds.column_names[-2:]) == (32, ["request", "reference"])


def test_a_changed_source_gives_new_rows(tmp_path):
    for target in "12":
        path = write_lines(tmp_path / "r.jsonl", [record("a", target=target)])
        ds = load_dataset("nev-bench", records=str(path), split="test")
        assert ds[0]["target"] == f"option {target}"


def test_a_request_survives_arrow():
    state = {"10": 1e-12, "2": "007", "cut": "\ud83d", "day": "2024-01-02", "big": 2**70}
    found = record("a") | {"state": state}
    ds = load_dataset("nev-bench", records=[found], split="test")
    assert json.dumps(json.loads(ds[0]["request"])["state"]) == json.dumps(state)


def test_load_takes_a_sample_or_ids(tmp_path):
    records = mixed_records(20)
    assert len(nev_bench.load(records=records, sample=5)["test"]) == 5
    (tmp_path / "ids.txt").write_text("r7\nr3\n")
    for ids in (["r7", "r3"], tmp_path / "ids.txt"):
        assert nev_bench.load(split="test", records=records, ids=ids)["id"][:] == ["r7", "r3"]
    with pytest.raises(nev_bench.BenchError, match="no row has the id 'r99'"):
        nev_bench.load(records=records, ids=["r1", "r99"])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"config": "held"}, "no config 'held'.*heldout"),
        ({"split": "train"}, "no split 'train'.*calibration"),
        ({"protocol": "paper"}, "does not take `protocol`"),
        ({"data_files": "x"}, "data_dir"),
        ({"records": [record()]}, "only one"),
    ],
)
def test_a_wrong_keyword_is_explained(keywords, message):
    with pytest.raises(nev_bench.BenchError, match=message):
        nev_bench.load(data_dir=nev_bench.DEMO, **keywords)


def test_show_keeps_page_text_as_text():
    found = record("a") | {"state": {"page": {"title": "<script>\x1b[2J"}}}
    row = nev_bench.load(split="test", records=[found])[0]
    view = nev_bench.show(row, {"operation": "CLICK", "click_target": 1})
    assert "<script>\\x1b[2J" in str(view)
    assert "Not fully right" in str(view)
    assert "<script>" not in view._repr_html_()


@pytest.mark.slow
def test_evaluate_may_be_imported_afterwards_and_is_not_imported_unasked():
    script = (
        "import sys, nev_bench; assert 'evaluate' not in sys.modules;"
        "import evaluate; print(evaluate.load('kind-accuracy').name)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "kind_accuracy\n", done.stderr


def test_a_folder_with_the_test_file_alone_loads(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "nev-bench/heldout/test.jsonl", mixed_records(3))
    assert load_dataset("nev_bench").num_rows == {"test": 3}
    write_lines(tmp_path / "p.jsonl", [{"id": "r1", "prediction": None}])
    assert cli("score", "nev", "p.jsonl")[0] == cli("audit", "nev")[0] == 0
    assert "no heldout/calibration.jsonl" in cli("export", "nev", "--out", "train.jsonl")[2]
    with pytest.raises(nev_bench.BenchError, match="no rows in the split 'calibration'"):
        nev_bench.load(split="calibration")
