import json
import shutil
from dataclasses import replace
from pathlib import Path

import datasets
import evaluate
import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard

import nev_bench
from nevkit.cli.main import main
from nevkit.core import registry
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.hf.api import build
from nevkit.hf.columns import stored
from nevkit.hf.manifest import MANIFEST, read_manifest
from nevkit.predictions.selection import Selection

pytestmark = pytest.mark.slow

DEMO = nev_bench.DEMO
every_benchmark = pytest.mark.parametrize("benchmark", registry.BENCHMARKS)


def record(state="a page", **meta):
    return {"state": state, "questions": {"done": {"type": "noul", "label": True}}, "_meta": meta}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@every_benchmark
def test_every_config_and_split_holds_the_benchmarks_own_rows(built, benchmark):
    declared, folder = registry.benchmark(benchmark), built[benchmark]
    assert datasets.get_dataset_config_names(str(folder)) == [
        its.config for its in declared.public_configs
    ]
    for config in (its.config for its in declared.public_configs):
        loaded = datasets.load_dataset(str(folder), config)
        selection = Selection.of(benchmark, {"config": config, "data_dir": DEMO})
        assert tuple(loaded) == selection.chosen.splits(selection.data_options)
        for split, ds in loaded.items():
            rows = replace(selection, config=config, split=(split,)).rows()
            assert ds.to_list() == [stored(selection.chosen, row) for row in rows]


@every_benchmark
def test_its_rows_score_the_same(built, benchmark):
    selection = Selection.of(benchmark, {"split": "test", "data_dir": DEMO})
    baseline = next(iter(selection.benchmark.baselines(selection.task).values()))
    predictions = [baseline(row) for row in selection.rows()]
    first, second = (
        evaluate.load(benchmark).compute(predictions=predictions, references=ds["reference"])
        for ds in (
            datasets.load_dataset(str(built[benchmark]), split="test"),
            datasets.load_dataset(benchmark, split="test", data_dir=DEMO),
        )
    )
    assert first == second
    assert first["n_rows"] == len(predictions)


@every_benchmark
def test_building_again_gives_the_same_bytes(built, benchmark, tmp_path):
    for _ in range(2):
        build(benchmark, tmp_path / "again", data_dir=DEMO)
        assert contents(tmp_path / "again") == contents(built[benchmark])
    assert [path.name for path in tmp_path.iterdir()] == ["again"]


@every_benchmark
def test_the_card(built, benchmark):
    card = DatasetCard.load(built[benchmark] / "README.md")
    headings = " ".join(line for line in card.text.lower().splitlines() if line.startswith("#"))
    assert all(word in headings for word in ("licence", "citation", "flaws"))
    assert card.text.lstrip().startswith("> **Demo data.**")
    assert "no-run" not in card.text
    assert (card.data.license, card.data.configs[0]["default"]) == ("mit", True)
    for shard in read_manifest(built[benchmark]).shards:
        assert f"| `{shard.config}` | `{shard.split}` | {shard.rows:,} |" in card.text


@every_benchmark
def test_the_cards_example_runs(built, benchmark):
    section = (built[benchmark] / "README.md").read_text("utf-8").split("## Loading these")[1]
    load, score = (block.split("```")[0] for block in section.split("```python")[1:])
    *before, last = score.strip().splitlines()
    names = {}
    exec(load.replace("OWNER/NAME", str(built[benchmark])) + "\n".join(before), names)
    assert eval(last, names)["n_unanswered"] == len(names["ds"]) > 0


def test_the_card_names_the_protocol(built, tmp_path):
    assert "protocol `paper`" in (built["wci-bench"] / "README.md").read_text("utf-8")
    written = build("wci", tmp_path, data_dir=DEMO, protocol="current")
    assert "protocol `current`" in (tmp_path / "README.md").read_text("utf-8")
    stored = pq.read_table(tmp_path / written["files"][0]["path"])["reference"][0].as_py()
    assert json.loads(stored)["protocol"] == "current"


def test_own_records_get_no_licence_or_credit_of_upstreams(tmp_path):
    build("nev", tmp_path / "own", records=[record("cut \ud83d", id="a", team="blue")])
    card = DatasetCard.load(tmp_path / "own/README.md")
    assert card.data.license is None
    assert "publisher's own labelled records" in card.text
    (row,) = datasets.load_dataset(str(tmp_path / "own"), split="test")
    assert (row["team"], json.loads(row["request"])["state"]) == ("blue", "cut \ud83d")


