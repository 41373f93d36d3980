"""The `evaluate` modules, and `score`, which must agree with them."""

import json
import pickle
import socket

import evaluate
import numpy as np
import pandas as pd
import pytest
from datasets import Dataset

import nev_bench
import wci_bench
import web4_bench
from nevkit.hf.names import metric_names
from tools.fixtures.steps import answered, mixed_records, write_lines

RECORDS = mixed_records(40)
PREDICTIONS = [None if n % 9 == 0 else p for n, p in enumerate(answered(RECORDS))]


@pytest.fixture(scope="module")
def ds():
    return nev_bench.load(split="test", records=RECORDS)


@pytest.fixture(scope="module")
def expected(ds):
    result = compute("nev-bench", PREDICTIONS, ds["reference"])
    assert 0 < result["steps_fully_right"] < result["steps_fully_right_answered"] < 1
    return result


def compute(name, predictions, references, **options):
    return evaluate.load(name).compute(predictions=predictions, references=references, **options)


@pytest.mark.parametrize("name", metric_names())
def test_a_metric_loads_by_name_without_the_network(name, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("connected"))
    assert evaluate.load(name).name == evaluate.load(name.replace("_", "-")).name == name


def padded(predictions):
    return Dataset.from_dict({"p": predictions})["p"]


FORMS = {
    "text": lambda ps: [p and json.dumps(p) for p in ps],
    "padded": padded,
    "padded pandas": lambda ps: Dataset.from_dict({"p": ps}).to_pandas()["p"],
    "nan": lambda ps: [p or float("nan") for p in ps],
    "na": lambda ps: pd.Series([p and json.dumps(p) for p in ps], dtype="string"),
    "array": lambda ps: np.array(ps, dtype=object),
    "generator": lambda ps: (p for p in ps),
    "responses": lambda ps: [{"model": "m", "answers": p} for p in ps],
}


@pytest.mark.parametrize("form", FORMS)
def test_predictions_score_the_same_in_every_form(form, ds, expected):
    assert compute("nev-bench", FORMS[form](PREDICTIONS), ds["reference"]) == expected
    assert nev_bench.score(FORMS[form](PREDICTIONS), ds) == expected


def test_score_joins_on_id(ds, expected, tmp_path):
    frame = pd.DataFrame({"id": ds["id"][:], "prediction": PREDICTIONS})
    frame = frame.sample(frac=1, random_state=0)
    mapping = dict(zip(frame["id"], frame["prediction"], strict=True))
    path = write_lines(tmp_path / "p.jsonl", frame.to_dict("records"))
    indexed = frame.set_index("id")
    for predictions in (frame, indexed, indexed["prediction"], mapping, path):
        assert nev_bench.score(predictions, ds) == expected
        assert nev_bench.score(predictions, records=RECORDS) == expected
    column = ds.add_column("prediction", FORMS["text"](PREDICTIONS)).shuffle(seed=0)
    assert nev_bench.score(column) == nev_bench.score(column.to_pandas()) == expected


def test_add_add_batch_and_combine(ds, expected):
    metric = evaluate.load("nev-bench")
    combined = evaluate.combine(["steps_fully_right", "kind_accuracy", "calibration_error"])
    for module in (metric, combined):
        module.add(prediction=PREDICTIONS[0], reference=ds[0]["reference"])
        module.add_batch(predictions=PREDICTIONS[1:], references=ds["reference"][1:])
    assert metric.compute() == expected
    found = combined.compute(scoring="paper")
    for name in ("steps_fully_right", "steps_fully_right_ci", "accuracy_target", "ece"):
        assert found[name] == expected[name]


@pytest.mark.parametrize("name", ["steps_fully_right", "kind_accuracy", "calibration_error"])
def test_a_labelled_record_is_a_reference(name, ds):
    assert compute(name, PREDICTIONS, RECORDS) == compute(name, PREDICTIONS, ds["reference"])


def test_the_general_metrics_follow_web4s_half():
    ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO)
    asked = [json.loads(request)["questions"] for request in ds["request"]]

    def accuracy(p):
        answers = [{n: {"noul": p} for n, q in qs.items() if q["type"] == "noul"} for qs in asked]
        return compute("kind_accuracy", answers, ds["reference"])["accuracy_A.relevance"]

    assert accuracy(0.5) == accuracy(0.9) != accuracy(0.1)


def test_shapes_of_a_result(ds, expected):
    flat = compute("nev-bench", PREDICTIONS, ds["reference"], flat=True, by="operation")
    assert {type(value) for value in flat.values()} == {int, float}
    assert flat["steps_fully_right_ci_low"] == expected["steps_fully_right_ci"][0]
    assert flat["by_operation/CLICK/n_rows"] == ds["operation"][:].count("CLICK")
    halves = compute("nev-bench", PREDICTIONS, ds["reference"], by=[0, 1] * 20, per_row=True)
    assert [row["id"] for row in halves["rows"]] == ds["id"][:]
    assert [group["n_rows"] for group in halves["by_group"].values()] == [20, 20]
    assert sum(group["steps"] for group in expected["by_website"].values()) == expected["steps"]
    assert list(expected["by_source"]) == ["a", "b"]


