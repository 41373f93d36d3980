"""The demo tasks, and that the same input gives the same bytes."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from datasets import load_dataset

import nev_bench

DEMO = Path(nev_bench.DEMO)
ROOT = Path(__file__).resolve().parents[4]
DUMP = """
import json, sys, datasets, nev_bench
workers = int(sys.argv[1]) or None
for config in ("mind2web-explicit", "mind2web-goal"):
    ds = datasets.load_dataset("nev-bench", config, data_dir=nev_bench.DEMO, num_proc=workers)
    print(json.dumps({split: rows[:] for split, rows in ds.items()}))
"""


def listed(split, variant):
    return (DEMO / "mind2web-ids" / f"m2w_{split}.{variant}.txt").read_text().split()


@pytest.mark.parametrize("variant", ["explicit", "goal"])
def test_every_listed_step_gives_a_row(variant):
    ds = load_dataset("nev-bench", f"mind2web-{variant}", data_dir=nev_bench.DEMO)
    assert list(ds) == ["test_website", "test_domain"]
    for split, rows in ds.items():
        assert list(rows["id"]) == listed(split, variant)
        assert "data:demo" in nev_bench.score([None] * len(rows), rows)["signature"]


def test_the_lists_load_alone():
    ds = load_dataset("nev-bench", "mind2web-ids", split="test_domain", data_dir=nev_bench.DEMO)
    for variant in ("explicit", "goal"):
        ids = [row["action_uid"] for row in ds if row["variant"] == variant]
        assert ids == listed("test_domain", variant)


@pytest.mark.parametrize(
    ("rule", "source"), [("rebuilt-1", "586d8ebec2ac798b"), ("rebuilt-2", "5aeaf16bdffb95cf")]
)
def test_the_rules_output_is_pinned_to_its_name(rule, source):
    """If this digest changes, so have users' records: give the rule a new name."""
    ds = nev_bench.load("mind2web-goal", "test_domain", data_dir=nev_bench.DEMO, mind2web_rule=rule)
    assert max(ds["n_options"]) == 120
    reference = json.loads(ds[0]["reference"])
    assert (reference["meta"]["rule"], reference["source"]) == (rule, source)


@pytest.mark.slow
def test_every_run_gives_the_same_bytes(tmp_path):
    def dump(workers):
        home = tmp_path / workers
        own = {"NEV_BENCH_CACHE": home, "HF_DATASETS_CACHE": home, "PYTHONHASHSEED": workers}
        command = [sys.executable, "-c", DUMP, workers]
        done = subprocess.run(command, env=os.environ | own, cwd=ROOT, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    alone = dump("0")
    assert b"Marsh owl" in alone
    assert alone == dump("2")


def test_the_demo_is_what_its_script_writes(tmp_path):
    runpy.run_path(str(ROOT / "tools" / "mind2web_demo.py"))["main"](tmp_path / "demo")
    names = sorted(path.relative_to(DEMO) for path in DEMO.glob("mind2web*/*"))
    assert len(names) == len(list(tmp_path.glob("demo/*/*")))
    for name in names:
        read = pq.read_table if name.suffix == ".parquet" else Path.read_text
        assert read(tmp_path / "demo" / name) == read(DEMO / name)


def test_a_run_gives_the_counts_once(cli, tmp_path):
    chosen = ("--demo", "--config", "mind2web-goal", "--split", "train")
    status, _, said = cli("run", "nev", *chosen, "--engine", "first", "--out", tmp_path / "a.jsonl")
    assert (status, said.count("mind2web-goal, train (demo): 4 rows from 5 steps")) == (0, 1)
