"""`train`, with tiny encoders that start from random weights."""

import json
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
import yaml

import nev_bench
import web4_bench
from nevkit.core.errors import BenchError
from tests.support.running import scored
from tools.fixtures.saved_sites import saved_sites
from tools.fixtures.served import served
from tools.fixtures.tiny_encoders import tiny_encoder

pytestmark = pytest.mark.model
QUICK = {"max_steps": 8, "sample": 12}


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    folder = tmp_path_factory.mktemp("train")
    nev_bench.generate(saved_sites(folder / "pages", 7, 6), folder / "steps")
    base = tiny_encoder(folder / "base", hidden_size=64, initializer_range=0.05)
    (base / "README.md").write_text("---\nlicense: apache-2.0\n---\n")
    return {"records": folder / "steps", "base": base, "learning_rate": 0.001}


@pytest.fixture(scope="module")
def trained(given, tmp_path_factory):
    return nev_bench.train(tmp_path_factory.mktemp("model"), max_steps=200, **given)


@pytest.fixture(scope="module")
def rows(given):
    return nev_bench.load(split="test", records=given["records"])


def answers(ds, engine):
    return [json.loads(its) for its in nev_bench.predict(ds, engine)["prediction"]]


def flags(keywords):
    return [str(part) for k, v in keywords.items() for part in (f"--{k.replace('_', '-')}", v)]


def weights(folder):
    return Path(folder, "model.safetensors").read_bytes()


def test_it_learns_what_holds_for_names_that_it_has_never_seen(given, tmp_path):
    draws = random.Random(0)

    def record(_):
        names = ["".join(draws.choices("bcdfghjklm", k=8)) for _ in range(6)]
        html, at = "".join(f"<button>{name}</button>" for name in names), draws.randrange(6)
        return nev_bench.step(f'Press "{names[at]}".', html, target=at + 1)

    records = {split: list(map(record, range(60))) for split in ("train", "test")}
    nev_bench.train(tmp_path, **given | {"records": records})
    test = nev_bench.load(split="test", records=records)
    before, after = (
        nev_bench.score(nev_bench.predict(test, f"hf:{its}"))["steps_fully_right"]
        for its in (given["base"], tmp_path)
    )
    assert before < 0.4 < 0.9 < after


def test_it_keeps_its_best_checkpoint_and_its_temperature(given, trained):
    scores = {its["step"]: its["score"] for its in trained["checkpoints"]}
    assert list(scores) == [50, 100, 150, 200]
    held_out = nev_bench.load(split="calibration", records=given["records"])
    saved = nev_bench.predict(held_out, f"hf:{trained['path']}")
    result, (source,) = nev_bench.score(saved), trained["sources"]
    assert result["steps_fully_right"] == pytest.approx(max(scores.values()))
    assert result["signature"] == source["held_out_signature"]
    assert result["ece"] == pytest.approx(source["ece"], abs=1e-3)
    assert source["ece"] != source["ece_before"]


def test_the_folder_is_a_standard_one(given, trained):
    from transformers import AutoModelForSequenceClassification

    folder = Path(trained["path"])
    assert {its.suffix for its in folder.iterdir()} <= {".json", ".md", ".safetensors", ".txt"}
    assert len({its.stat().st_mode for its in folder.iterdir()}) == 1
    _, loading = AutoModelForSequenceClassification.from_pretrained(
        folder, output_loading_info=True
    )
    assert not any(loading.values())
    config = json.loads((folder / "config.json").read_text())
    assert config["nev_bench"]["temperature"] == trained["temperature"] != 1
    _, header, card = (folder / "README.md").read_text().split("---\n", 2)
    assert yaml.safe_load(header)["library_name"] == "transformers"
    (source,) = trained["sources"]
    for fact in ("apache-2.0", source["signature"][-12:], f"{source['score_ci'][0] * 100:.1f} to"):
        assert fact in card
    for file in folder.glob("*.[jm][sd]*"):
        assert str(given["base"].parent) not in file.read_text(), file