def test_a_result_prints_converts_and_stores(ds, expected):
    result = nev_bench.score(PREDICTIONS, ds.add_column("mine", [True] * 40), by="mine")
    assert f"{expected['steps_fully_right']:.1%}" in str(result)
    assert "<table>" in result._repr_html_()
    assert result["by_mine"]["True"]["n_rows"] == 40
    assert result.to_pandas()["fully_right"].mean() == expected["steps_fully_right"]
    assert result.to_pandas(level="question")["correct"].mean() == expected["accuracy"]
    assert pickle.loads(pickle.dumps(result)) == result
    assert json.loads(json.dumps(result))["signature"] == expected["signature"]


def test_the_signature_changes_with_the_rows_and_not_with_their_order(ds, expected):
    references = ds["reference"][:]
    assert "data:custom" in expected["signature"]
    assert compute("nev-bench", PREDICTIONS[::-1], references[::-1]) == expected
    assert (
        compute("nev-bench", PREDICTIONS[1:], references[1:])["signature"] != expected["signature"]
    )


def test_a_repeated_row_counts_once(ds, expected):
    references = ds["reference"][:]
    found = compute("nev-bench", PREDICTIONS + PREDICTIONS[:3], references + references[:3])
    assert "3 rows are repeats" in found["warnings"].pop(0)
    assert found == expected


def test_bad_input_is_explained_and_loses_no_rows(ds, expected):
    metric, references = evaluate.load("nev-bench"), ds["reference"][:]
    with pytest.raises(nev_bench.BenchError, match="no rows"):
        metric.compute()
    metric.add_batch(predictions=PREDICTIONS, references=references)
    for keywords, message in [
        ({"predictions": [], "references": references}, "0 predictions for 40 references"),
        ({"predictions": references, "references": PREDICTIONS}, "swapped"),
        ({"predictions": PREDICTIONS, "references": ds["request"]}, "`reference` column"),
        ({"predictions": PREDICTIONS, "references": ds}, "whole table"),
        ({"predictions": PREDICTIONS}, "needs both"),
        ({"flatt": True}, "does not take `flatt`"),
    ]:
        with pytest.raises(nev_bench.BenchError, match=message):
            metric.compute(**keywords)
    assert metric.compute() == expected


def test_another_benchmarks_rows_are_refused(ds):
    with pytest.raises(nev_bench.BenchError, match="rows of nev-bench"):
        compute("web4-bench", PREDICTIONS, ds["reference"])
    chat = wci_bench.load(split="test", data_dir=wci_bench.DEMO)
    with pytest.raises(nev_bench.BenchError, match="no System One questions"):
        compute("kind_accuracy", [""] * len(chat), chat["reference"])


def test_a_later_format_asks_for_an_upgrade(ds):
    later = json.loads(ds[0]["reference"]) | {"format": 2}
    with pytest.raises(nev_bench.BenchError, match="Upgrade"):
        compute("nev-bench", [None], [later])


@pytest.mark.parametrize("method", ["to_parquet", "to_json", "to_csv"])
def test_a_saved_dataset_is_scored_on_its_own_references(method, tmp_path, cli):
    demo = nev_bench.load(split="test", data_dir=nev_bench.DEMO)
    run = nev_bench.predict(demo.select(range(20)), "lexical")
    getattr(run, method)(tmp_path / "run")
    assert nev_bench.score(tmp_path / "run") == nev_bench.score(run)
    assert nev_bench.score(tmp_path / "run", data_dir=nev_bench.DEMO)["n_unanswered"] == 12
    assert cli("report", "nev", tmp_path / "run", "--out", tmp_path / "report.html")[0] == 0


def test_a_datasets_folder_is_explained(ds, tmp_path):
    ds.save_to_disk(tmp_path / "run")
    with pytest.raises(nev_bench.BenchError, match="load_from_disk"):
        nev_bench.score(tmp_path / "run")


def test_a_warning_points_at_the_users_line(ds):
    with pytest.warns(nev_bench.BenchWarning) as caught:
        evaluate.load("nev-bench").compute(predictions=[1], references=ds["reference"][:1])
    assert {warning.filename for warning in caught} == {__file__}


def test_keywords_choose_among_a_predicted_datasets_own_rows(tmp_path):
    def run(**keywords):
        return nev_bench.predict(nev_bench.load(data_dir=nev_bench.DEMO, **keywords), "lexical")

    both, expected = run(), nev_bench.score(run(split="calibration", sample=7))
    both["calibration"].to_parquet(tmp_path / "run")
    for predictions in (both, both["calibration"].to_pandas(), tmp_path / "run"):
        assert (
            nev_bench.score(predictions, config="heldout", split="calibration", sample=7)
            == expected
        )
    with pytest.raises(
        nev_bench.BenchError, match="no rows of the split 'calibration'; it has 'test'"
    ):
        nev_bench.score(both["test"], split="calibration")