def test_changed_data_is_never_served_from_the_cache(tmp_path):
    # The second is rebuilt in place; the third has the same base name.
    for state, name in (("one", "a/data"), ("two", "a/data"), ("six", "b/data")):
        build("nev", tmp_path / name, records=[record(state, id="same")])
        (row,) = datasets.load_dataset(str(tmp_path / name), split="test")
        assert json.loads(row["request"])["state"] == state
        assert len(list((tmp_path / name).rglob("*.parquet"))) == 1


def test_a_build_holds_only_the_ids_of_mind2web(built):
    stored = [pq.read_table(path).to_pylist() for path in built["nev-bench"].glob("mind2web*/*")]
    assert {row["request"] for rows in stored for row in rows} == {"{}"}


@pytest.mark.parametrize("split", ["train", "test_website"])
def test_exported_mind2web_records_are_refused(tmp_path, split):
    records = tmp_path / "records.jsonl"
    nev_bench.export(records, config="mind2web-goal", split=split, allow_test=True, data_dir=DEMO)
    with pytest.raises(BenchError, match=r"records\.jsonl: the row .* holds Mind2Web text"):
        build("nev", tmp_path / "out", records=records)
    assert list(tmp_path.iterdir()) == [records]


@pytest.mark.parametrize("meta", [{"source": "Mind2Web"}, {"action_uid": "1"}, {"id": "m2w_7"}])
def test_mind2web_records_of_another_script_are_refused(tmp_path, meta):
    with pytest.raises(BenchError, match="holds Mind2Web text"):
        build("nev", tmp_path / "out", records=[record(), record("another", **meta)])


@pytest.mark.parametrize("keyword", ["config", "mind2web", "split"])
def test_it_cannot_be_asked_for_other_rows(tmp_path, keyword):
    with pytest.raises(BenchError, match=f"does not take `{keyword}`. It takes: data_dir"):
        build("nev", tmp_path / "out", data_dir=DEMO, **{keyword: "mind2web-goal"})


@pytest.mark.parametrize("name", ["README.md", "heldout/test.jsonl"])
def test_a_folder_of_somebody_elses_is_left_alone(tmp_path, name):
    (tmp_path / "heldout").mkdir()
    (tmp_path / name).write_text("mine")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(BenchError, match="is not an earlier build"):
            build("nev", out, data_dir=DEMO)
    assert contents(tmp_path) == {Path(name): b"mine"}


def test_rebuilding_keeps_what_was_added_and_refuses_to_lose_an_edit(folder):
    (folder / "LICENSE.txt").write_text("mine")
    build("nev", folder, records=[record()])
    assert {path.name for path in folder.iterdir()} == {
        "LICENSE.txt",
        "README.md",
        MANIFEST,
        "eval.yaml",
        "heldout",
    }
    (folder / "README.md").write_text("edited")
    with pytest.raises(BenchError, match=r"README\.md has been edited"):
        build("nev", folder, data_dir=DEMO)
    (folder / "README.md").unlink()
    assert len(build("nev", folder, data_dir=DEMO)["files"]) == 4


def test_a_folder_without_id_lists_builds_its_heldout_steps(folder, tmp_path):
    shutil.copytree(Path(DEMO, "heldout"), tmp_path / "data/heldout")
    with pytest.warns(BenchWarning, match="nothing of mind2web-ids"):
        written = build("nev", folder, data_dir=tmp_path / "data")
    assert [file["config"] for file in written["files"]] == ["heldout", "heldout"]
    assert datasets.get_dataset_config_names(str(folder)) == ["heldout"]
    assert not (folder / "mind2web-ids").exists()


def test_a_failed_build_leaves_the_earlier_one(folder, built, tmp_path):
    data = shutil.copytree(DEMO, tmp_path / "data")
    for path in data.glob("mind2web-ids/m2w_test_domain.*"):
        path.unlink()
    with pytest.raises(BenchError, match="mind2web-ids"):
        build("nev", folder, data_dir=data)
    assert contents(folder) == contents(built["nev-bench"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "has format 2.*Upgrade"),
        ('"config": "heldout"', '"config": "../heldout"', "is damaged"),
        ('"shards"', '"files"', "is damaged"),
    ],
)
def test_a_manifest_that_cannot_be_trusted(folder, old, new, message):
    (folder / MANIFEST).write_text((folder / MANIFEST).read_text().replace(old, new))
    with pytest.raises(BenchError, match=message):
        build("nev", folder, data_dir=DEMO)


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["build", "web4", "--demo", "--out", "."]) == 0
    assert "(demo data)" in capsys.readouterr().out
    assert main(["build", "web4", "--demo", "--out", "README.md/inside"]) == 2
    assert "cannot be written" in capsys.readouterr().err
