"""The rows of `miniwob`, and what the other commands make of episodes. It needs no browser."""

import sys

import pytest
from datasets import get_dataset_split_names

import nev_bench
from nev_bench import BenchError
from nevkit.benchmarks.nev.miniwob import steps


def test_by_default_each_task_has_five_seeds():
    ds = nev_bench.load("miniwob", "test")
    assert len(ds) == 5 * len(set(ds["task"])) >= 5 * 55
    assert {"email", "date-picker", "login"} <= set(ds["family"])


@pytest.mark.parametrize("seeds", ["7,3-4", " 3 - 4, 7,7", [7, 4, 3], ("3-4", 7)])
def test_seeds_may_be_written_in_several_ways(seeds):
    ds = nev_bench.load(split="test", seeds=seeds)
    assert ds["id"][:3] == ["book-flight/3", "book-flight/4", "book-flight/7"]
    assert ds[0] == nev_bench.load("miniwob", "test", seeds="3,4,7")[0]


@pytest.mark.parametrize(
    "seeds", ["", "4-3", "-1", "a", 1.5, True, [], "0-999999999", range(10**9)]
)
def test_bad_seeds_are_refused(seeds):
    with pytest.raises(BenchError, match="seeds"):
        nev_bench.load("miniwob", seeds=seeds)


def test_training_leaves_out_the_test_seeds_and_a_third_of_the_families():
    assert get_dataset_split_names("nev-bench", "miniwob-steps") == ["train", "calibration", "test"]
    ds = nev_bench.load("miniwob", "test", seeds="0-19")
    family = dict(zip(ds["task"], ds["family"], strict=True))
    unseen = {row["family"] for row in ds if row["seen"] == "unseen"}
    assert 0.3 < len(unseen) / len(set(family.values())) < 0.4
    train, calibration, test = (set(steps._episodes(split)) for split in steps.SPLIT_SEEDS)
    assert {family[task] for task, _ in train | calibration} == set(family.values()) - unseen
    assert {task for task, _ in test} == family.keys()
    seeds = [{seed for _, seed in split} for split in (train, calibration)]
    assert len(seeds[0] | seeds[1] | set(range(20))) == len(seeds[0]) + len(seeds[1]) + 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("audit",), "until they are played"),
        (("export", "--out", "x.jsonl"), "miniwob-steps"),
        (("run", "--data", ".", "--engine", "first", "--dry-run"), "Leave out data_dir"),
    ],
)
def test_what_needs_labelled_steps_says_so(cli, arguments, message):
    status, _, said = cli(arguments[0], "nev", "--config", "miniwob", *arguments[1:])
    assert (status, message in said) == (2, True), said


@pytest.mark.parametrize("config", ["miniwob", "flows", "miniwob-steps"])
def test_without_the_extra_the_message_has_the_command(cli, cache, monkeypatch, config):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    flags = ("--config", config, "--engine", "first", "--out", cache / "run.jsonl")
    status, _, said = cli("run", "nev", *flags)
    assert (status, "pip install '.[browser]'" in said) == (2, True), said
