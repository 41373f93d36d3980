"""Build, push, and load again from the loopback Hub, in another process."""

import ast
import json
from pathlib import Path

import evaluate
import pyarrow.parquet as pq
import pytest
from huggingface_hub import SpaceCard

import nev_bench
from nevkit.hf.manifest import read_manifest
from nevkit.hf.names import metric_names
from nevkit.hf.push import push
from nevkit.predictions.selection import Selection
from tests.support.environments import Environment, linked

LOAD = """
import importlib.util, json, sys, datasets
assert not any(map(importlib.util.find_spec, ["nevkit", "nev_bench", "evaluate"]))
datasets.config.USE_PARQUET_EXPORT = False  # it would ask the real viewer
found = {}
for repo in sys.argv[1:]:
    for config in datasets.get_dataset_config_names(repo):
        for streaming in (False, True):
            for split, ds in datasets.load_dataset(repo, config, streaming=streaming).items():
                found[f"{repo} {config} {split} {streaming}"] = list(ds)
print(json.dumps(found))
"""
SCORE = """
import json, evaluate
jobs = json.load(open("jobs.json"))
print(json.dumps({repo: evaluate.load(repo).compute(**inputs) for repo, inputs in jobs.items()}))
"""


@pytest.mark.install
def test_every_config_loads_without_our_package(hub, built, tmp_path):
    expected = {}
    for name, folder in built.items():
        push(folder, f"me/{name}")
        for shard in read_manifest(folder).shards:
            for streaming in (False, True):
                key = f"me/{name} {shard.config} {shard.split} {streaming}"
                expected[key] = pq.read_table(folder / shard.path).to_pylist()
    plain = Environment(tmp_path / "env", linked(tmp_path / "links", ["datasets"]))
    repos, variables = [f"me/{name}" for name in built], hub.environment(tmp_path / "hf")
    found = plain.run("python", "-c", LOAD, *repos, cwd=tmp_path, env=variables)
    assert json.loads(found) == expected


def demo_answers(metric):
    benchmark = metric if metric.endswith("_bench") else "nev"
    selection = Selection.of(benchmark, {"split": "test", "data_dir": nev_bench.DEMO})
    baseline = next(iter(selection.benchmark.baselines(selection.task).values()))
    return {
        "predictions": [baseline(row) for row in selection.rows()],
        "references": [row.stored()["reference"] for row in selection.rows()],
    }


def stored_traces():
    folder = Path(__file__).parents[2] / "formats/samples/traces-1/nev_bench.miniwob"
    lines = (folder / "predictions.jsonl").read_text("utf-8").splitlines()[1:]
    references = (folder / "references.jsonl").read_text("utf-8").splitlines()
    return {"predictions": list(map(json.loads, lines)), "references": references}


@pytest.mark.slow
def test_every_metric_loads_as_owner_slash_name_and_gives_the_local_result(hub, tmp_path):
    jobs, expected = {}, {}
    for name in metric_names():
        repo = f"me/my-{name}"
        push(f"metric:{name}", repo)
        jobs[repo] = stored_traces() if name == "task_success" else demo_answers(name)
        expected[repo] = evaluate.load(name).compute(**jobs[repo])
    (tmp_path / "jobs.json").write_text(json.dumps(jobs))
    done = hub.python(tmp_path, "-c", SCORE)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == json.loads(json.dumps(expected))
    assert all(hub.sent[f"my-{name}.py"] for name in metric_names())


@pytest.mark.parametrize("name", metric_names())
def test_a_metric_is_a_static_space_that_needs_only_our_package(hub, name):
    push(f"metric:{name}", "me/score")
    files = hub.repos["spaces/me/score"]
    card = SpaceCard(files["README.md"].decode())
    assert hub.created["spaces/me/score"]["sdk"] == card.data.sdk == "static"
    assert {"evaluate", "metric"} <= set(card.data.tags)
    assert all(words in card.text for words in ("pip install", 'evaluate.load("me/score")'))
    assert b"pip install" in files["index.html"]
    assert [name for name in files if name.endswith(".py")] == ["score.py"]
    nodes = list(ast.walk(ast.parse(files["score.py"])))
    imported = [n.module for n in nodes if isinstance(n, ast.ImportFrom)]
    imported += [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    assert {module.partition(".")[0] for module in imported} <= {"nevkit", "evaluate", "datasets"}
