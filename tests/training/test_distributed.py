"""Scoring from several processes, as a distributed evaluation loop does."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import evaluate
import pytest

import nev_bench
from nevkit.core import registry
from nevkit.predictions.selection import Selection

pytestmark = pytest.mark.slow

WORKER = """
import json, sys, evaluate, nev_bench
rank, jobs = int(sys.argv[1]), json.load(open("jobs.json"))
results = {}
for job, (name, shards) in jobs.items():
    metric = evaluate.load(name, num_process=2, process_id=rank, experiment_id=job, cache_dir="c")
    for start in range(0, len(shards[rank]), 4):
        predictions, references = zip(*shards[rank][start : start + 4])
        metric.add_batch(predictions=predictions, references=references)
    results[job] = metric.compute(flat=True)
print(json.dumps(results))
"""
BENCHMARKS = list(registry.BENCHMARKS)


def pairs_of(benchmark):
    """An odd number, so that two equal shards must repeat one."""
    selection = Selection.of(benchmark, {"data_dir": nev_bench.DEMO, "split": "test"})
    baseline = next(iter(selection.benchmark.baselines(selection.task).values()))
    pairs = [(baseline(row), row.stored()["reference"]) for row in selection.rows()]
    return pairs if len(pairs) % 2 else pairs[:-1]


def alone(benchmark, pairs):
    predictions, references = zip(*pairs, strict=True)
    metric = evaluate.load(benchmark)
    return metric.compute(predictions=predictions, references=references, flat=True)


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    folder, jobs = tmp_path_factory.mktemp("ranks"), {}
    for benchmark in BENCHMARKS:
        pairs = pairs_of(benchmark)
        # What torch's DistributedSampler does: pad from the start, then deal out in turn.
        padded = [*pairs, pairs[0]]
        jobs[f"{benchmark}-exact"] = (benchmark, [pairs[0::2], pairs[1::2]])
        jobs[f"{benchmark}-padded"] = (benchmark, [padded[0::2], padded[1::2]])
    jobs["nev-bench-idle"] = ("nev-bench", [pairs_of("nev-bench"), []])
    (folder / "jobs.json").write_text(json.dumps(jobs))
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, rank], cwd=folder, stdout=subprocess.PIPE)
        for rank in "01"
    ]
    try:
        return [json.loads(worker.communicate(timeout=300)[0]) for worker in workers]
    finally:
        for worker in workers:
            worker.kill()


@pytest.mark.parametrize("dealing", ["exact", "padded"])
@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_two_processes_give_the_result_of_one(ranks, benchmark, dealing):
    pairs = pairs_of(benchmark)
    first, second = (rank[f"{benchmark}-{dealing}"] for rank in ranks)
    assert first == pytest.approx(alone(benchmark, pairs), abs=1e-12)
    assert first["n_rows"] == len(pairs)
    assert second is None


def test_a_process_may_get_no_rows(ranks):
    assert ranks[0]["nev-bench-idle"] == alone("nev-bench", pairs_of("nev-bench"))


@pytest.mark.model
def test_the_recipe_of_the_docs_runs_as_written(tmp_path):
    page = (Path(__file__).parents[2] / "docs/training.md").read_text("utf-8")
    recipe = re.search(
        r"## Score in several processes.*?```python[^\n]*\n(.*?)```", page, re.DOTALL
    )[1]
    (tmp_path / "recipe.py").write_text(recipe)
    workers = [
        subprocess.Popen(
            [sys.executable, tmp_path / "recipe.py"],
            env=os.environ | {"RANK": rank, "WORLD_SIZE": "2"},
            stdout=subprocess.PIPE,
        )
        for rank in "01"
    ]
    try:
        first, second = (worker.communicate(timeout=300)[0] for worker in workers)
    finally:
        for worker in workers:
            worker.kill()
    assert [worker.returncode for worker in workers] == [0, 0]

    def uniform(request):
        logits = {name: [0.0] * len(q["criteria"]) for name, q in request["questions"].items()}
        return nev_bench.answers(request, logits=logits)

    ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO)
    assert None in ds["value"][:]
    expected = nev_bench.score(nev_bench.predict(ds, uniform), flat=True)
    assert json.loads(first) == pytest.approx(dict(expected), abs=1e-12)
    assert second == b""


@pytest.mark.model
def test_rows_that_torchs_sampler_repeats_count_once():
    from torch.utils.data import DistributedSampler

    pairs = pairs_of("nev-bench")
    dealt = [pairs[n] for rank in range(4) for n in DistributedSampler(pairs, 4, rank)]
    assert len(dealt) > len(pairs)
    assert alone("nev-bench", dealt) == pytest.approx(alone("nev-bench", pairs), abs=1e-12)
