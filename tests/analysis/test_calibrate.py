import json

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from nevkit.core import registry
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.hf.api import calibrate, compare, score
from tools.fixtures.steps import answer_with, choice, read_lines, record, write_lines

pytestmark = pytest.mark.slow


def simulated(split, n, temperature, seed):
    """A model whose logits are `temperature` times the true ones."""
    random = np.random.RandomState(seed)
    records, lines = [], []
    for number in range(n):
        logits = random.normal(size=4) * 1.5
        label, sure = random.choice(list("abcd"), p=softmax(logits)), softmax(logits * temperature)
        noul = softmax(logits[:2] * temperature)[1]
        done = {"type": "noul", "label": bool(random.random_sample() < softmax(logits[:2])[1])}
        id = f"{split}{number}"
        records.append(
            {"questions": {"q": choice("abcd", label), "done": done}, "_meta": {"id": id}}
        )
        answers = {"q": answer_with(**dict(zip("abcd", sure, strict=True))), "done": {"noul": noul}}
        lines.append({"id": id, "prediction": answers})
    return records, lines


@pytest.fixture
def files(tmp_path):
    def make(temperature, n=2000):
        for seed, split in enumerate(("calibration", "test")):
            records, lines = simulated(split, n, temperature, seed)
            write_lines(tmp_path / f"heldout/{split}.jsonl", records)
            write_lines(tmp_path / f"{split}.jsonl", lines)
        return tmp_path / "test.jsonl", {
            "fit": tmp_path / "calibration.jsonl",
            "data_dir": tmp_path,
        }

    return make


@pytest.mark.parametrize("temperature", [0.5, 2.5])
def test_a_known_temperature_is_recovered(temperature, files):
    test, keywords = files(temperature)
    found = calibrate("nev", test, max_error=0.1, **keywords)
    assert found["temperature"] == pytest.approx(temperature, rel=0.08)
    assert found["after"]["ece"] < 0.03 < 0.08 < found["before"]["ece"]
    for line in (found, *found["by_kind"].values()):
        assert line["after"]["nll"] < line["before"]["nll"]
    assert found["error"] == pytest.approx(0.1, abs=0.025)
    assert 0.1 < found["coverage"] < 0.9
    assert found["warnings"] == []


def test_the_fit_is_scipys_minimum_on_real_predictions(reference):
    folder = reference / "systemone"
    answers = {line["id"]: line["answers"] for line in read_lines(folder / "predictions.jsonl")}
    observed = []
    for found in read_lines(folder / "records.jsonl"):
        question, answer = found["questions"]["decision"], answers[found["_meta"]["id"]]["decision"]
        given = answer.get("probabilities") or {False: 1 - answer["noul"], True: answer["noul"]}
        p = np.array(list(given.values()))
        observed.append(
            (np.log(np.maximum(p / p.sum(), 1e-9)), list(given).index(question["label"]))
        )
    best = minimize_scalar(
        lambda t: -np.mean([log_softmax(logits / t)[label] for logits, label in observed]),
        bounds=(0.25, 4),
        options={"xatol": 1e-9},
    )
    with pytest.warns(BenchWarning, match="also the fit rows"):
        fitted = calibrate("nev", folder / "predictions.jsonl", records=folder / "records.jsonl")
    assert fitted["temperature"] == pytest.approx(best.x, rel=1e-6)
    assert fitted["after"]["nll"] == pytest.approx(best.fun)


def test_tempered_predictions_are_written_and_keep_their_accuracy(files, cli, tmp_path):
    test, keywords = files(2.5, 100)
    both = tmp_path / "both.jsonl"
    both.write_bytes(test.read_bytes() + keywords["fit"].read_bytes())
    command = ("calibrate", "nev", both, "--data", tmp_path, "--format", "json", "--out")
    for _ in range(2):
        status, out, _ = cli(*command, tmp_path / "t.jsonl.gz")
        assert status == 0
    found = json.loads(out)
    assert found["temperature"] == calibrate("nev", test, **keywords)["temperature"]
    tempered = score("nev", tmp_path / "t.jsonl.gz", data_dir=tmp_path, split="test")
    assert tempered["ece"] == found["after"]["ece"]
    assert tempered["accuracy"] == score("nev", test, data_dir=tmp_path)["accuracy"]
    before = test.read_bytes()
    assert (cli(*command, test)[0], test.read_bytes()) == (2, before)


