"""The best blind baseline beside a leaderboard's models."""

import json
from dataclasses import replace

import pytest

from nevkit.analysis.leaderboard import blind
from nevkit.analysis.leaderboard.layout import flat_records
from nevkit.benchmarks.wci import browser
from nevkit.core import registry
from nevkit.core.prediction import Run
from nevkit.hf.api import leaderboard, score
from tests.support.benchmarks import (
    fair_records,
    labels_of,
    restated,
    rows_of,
    scored,
    write_records,
)
from tests.support.scoring import score_pairs
from tools.measure_blind import measured

RATE = "steps_fully_right_answered"


@pytest.mark.parametrize("favoured", [0, -1])
def test_the_best_is_measured_on_the_run_s_rows(favoured):
    records = fair_records(60)
    for question in (q for its in records for q in its["questions"].values() if "criteria" in q):
        question["label"] = list(question["criteria"])[favoured]
    rows = rows_of("nev", records=records)
    board = leaderboard("nev", {"mine": scored(rows, labels_of)})
    name = "random" if favoured else "first"
    (line,), alone = board["blind_baselines"], scored(rows, name)
    assert (line["name"], line["rank"], line["run"]) == (name, None, "mine")
    assert (line[RATE], line["signature"]) == (alone[RATE], alone["signature"])
    for written in (str(board), board.to_markdown()):
        assert f"{name} (blind baseline)" in written
        assert "on 60 rows of mine" in written


def test_programs_that_read_the_rows_meet_no_new_one():
    board = leaderboard("wci", {"mine": scored(rows_of("wci", config="all"), "lexical")})
    assert [(line["name"], line["not_comparable"]) for line in board["blind_baselines"]] == [
        ("goal-blind", []),
        ("goal-blind", ["demo data", "only a part of the rows"]),
    ]
    assert [row["name"] for row in board["rows"] if not row["published"]] == ["mine"]
    assert "blind" not in json.dumps(board["rows"]) + board.to_csv() + board.to_pandas().to_csv()


@pytest.mark.parametrize(("name", "data"), [("wci", "wci/upstream"), ("web4", "web4/data/v1")])
@pytest.mark.slow
def test_the_shipped_figures_are_those_of_the_real_data(reference, name, data):
    name = registry.full_name(name)
    shipped = json.loads(blind.shipped_file(name).read_bytes())
    again = json.loads(json.dumps(list(measured(name, str(reference / data)))))
    for ours, theirs in zip(flat_records(shipped), flat_records(again), strict=True):
        assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("scoring", ["paper", "current"])
@pytest.mark.parametrize("config", ["all", "wci-grounding"])
def test_with_no_run_the_shipped_line_follows_the_board(config, scoring):
    (line,) = leaderboard("wci", config=config, scoring=scoring)["blind_baselines"]
    assert (line["config"], line["scoring"], line["run"]) == (config, scoring, None)


@pytest.mark.parametrize("split", ["test", "extended", "single_shot"])
def test_official_rows_are_not_read_again_where_a_line_is_shipped(split):
    result = scored(restated(rows_of("wci", config="all", split=split), data="official"), "first")
    result.rows = lambda: pytest.fail("The rows were read.")
    (line,) = leaderboard("wci", result, split=split)["blind_baselines"]
    assert (line["split"], line["run"]) == (split, None)


def test_no_browser_is_started_for_a_run_that_was_judged_in_one(monkeypatch):
    monkeypatch.setattr(browser, "Browser", lambda: pytest.fail("A browser was started."))
    result = scored(rows_of("wci", config="raw-html"), "first", scoring="corrected")
    result.options = {**result.options, "browser": True}
    line = leaderboard("wci", {"mine": result})["blind_baselines"][-1]
    assert (line["run"], line["scoring"]) == ("mine", "corrected")


def test_the_entrant_s_meta_is_not_the_baseline_s():
    rows = rows_of("web4")
    result = scored(rows, "rules", Run("rules", "rules.jsonl", {}), meta={"engine": "rules"})
    line = leaderboard("web4", result)["blind_baselines"][-1]
    alone = scored(rows, line["name"])
    assert all(line[rate] == alone[rate] for rate in result.task.info.rates)


def test_only_the_start_of_a_large_run_is_read(monkeypatch):
    monkeypatch.setattr(blind, "MAX_ROWS", 10)
    result = scored(rows_of("nev", records=fair_records(30)), labels_of)
    rest = result.rows()
    result.rows = lambda: rest
    (line,) = leaderboard("nev", result)["blind_baselines"]
    assert (line["n_rows"], line["not_comparable"]) == (10, ["only a part of the rows"])
    assert len(list(rest)) == 20


def test_a_run_whose_requests_cannot_be_read_is_ranked_without_one(tmp_path):
    path = write_records(tmp_path / "records.jsonl", fair_records(120))
    lines = [{"id": row.id, "prediction": labels_of(row)} for row in rows_of("nev", records=path)]
    outlived = score("nev", write_records(tmp_path / "run.jsonl", lines), records=path)
    path.unlink()
    rows = rows_of("nev", records=fair_records(5))
    given = (outlived.task, [row.reference for row in rows], list(map(labels_of, rows)), {})
    emptied = score_pairs(*given, rows=lambda: [replace(row, request={}) for row in rows])
    for result in (outlived, score_pairs(*given), emptied):
        board = leaderboard("nev", result)
        assert (board["rows"][0]["rank"], board["blind_baselines"]) == (1, [])