def test_the_same_answers_loaded_by_name_and_served(trained, rows):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    path = trained["path"]
    pair = (
        AutoModelForSequenceClassification.from_pretrained(path),
        AutoTokenizer.from_pretrained(path),
    )
    expected = answers(rows, f"hf:{path}")
    assert answers(rows, pair) == expected
    with served("--engine", f"hf:{path}") as server:
        found = [its.get("answers", its) for its in answers(rows, server.url)]
    for own, other in zip(expected, found, strict=True):
        for name, answer in own.items():
            key = "noul" if answer["type"] == "noul" else "probabilities"
            assert other[name].get("choice") == answer.get("choice")
            assert other[name][key] == pytest.approx(answer[key], abs=1e-4)


def test_the_order_of_the_options_changes_nothing(trained, rows):
    draws = random.Random(0)

    def shuffled(row):
        request = json.loads(row["request"])
        draws.shuffle(request["state"]["elements"])
        for question in request["questions"].values():
            options = list(question["criteria"].items())
            question["criteria"] = dict(draws.sample(options, len(options)))
        return {"request": json.dumps(request)}

    engine, changed = f"hf:{trained['path']}", rows.map(shuffled)
    assert changed["request"][:] != rows["request"][:]
    assert answers(changed, engine) == answers(rows, engine)


@pytest.mark.parametrize(("n_late", "by"), [(100, None), (900, "teacher")])
def test_a_part_of_a_pass_has_late_rows_and_a_teacher_drowns_no_labels(given, n_late, by):
    from nevkit.training.train.base import load_base
    from nevkit.training.train.examples import Examples

    examples = Examples(load_base(str(given["base"]), 0), 0)
    for word in ["save"] * 100 + ["help"] * n_late:
        record = nev_bench.step(word, "<button>Home</button><button>Next</button>", target="1")
        for question in record["questions"].values():
            question["labelled_by"] = by if word == "help" else None
        examples.add(record)
    counts = Counter(tuple(examples[index].encoded.context) for index in range(60))
    assert len(counts) == 2
    assert min(counts.values()) > 15


