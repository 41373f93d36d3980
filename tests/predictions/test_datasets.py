"""Predictions that stand in a dataset's column, and the files that are saved from it."""

import json
from itertools import count
from pathlib import Path

import evaluate
import pytest

import nev_bench
import web4_bench
from nevkit.systemone.baselines import BASELINES
from tools.fixtures.steps import answer_with, choice, record


def near_a_bin_s_edge(same_questions):
    """0.6 ends a bin, so its last bit decides the ECE."""
    shapes = [("q", "ab", "a", 0.6), ("q" if same_questions else "r", "cd", "d", 0.55)]
    records = [{"questions": {name: choice(options, label)}} for name, options, label, _ in shapes]
    answers = [{n: answer_with(**{a: p, b: round(1 - p, 2)})} for n, (a, b), _, p in shapes]
    return nev_bench.load(records=records, split="test"), answers


@pytest.mark.parametrize("same_questions", [True, False])
def test_dicts_that_map_added_keep_their_numbers(same_questions, tmp_path):
    ds, answers = near_a_bin_s_edge(same_questions)
    run = ds.map(lambda _, n: {"prediction": answers[n]}, with_indices=True).select([1, 0])
    run.to_parquet(tmp_path / "run.parquet")
    computed = evaluate.load("nev-bench").compute(
        predictions=run["prediction"], references=run["reference"]
    )
    results = [nev_bench.score(run), nev_bench.score(tmp_path / "run.parquet"), computed]
    assert [result["ece"] for result in results] == [nev_bench.score(answers, ds)["ece"]] * 3


@pytest.mark.parametrize("key", ["repeat", "error", "ID", "answers", "meta"])
def test_a_meta_key_is_not_taken_for_a_key_of_a_predictions_file(key, tmp_path):
    records = [record(f"r{n}", target="1", **{key: n}) for n in range(3)]
    run = nev_bench.predict(nev_bench.load(records=records, split="test"), "first")
    assert list(run[f"meta_{key}"]) == [0, 1, 2]
    run.to_parquet(tmp_path / "run.parquet")
    assert nev_bench.score(tmp_path / "run.parquet") == nev_bench.score(run)


def test_a_run_of_both_splits_scores_as_its_file_does(tmp_path):
    data = {"data_dir": nev_bench.DEMO}
    run = nev_bench.predict(nev_bench.load(**data), "lexical", out=tmp_path / "p")
    assert nev_bench.score(tmp_path / "p", **data) == nev_bench.score(run)
    fitted = nev_bench.calibrate(run)
    assert fitted["fit_split"] == "calibration"
    assert nev_bench.calibrate(tmp_path / "p", **data) == fitted
    assert nev_bench.calibrate(run["test"], fit=tmp_path / "p", **data) == fitted


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [1, 2])
def test_a_predicted_dataset_knows_its_refusals_and_latencies(repeats, tmp_path):
    data, calls = {"data_dir": web4_bench.DEMO}, count()

    def refusing_at_first(request):
        return None if next(calls) < repeats else BASELINES["lexical"].answer(request)

    run = web4_bench.predict(web4_bench.load(**data), refusing_at_first, repeats=repeats)
    assert run["dev"][0]["prediction"] is None
    web4_bench.calibrate(run, out=tmp_path / "tempered")
    for name, given, keywords in (("a", run, {}), ("b", tmp_path / "tempered", data)):
        entry = web4_bench.submit(given, out=tmp_path, name=name, **keywords)
        score = json.loads(Path(entry["entry"]).read_text())["score"]
        assert score["usage"]["latencyMsP50"] >= 0
        assert score["submission"]["repeats"] == repeats


@pytest.mark.parametrize("damage", [lambda text: text[:-1], lambda text: f"{text},{text}", len])
def test_a_damaged_reference_among_many_is_refused(damage):
    references = list(nev_bench.load(split="test", data_dir=nev_bench.DEMO)["reference"])
    references[5] = damage(references[5])
    with pytest.raises(nev_bench.BenchError, match="is not a reference"):
        nev_bench.score([None] * len(references), {"reference": references})
