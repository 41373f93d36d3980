"""What every version has stored must still open, and score the same.

`tools/format_samples.py` writes a version's samples. When a test fails on those of a released
version, fix the reader and leave the samples alone.
"""

import importlib
import json
import runpy
import shutil
from pathlib import Path

import datasets
import evaluate
import pytest

import nev_bench
from nevkit.hf.manifest import MANIFEST
from nevkit.training.generate.rule import RULE
from nevkit.training.train.folder import Folder

SAMPLES = Path(__file__).with_name("samples")
TOOL = Path(__file__).parents[2] / "tools" / "format_samples.py"
every_version = pytest.mark.parametrize(
    "version", sorted(path.parent for path in SAMPLES.glob("*/built")), ids=lambda path: path.name
)
every_run = pytest.mark.parametrize(
    "run",
    sorted(path.parent for path in SAMPLES.glob("*/*/predictions.jsonl")),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)


def lines_of(path):
    return path.read_text("utf-8").removesuffix("\n").split("\n")


def check_score(found, path):
    """A later version may add figures."""
    expected = json.loads(path.read_text())
    assert expected["n_rows"] > 0 == expected["n_unanswered"]
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)


@every_run
def test_stored_references_score_through_evaluate(run):
    references = lines_of(run / "references.jsonl")
    _, *lines = map(json.loads, lines_of(run / "predictions.jsonl"))
    by_id = {line["id"]: line["prediction"] for line in lines}
    predictions = [by_id[json.loads(reference)["id"]] for reference in references]
    metric = evaluate.load(run.name.partition(".")[0])
    found = metric.compute(predictions=predictions, references=references, flat=True)
    check_score(found, run / "score.json")


@every_run
def test_a_stored_predictions_file_scores(run):
    module = importlib.import_module(run.name.partition(".")[0])
    ds = datasets.Dataset.from_dict({"reference": lines_of(run / "references.jsonl")})
    check_score(module.score(run / "predictions.jsonl", ds, flat=True), run / "score.json")


@every_version
def test_a_stored_export_and_a_stored_build_load_and_score(version):
    for ds in (
        nev_bench.load(split="test", records=version / "export.jsonl"),
        datasets.load_dataset(str(version / "built"), split="test"),
    ):
        found = nev_bench.score(nev_bench.predict(ds, "first"), flat=True)
        check_score(found, version / "first.score.json")


@every_version
def test_a_stored_build_and_export_are_still_known_as_ours(version, tmp_path):
    copy = shutil.copytree(version, tmp_path / "copy")
    assert MANIFEST in nev_bench.push(copy / "built", "me/data", dry_run=True)["files"]
    nev_bench.export(copy / "export.jsonl", data_dir=nev_bench.DEMO, sample=5)
    nev_bench.build(copy / "built", records=copy / "export.jsonl")
    assert len(datasets.load_dataset(str(copy / "built"), split="test")) == 5


@pytest.mark.parametrize("crawl", sorted(SAMPLES.glob("crawl-*.jsonl")), ids=lambda path: path.name)
def test_a_stored_crawl_gives_steps_from_all_its_pages(crawl, tmp_path):
    nev_bench.generate(crawl, tmp_path)
    records = [json.loads(line) for path in tmp_path.glob("*.jsonl") for line in lines_of(path)]
    titles = {json.loads(line)["title"] for line in lines_of(crawl)}
    assert {record["state"]["page"]["title"] for record in records} == titles


@pytest.mark.parametrize("folder", sorted(SAMPLES.glob("generated-*")), ids=lambda path: path.name)
def test_stored_steps_score_and_are_still_known_as_ours(folder, tmp_path):
    run = nev_bench.predict(nev_bench.load(split="train", records=folder), "first")
    check_score(nev_bench.score(run, flat=True), folder / "first.score.json")
    copy = shutil.copytree(folder, tmp_path / "copy")
    nev_bench.generate(SAMPLES / "crawl-1.jsonl", copy, seed=1)
    assert json.loads((copy / "generated.json").read_text())["seed"] == 1


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("probe-*.jsonl")), ids=lambda path: path.name)
def test_a_stored_probe_is_reported_and_its_requests_are_still_the_same(file, tmp_path):
    def requests(path):
        return {line["id"]: line["request"] for line in map(json.loads, lines_of(path)[1:])}

    rows, out = {"sample": 3, "data_dir": nev_bench.DEMO}, tmp_path / "probe.jsonl"
    nev_bench.probe(engine="first", out=out, shuffles=1, **rows)
    assert requests(out) == requests(file), "a stored probe could not be resumed"
    run = nev_bench.predict(nev_bench.load(split="test", **rows), "first")
    assert "With the options in another order" in nev_bench.report(run, probes=file).html


def test_the_rule_gives_the_bytes_that_its_version_stands_for(tmp_path):
    runpy.run_path(str(TOOL))["write_generated"](tmp_path)
    written, stored = (lines_of(its / "generated.json") for its in (tmp_path, SAMPLES / RULE))
    assert written == stored, "raise the rule's version, and write its sample"


def test_a_trained_model_is_shown_the_texts_that_it_learnt():
    expected = json.loads((SAMPLES / "model-1/expected.json").read_text())
    assert runpy.run_path(str(TOOL))["texts_of"](SAMPLES / "model-1") == expected["texts"]


@pytest.mark.model
def test_a_trained_model_answers_as_it_did(tmp_path):
    expected = json.loads((SAMPLES / "model-1/expected.json").read_text())
    found = runpy.run_path(str(TOOL))["probabilities_of"](SAMPLES / "model-1", tmp_path)
    assert found == pytest.approx(expected["probabilities"], abs=1e-4)
    record = json.loads((tmp_path / "training.json").read_text())
    assert Folder(tmp_path).begin(record["settings"], overwrite=False) == record["outcome"]


def formats_of(version):
    def first(pattern):
        return {p.parent.name: json.loads(lines_of(p)[0]) for p in version.glob(pattern)}

    return {
        "reference": {run: r["format"] for run, r in first("*/references.jsonl").items()},
        "predictions": {
            run: p["meta"]["format"] for run, p in first("*/predictions.jsonl").items()
        },
        "export": first("export.jsonl")[version.name]["_meta"]["export"]["format"],
        "build": json.loads((version / "built" / MANIFEST).read_text())["format"],
    }


def test_the_formats_that_this_version_writes_have_samples(tmp_path):
    runpy.run_path(str(TOOL))["main"](tmp_path)
    (written,) = tmp_path.iterdir()
    stored = [formats_of(path.parent) for path in SAMPLES.glob("*/built")]
    assert formats_of(written) in stored, "run tools/format_samples.py"