def test_the_seed_decides(given, tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        nev_bench.train(tmp_path / name, seed=seed, **given, **QUICK)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_a_killed_training_resumes_to_the_same_model(given, trained, tmp_path, capsys):
    out, asked = tmp_path / "model", given | {"max_steps": 200}
    command = [sys.executable, "-m", "nevkit", "train", "nev", "--out", out, *flags(asked)]
    with subprocess.Popen(command) as process:
        while not (out / "checkpoints/checkpoint-50/trainer_state.json").exists():
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(0.05)
        process.kill()
    assert not (out / "config.json").exists()
    unfinished = out / "checkpoints/checkpoint-150"
    unfinished.mkdir()
    (unfinished / "trainer_state.json").write_text('{"global_st')
    assert nev_bench.train(out, **asked)["checkpoints"] == trained["checkpoints"]
    assert "Resuming from" in capsys.readouterr().err
    assert weights(out) == weights(trained["path"])


def test_a_folder_is_not_overwritten_unasked(given, tmp_path, capsys):
    first = nev_bench.train(tmp_path, **given, **QUICK)
    before = weights(tmp_path)
    assert nev_bench.train(tmp_path, **given, **QUICK) == first
    assert "trained already" in capsys.readouterr().err
    with pytest.raises(BenchError, match=r"differs in its seed.*--overwrite"):
        nev_bench.train(tmp_path, seed=1, **given, **QUICK)
    assert weights(tmp_path) == before
    (tmp_path / "model.safetensors").unlink()
    nev_bench.train(tmp_path, **given, **QUICK)
    assert weights(tmp_path) == before
    with pytest.raises(BenchError, match="is the base"):
        nev_bench.train(tmp_path, overwrite=True, **given | {"base": tmp_path})
    nev_bench.train(tmp_path, seed=1, overwrite=True, **given, **QUICK)
    assert weights(tmp_path) != before
    with pytest.raises(BenchError, match="not a training's folder"):
        nev_bench.train(given["base"], overwrite=True, **given)


def test_a_temperature_that_says_little_is_warned_about():
    from nevkit.systemone.temperature import fit_temperature
    from nevkit.training.train.held_out import doubts_about

    right, wrong = ([0.0, -1.0], [0]), ([0.0, -1.0], [1])
    assert not doubts_about(fit_temperature([right, right, wrong]))
    for observed in ([right], [wrong]):
        assert "end of its range" in doubts_about(fit_temperature(observed))[0]
    assert "too few" in doubts_about(None)[0]


def test_two_processes_train_under_accelerate(given, tmp_path):
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    launch += ["--num_processes", "2", "--main_process_ip", "127.0.0.1", "--main_process_port", "0"]
    own = ["train", "nev", "--out", tmp_path / "two", "--format", "json", "--batch-size", "4"]
    done = subprocess.run(
        [*launch, "-m", "nevkit", *own, *flags(given | QUICK)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    record = json.loads((tmp_path / "two/training.json").read_text())
    assert record["settings"]["processes"] == 2
    # Two batches of 4 are one of 8, if the gradients are shared.
    two, one = json.loads(done.stdout), nev_bench.train(tmp_path / "one", **given, **QUICK)
    assert two["checkpoints"] == one["checkpoints"]
    assert two["sources"][0]["ece_before"] == pytest.approx(one["sources"][0]["ece_before"], 1e-2)


def test_several_sources_at_once(given, tmp_path, cli):
    nev_bench.export(tmp_path / "demo.jsonl", data_dir=nev_bench.DEMO)
    more = ["--records", tmp_path / "demo.jsonl", "--out", tmp_path / "model"]
    outcome = scored(cli, "train", "nev", *flags(given | QUICK), *more)
    first, second = outcome["sources"]
    assert (first["held_out"], second["held_out"]) == ("the split calibration", "whole sites")
    assert second["rows"] + second["held_out_rows"] == 12


def test_web4_with_a_teacher(given, tmp_path):
    asked = {"base": given["base"], "max_steps": 2, "data_dir": web4_bench.DEMO, "sample": 8}
    dev = web4_bench.load(split="dev", data_dir=web4_bench.DEMO)
    alone = web4_bench.train(tmp_path / "a", **asked)
    taught = web4_bench.train(tmp_path / "b", teacher=web4_bench.predict(dev, "rules"), **asked)
    assert taught["examples"] > 2 * alone["examples"]
    assert taught["sources"][0]["metric"] == "raw_accuracy"


def test_a_base_that_is_no_bert_reads_pairs(given, tmp_path, rows):
    base = tiny_encoder(tmp_path / "base", "ElectraForMaskedLM", num_labels=2)
    nev_bench.train(tmp_path / "model", **given | {"base": base}, **QUICK)
    config = json.loads((tmp_path / "model/config.json").read_text())
    assert config["nev_bench"]["layout"] == "pairs"
    result = nev_bench.score(nev_bench.predict(rows.select(range(3)), f"hf:{tmp_path / 'model'}"))
    assert (result["n_unanswered"], result["n_invalid"]) == (0, 0)


def test_what_must_not_be_trained_on_is_refused_first(given, tmp_path):
    steps, out = given["records"], tmp_path / "model"
    nev_bench.export(tmp_path / "e.jsonl", split="test", allow_test=True, data_dir=nev_bench.DEMO)
    broken = shutil.copytree(steps, tmp_path / "broken")
    lines = (broken / "train.jsonl").read_text().splitlines()
    record = json.loads(lines[40])
    next(iter(record["questions"].values()))["label"] = "nothing"
    (broken / "train.jsonl").write_text("\n".join([*lines[:40], json.dumps(record), *lines[41:]]))
    for changes, message in [
        ({"split": "test"}, "`test` is a test split.*Train on `train`"),
        ({"records": steps / "test.jsonl"}, "named as a test split"),
        ({"records": tmp_path / "e.jsonl"}, "is from a test split"),
        ({"records": broken}, "train.jsonl.*41"),
        ({"records": [json.loads(lines[0])]}, "at least two"),
        ({"config": "miniwob"}, "no System One questions to train on"),
        ({"max_steps": 0}, "max_steps is 0"),
        ({"base": tmp_path}, "Cannot load"),
        ({"base": tmp_path / "mistyped"}, "no such folder"),
    ]:
        with pytest.raises(BenchError, match=message):
            nev_bench.train(out, **given | changes)
        assert not out.exists()
