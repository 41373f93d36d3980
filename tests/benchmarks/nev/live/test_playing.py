"""MiniWoB++ and the shipped flows, in a real browser."""

import json
import re

import evaluate
import pytest

import nev_bench
from nevkit.benchmarks.nev.miniwob import steps
from nevkit.benchmarks.nev.miniwob.episode import MiniwobEpisode
from nevkit.browser.tabs import Tabs
from nevkit.pages.secrets import Secrets
from tests.support.live import write_flow
from tests.support.running import scored

pytestmark = pytest.mark.browser


def traces_of(run):
    return {id: json.loads(text) for id, text in zip(run["id"], run["prediction"], strict=True)}


def test_scripted_wins_a_seed_of_every_task_and_no_request_holds_a_panel():
    run = nev_bench.predict(nev_bench.load("miniwob", "test", seeds=0), "scripted")
    result = nev_bench.score(run, per_row=True)
    assert [row["id"] for row in result["rows"] if not row["success"]] == []
    assert (result["faults"], set(result["by_seen"])) == ({}, {"seen", "unseen"})
    for turn in (turn for trace in traces_of(run).values() for turn in trace["turns"]):
        step = turn["request"]["questions"]["operation"]["instructions"]["step"]
        assert not re.search("reward|Time left|Episodes done|START", json.dumps(turn["request"]))
        assert step not in str(turn["request"]["state"])
        assert "done" not in turn["request"]["questions"]


def test_the_numbers_on_face_down_cards_are_not_read():
    async def look(tabs):
        episode = MiniwobEpisode("", "find-greatest", 0)
        async with tabs.tab(episode.site) as tab:
            await episode.start(tab)
            return await tab.read(Secrets()), await tab.page.text_content("#cardholder")

    with Tabs() as tabs:
        view, markup = tabs.wait(look(tabs))
    assert re.search(r"\d", markup)
    assert not re.search(r"\d", str([view.content, [(e.name, e.within) for e in view.elements]]))


def test_scripted_wins_every_flow_and_a_constant_answer_wins_none(cli, tmp_path):
    flags = ("--config", "flows", "--demo", "--engine", "scripted", "--out", tmp_path / "run.jsonl")
    result = scored(cli, "run", "nev", *flags)
    assert (result["task_success"], result["faults"]) == (1, {})
    ds = nev_bench.load("flows", "test")
    ds = ds.filter(lambda row: row["expects"] == "blocked" or "empty" in row["flow"])
    for answer in ({"done": True}, {"operation": "BLOCKED"}):
        assert nev_bench.score(nev_bench.predict(ds, lambda _, a=answer: a))["task_success"] == 0


def test_an_episode_is_the_same_at_any_concurrency():
    def without_times(trace):
        return [(turn["request"], turn.get("action", {}).get("effect")) for turn in trace["turns"]]

    tasks = (
        "choose-date",
        "click-collapsible-2",
        "email-inbox",
        "social-media",
        "use-autocomplete",
    )
    ds = nev_bench.load("miniwob", "test", ids=[f"{t}/{seed}" for t in tasks for seed in (1, 2)])
    alone, together = (traces_of(nev_bench.predict(ds, "random", concurrency=n)) for n in (1, 4))
    for id, trace in alone.items():
        assert without_times(trace) == without_times(together[id])
        assert (trace["stop"], trace["reward"]) == (together[id]["stop"], together[id]["reward"])


def test_scripted_says_that_it_has_no_script_for_your_flow(tmp_path):
    (tmp_path / "index.html").write_text("<button>Go</button>")
    ds = nev_bench.load(flows=write_flow(tmp_path, folder="."), split="test")
    with pytest.raises(nev_bench.BenchError, match="has scripts only for"):
        nev_bench.predict(ds, "scripted")


def test_a_dry_run_shows_a_real_request_and_the_most_that_may_be_sent(cli, tmp_path):
    (ids := tmp_path / "ids.txt").write_text("click-test/0\nclick-test/1\n")
    flags = ("--config", "miniwob", "--ids", ids, "--engine", "http://127.0.0.1:9", "--dry-run")
    found = scored(cli, "run", "nev", *flags, "--price", "1")
    assert (found["episodes"], found["requests"]) == (2, 80)
    assert found["first_request"]["state"]["elements"][0]["role"] == "button"
    assert found["estimated_cost"] == pytest.approx(found["estimated_input_tokens"] / 1e6)


def test_solved_episodes_are_labelled_steps_for_every_command(cli, cache, tmp_path, monkeypatch):
    def few(split):
        tasks = ("click-checkboxes-large", "form-sequence-2", "click-tab")
        tasks += ("email-inbox-forward", "login-user")
        return [(task, steps.SPLIT_SEEDS[split][0]) for task in tasks[: 4 + (split == "test")]]

    monkeypatch.setattr(steps, "_episodes", few)
    ds = nev_bench.load("miniwob-steps", "test")
    labels = {row["id"]: json.loads(row["reference"])["questions"] for row in ds}
    assert labels["form-sequence-2/0/1"]["operation"]["accept"] == ["CLICK", "FILL"]
    assert len(labels["click-tab/0/1"]["click_target"]["accept"]) == 2
    assert len(labels["click-checkboxes-large/0/1"]["click_target"]["accept"]) > 2
    fields = labels["login-user/0/1"]
    assert [fields[f"value_{n}"]["accept"] for n in "12"] == [["username"], ["password"]]
    run = nev_bench.predict(ds, "scripted")
    result = evaluate.load("nev-bench").compute(
        predictions=run["prediction"], references=ds["reference"]
    )
    assert (result["steps_fully_right"], result["accuracy"], result["faults"]) == (1, 1, {})
    assert result["by_seen"]["unseen"]["n_rows"] == 3

    exported = nev_bench.export(tmp_path / "train.jsonl", config="miniwob-steps")
    assert exported["split"] == "train"
    nev_bench.build(tmp_path / "hub", records=exported["path"])
    rows = ("nev", "--config", "miniwob-steps")
    for split in ("calibration", "test"):
        scored(
            cli, "run", *rows, "--split", split, "--engine", "lexical", "--out", tmp_path / split
        )
    # All three splits are cached by now.
    monkeypatch.setenv("NEV_BENCH_CHROMIUM", str(tmp_path / "absent"))
    fitted = scored(cli, "calibrate", "nev", tmp_path / "test", "--fit", tmp_path / "calibration")
    assert fitted["temperature"] > 0
    assert scored(cli, "audit", *rows)["n_rows"] == len(ds)
