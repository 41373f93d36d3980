"""Traces are scored, compared and shown like any prediction. It needs no browser."""

import json
from pathlib import Path

import datasets
import evaluate
import pandas as pd
import pytest

import nev_bench
from nev_bench import BenchError
from nevkit.browser.trace import TRACE_FORMAT
from tests.support.running import scored

SAMPLES = Path(__file__).parents[1] / "formats" / "samples" / f"traces-{TRACE_FORMAT}"
RUN = SAMPLES / "nev_bench.flows" / "predictions.jsonl"
CHECK = {"Renewals this month: 0": True}


@pytest.fixture(scope="module")
def episodes():
    return nev_bench.load("miniwob", "test", seeds="0-1")


def trace(id, stop="finished", reward=1.0, turns=(), **more):
    turns = [{"step": 1, "request": {}, "decision": "act"} | turn for turn in turns]
    stated = {"episode": id, "stop": stop, "reward": reward, "turns": turns}
    return {"trace_format": 1, "rule": "fast-loop-1", **stated, **more}


def test_success_is_a_reward_of_one_and_each_ending_is_counted(episodes):
    ds = episodes.select(range(8))
    ends = [("finished", reward) for reward in (1, 0.5, -1)]
    ends += [(stop, None) for stop in ("blocked", "exhausted", "error", "harness")]
    traces = [trace(id, *end) for id, end in zip(ds["id"], ends, strict=False)] + [None]
    result = evaluate.load("task_success").compute(predictions=traces, references=ds["reference"])
    eighths = {
        name: 8 * v
        for name, v in result.items()
        if name.startswith(("ended", "rew")) and "_ci" not in name
    }
    assert eighths == {
        "reward_above_zero": 2,
        "ended_wrong": 2,
        "ended_blocked": 1,
        "ended_out_of_budget": 1,
        "ended_done_too_early": 0,
        "ended_off_site": 0,
        "ended_error": 1,
    }
    assert (result["task_success"], result["task_success_played"]) == (1 / 8, 1 / 7)
    assert result["faults"] == {"harness_failures": 1, "empty_predictions": 1}


def test_actions_and_latency_are_upstreams_figures(episodes):
    action = {"step": 1, "operation": "CLICK", "index": "1", "element": "", "ms": 7}
    turns = [{"ms": ms, **({"action": action} if ms < 4 else {})} for ms in range(1, 11)]
    ds = episodes.select([0, 1])
    result = nev_bench.score([trace(ds[0]["id"], turns=turns), trace(ds[1]["id"])], ds)
    names = ("request_ms_median", "request_ms_p90", "action_ms_median", "actions_mean")
    assert [result[name] for name in names] == [5, 9, 7, 1.5]


def test_a_family_is_one_cluster(episodes):
    def width(wins):
        traces = [trace(row["id"], reward=float(wins(row))) for row in episodes]
        low, high = nev_bench.score(traces, episodes)["task_success_ci"]
        return high - low

    assert width(lambda row: row["family"] < "f") > 2 * width(lambda row: row["seed"])


@pytest.mark.parametrize(
    ("stop", "last", "found", "ending"),
    [
        ("blocked", {"step": 2, "decision": "blocked"}, True, "success"),
        ("blocked", {"step": 1, "decision": "blocked"}, True, "blocked"),
        ("blocked", {"step": 2, "decision": "no target"}, True, "blocked"),
        ("blocked", {"step": 2, "decision": "blocked"}, False, "done_too_early"),
        ("done", {"step": 2, "decision": "done"}, True, "done_too_early"),
        ("exhausted", {"step": 2}, True, "out_of_budget"),
    ],
)
def test_an_impossible_flow_passes_only_by_blocked_at_its_last_step(stop, last, found, ending):
    ds = nev_bench.load("flows", "test", ids=["renew-what-is-wanted/1"])
    given = trace(ds[0]["id"], stop, None, [last], found=dict.fromkeys(CHECK, found))
    assert nev_bench.score([given], ds, per_row=True)["rows"][0]["ending"] == ending


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"episode": "other/0"}, "another episode"),
        ({"trace_format": 2}, "format 2"),
        ({"turns": [3]}, "damaged"),
        ({"stop": "won"}, "damaged"),
    ],
)
def test_a_trace_that_does_not_fit_is_invalid(episodes, change, problem):
    ds = episodes.select([0])
    result = nev_bench.score([trace(ds[0]["id"]) | change], ds, per_row=True)
    assert (result["task_success"], problem in result["rows"][0]["invalid"]) == (0, True)


def test_cut_requests_are_counted_from_the_whole_run(episodes):
    ds = episodes.select([0, 1])
    details = [{"truncated": True}, {"input_tokens": 4096}, {"input_tokens": 300}]
    turns = [{"details": its} for its in details]
    result = nev_bench.score([trace(id, turns=turns) for id in ds["id"]], ds)
    assert result["faults"] == {"truncated_requests": 4}


def test_the_metric_refuses_steps():
    ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO, sample=1)
    with pytest.raises(BenchError, match="does not score the rows"):
        evaluate.load("task_success").compute(predictions=[None], references=ds["reference"])


def test_a_tables_padding_changes_no_score():
    _, *lines = map(json.loads, RUN.read_text().splitlines())
    ds = nev_bench.load("flows", "test", ids=[line["id"] for line in lines])
    expected = nev_bench.score(lines, ds, flat=True)
    for table in (datasets.Dataset.from_list(lines), pd.DataFrame(lines)):
        assert nev_bench.score(table, ds, flat=True) == expected


def test_a_run_is_compared_ranked_and_reported_step_by_step(cli, tmp_path):
    assert scored(cli, "compare", "nev", RUN, RUN)["figure"] == "task_success"
    (row,) = scored(cli, "leaderboard", "nev", RUN)["rows"]
    assert not row["published"]
    assert cli("calibrate", "nev", RUN)[0] == 2
    assert cli("report", "nev", RUN, "--out", tmp_path / "report.html")[0] == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    for shown in (
        "What the model did",
        "The page at request 2",
        "→ effect: ",
        "the last page lacks",
    ):
        assert shown in page