def test_a_model_that_is_always_wrong_reaches_the_end_of_the_range():
    records = [{"questions": {"q": choice("ab", "a")}, "_meta": {"id": "1"}}]
    found = calibrate("nev", {"1": {"q": answer_with(a=0.01, b=0.99)}}, records=records)
    assert "end of its range" in found["warnings"][1]
    assert (found["threshold"], found["coverage"]) == (None, 0)
    assert "No confidence" in str(found)


def test_bare_values_and_replies_cannot_be_calibrated(cli, tmp_path):
    with pytest.raises(BenchError, match="bare values"):
        calibrate("nev", {"1": {"operation": "CLICK"}}, records=[record("1")])
    cli("run", "wci", "--demo", "--engine", "first", "--out", tmp_path / "p")
    assert "nothing to calibrate" in cli("calibrate", "wci", tmp_path / "p", "--demo")[2]


def test_web4_is_fitted_on_dev(cli, tmp_path):
    cli("run", "web4", "--demo", "--engine", "lexical", "--repeats", 2, "--out", tmp_path / "p")
    flags = ("--demo", "--format", "json")
    found = json.loads(cli("calibrate", "web4", tmp_path / "p", "--out", tmp_path / "t", *flags)[1])
    assert found["fit_split"] == "dev"
    before, after = (json.loads(cli("score", "web4", tmp_path / name, *flags)[1]) for name in "pt")
    assert before["raw_accuracy"] == after["raw_accuracy"]
    assert (before["ece"], after["ece"]) == (found["before"]["ece"], found["after"]["ece"])


@pytest.mark.parametrize("case", ["invalid-missing", "boundaries", "flips-3"])
def test_tempering_keeps_what_web4_makes_of_each_answer(case, reference, tmp_path):
    path, data = reference / f"web4/cases/{case}.submission.jsonl.gz", reference / "web4/data/v1"
    found = calibrate("web4", path, data_dir=data, out=tmp_path / "t")
    before, after = (score("web4", file, data_dir=data) for file in (path, tmp_path / "t"))
    for name in ("raw_accuracy", "n_invalid", "n_unanswered"):
        assert after[name] == before[name]
    assert (before["ece"], after["ece"]) == (found["before"]["ece"], found["after"]["ece"])
    assert after.options["meta"]["engine"] == before.options["meta"]["engine"]
    assert after["meets_challenge"] is not None


def test_a_tempered_web4_run_is_submitted_with_its_refusals_and_usage(cli, tmp_path):
    cli("run", "web4", "--demo", "--engine", "lexical", "--repeats", 2, "--out", tmp_path / "p")
    meta, *lines = read_lines(tmp_path / "p")
    lines[1] |= {"prediction": None, "error": "refused"}
    for answer in lines[-2]["prediction"].values():
        answer.get("probabilities", {"none": 0}).popitem()
    write_lines(tmp_path / "p", [meta, *(line | {"input_tokens": 100} for line in lines)])
    calibrate("web4", tmp_path / "p", data_dir=registry.demo_folder("web4"), out=tmp_path / "t")
    scores = []
    for name in "pt":
        flags = ("--demo", "--name", name, "--out", tmp_path / "entries")
        assert cli("submit", "web4", tmp_path / name, *flags)[0] == 0
        scores.append(json.loads((tmp_path / f"entries/{name}.json").read_text())["score"])
    assert scores[0]["answers"]["invalid"] > 0
    assert scores[0]["usage"]["inputTokensPerItem"] == 100
    assert [scores[1][key] for key in ("answers", "usage")] == [
        scores[0][key] for key in ("answers", "usage")
    ]


def test_an_unfinished_run_stays_unfinished(files, tmp_path):
    test, keywords = files(2.5, 100)
    half = write_lines(tmp_path / "half.jsonl", read_lines(test)[:50])
    assert len(calibrate("nev", half, out=tmp_path / "t", **keywords).predictions) == 50
    assert score("nev", tmp_path / "t", data_dir=tmp_path)["n_unanswered"] == 50
    assert compare("nev", test, tmp_path / "t", data_dir=tmp_path)["n_rows"] == 50


def test_another_model_s_fit_rows_and_mixed_answers_are_warned_about(files, tmp_path):
    test, keywords = files(2.5, 100)
    write_lines(test, [{"meta": {"model": "a", "mixed": "it was swapped"}}, *read_lines(test)])
    write_lines(keywords["fit"], [{"meta": {"model": "b"}}, *read_lines(keywords["fit"])])
    mixed, other = calibrate("nev", test, out=tmp_path / "t", **keywords)["warnings"]
    assert "it was swapped" in mixed
    assert "different models ('a', 'b')" in other
    assert "it was swapped" in score("nev", tmp_path / "t", data_dir=tmp_path)["warnings"][0]
