"""What users of `datasets` and `evaluate` have reported, and ours must not meet."""

import json
import socket
import subprocess
import sys

import datasets
import evaluate
import pytest

import nev_bench
from nevkit.core import registry
from nevkit.hf.names import metric_names

pytestmark = pytest.mark.slow

CONCURRENT = """
import json, sys, evaluate, nev_bench
predictions, references = (found[: int(sys.argv[1])] for found in json.load(open("inputs.json")))
metric = evaluate.load("nev-bench")
metric.add_batch(predictions=predictions, references=references)
print("added", flush=True)
input()
print(metric.compute()["n_rows"])
"""


def record(id, state, options=("a", "b")):
    pick = {"type": "choice", "criteria": dict.fromkeys(options, "an option"), "label": options[0]}
    return {"state": state, "questions": {f"pick_{id}": pick}, "_meta": {"id": f"r{id}"}}


def request_of(record):
    """As text, so that the order of keys counts."""
    sent = {
        name: {"type": question["type"], "criteria": question["criteria"]}
        for name, question in record["questions"].items()
    }
    return json.dumps({"state": record["state"], "questions": sent})


@pytest.fixture(params=["by name", "built"])
def loaded(request, tmp_path):
    """Save records under one file name, and load them in one of the two ways."""

    def load(records):
        path = tmp_path / "records.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        if request.param == "by name":
            return datasets.load_dataset("nev-bench", records=str(path), split="test")
        nev_bench.build(tmp_path / "built", records=path)
        return datasets.load_dataset(str(tmp_path / "built"), split="test")

    return load


def requests_in(ds):
    return [json.dumps(json.loads(request)) for request in ds["request"]]


@pytest.fixture
def network(monkeypatch):
    """Every attempt to use the network. A library may swallow the error, so they are listed."""
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise ConnectionError

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    return attempts


@pytest.mark.parametrize("benchmark", registry.BENCHMARKS)
def test_no_script_has_to_be_run(built, benchmark):
    """https://github.com/huggingface/datasets/issues/7693"""
    assert not list(built[benchmark].rglob("*.py"))
    by_name = datasets.load_dataset(benchmark, split="test", data_dir=nev_bench.DEMO)
    assert by_name[:] == datasets.load_dataset(str(built[benchmark]), split="test")[:]


def test_nested_dicts_come_back_without_padding(loaded):
    """https://github.com/huggingface/datasets/issues/7617"""
    records = [
        record(0, {"page": {"title": "A"}}, ("10", "2")),
        record(1, {"page": {"url": "b", "gone": None}, "more": [{"x": 1}, {"y": 2}]}, ("2", "c")),
    ]
    assert requests_in(loaded(records).map(lambda row: row)) == list(map(request_of, records))


def test_keys_of_each_rows_own_make_no_struct_and_no_cast_error(loaded):
    """https://github.com/huggingface/datasets/issues/6699"""
    # More than the thousand rows from which a schema would be guessed.
    records = [record(n, {f"key {n}": n if n < 1000 else "text"}, (f"o{n}",)) for n in range(1100)]
    ds = loaded(records)
    assert all(isinstance(feature, datasets.Value) for feature in ds.features.values())
    assert requests_in(ds) == list(map(request_of, records))


def test_a_changed_file_never_loads_the_old_rows(loaded):
    """https://github.com/huggingface/datasets/issues/2956"""
    for state in ("one", "two", "one"):
        assert json.loads(loaded([record(0, state)])[0]["request"])["state"] == state


@pytest.mark.parametrize("name", metric_names())
def test_a_metric_loads_by_name_offline_with_an_empty_cache(name, monkeypatch, tmp_path, network):
    """https://github.com/huggingface/evaluate/issues/315"""
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path / "empty")
    monkeypatch.chdir(tmp_path)
    assert evaluate.load(name).name == name


def test_a_load_by_name_never_waits_on_the_network(hub, network, monkeypatch):
    """https://github.com/huggingface/evaluate/issues/472"""
    for name in metric_names():
        evaluate.load(name)
    datasets.load_dataset("nev-bench", data_dir=nev_bench.DEMO)
    assert not network
    # Any other name does, which shows that attempts are noticed.
    monkeypatch.setattr(evaluate.config, "HUB_EVALUATE_URL", hub.url + "/{path}/{revision}/{name}")
    with pytest.raises((FileNotFoundError, ConnectionError)):
        evaluate.load("not-one-of-ours")
    assert network


def test_concurrent_runs_share_no_cache_file(tmp_path, monkeypatch):
    """https://github.com/huggingface/evaluate/issues/382"""
    ds = nev_bench.predict(nev_bench.load(split="test", data_dir=nev_bench.DEMO), "first")
    (tmp_path / "inputs.json").write_text(json.dumps([ds["prediction"][:], ds["reference"][:]]))
    monkeypatch.setenv("HF_METRICS_CACHE", str(tmp_path / "cache"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    runs = [
        subprocess.Popen([sys.executable, "-c", CONCURRENT, rows], cwd=tmp_path, **pipes)
        for rows in ("5", "9")
    ]
    try:
        # Both hold rows before either computes.
        assert [run.stdout.readline() for run in runs] == ["added\n"] * 2
        assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
        assert [run.communicate("\n", timeout=300)[0] for run in runs] == ["5\n", "9\n"]
    finally:
        for run in runs:
            run.kill()


@pytest.mark.parametrize(
    ("inputs", "fix"),
    [
        (lambda ds: (ds["prediction"], ds["request"]), "Pass the dataset's `reference` column"),
        (lambda ds: (ds["prediction"], ds["operation"]), r"references\[0\] is 'FILL'"),
        (lambda ds: (ds["reference"], ds["prediction"]), "swapped. Exchange them"),
        (lambda ds: (ds["prediction"][1:], ds["reference"]), "31 predictions for 32 references"),
    ],
)
def test_inputs_of_the_wrong_form_get_a_fix(inputs, fix):
    """https://github.com/huggingface/evaluate/issues/392"""
    ds = nev_bench.predict(nev_bench.load(split="test", data_dir=nev_bench.DEMO), "first")
    predictions, references = inputs(ds)
    with pytest.raises(nev_bench.BenchError, match=fix):
        evaluate.load("nev-bench").compute(predictions=predictions, references=references)


def test_large_pages_leave_the_preview_readable(loaded):
    """https://github.com/huggingface/dataset-viewer/issues/2215

    The viewer cuts long cells, so all that a reader browses by must be in short ones.
    """
    ds = loaded([record(n, {"page": {"url": "u", "content": "x" * 50_000}}) for n in range(10)])
    assert ds.column_names[-2:] == ["request", "reference"]
    assert len(json.dumps(ds.remove_columns(["request", "reference"]).to_list())) < 20_000
