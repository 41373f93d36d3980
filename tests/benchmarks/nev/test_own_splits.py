"""`records=` as a folder or a mapping of splits, through every function and command."""

import gzip
import json
import warnings

import datasets
import pandas as pd
import pytest

import nev_bench
from nevkit.core.errors import BenchError, BenchWarning
from tools.fixtures.steps import answered, lines, read_lines, record, write_lines

SIZES = {"train": 6, "calibration": 5, "test": 4}
RULE = {"rule": "generated-steps-1", "labelled_by": "rule"}


def records_of(split, numbered=False, **meta):
    """`numbered` counts each split's ids from 1."""
    found = []
    for n in range(1, SIZES[split] + 1):
        about = {"website": f"{split}.example", "kind": ("twin", "plain")[n % 2], **meta}
        found.append(record(f"{split}{n}", target=str(1 + n % 3), **about))
        found[-1]["_meta"] |= {"id": n} if numbered else {}
    return found


def write_folder(path, splits=SIZES, **how):
    for split in splits:
        write_lines(path / f"{split}.jsonl", records_of(split, **how))
    (path / "generated.json").write_text("{}")
    return path


def answers(*splits, skill=2.0):
    records = [its for split in splits for its in records_of(split)]
    return dict(zip((r["_meta"]["id"] for r in records), answered(records, 0, skill), strict=True))


def as_table(records):
    return pd.DataFrame([{k: json.dumps(v) for k, v in its.items()} for its in records])


def sizes(ds):
    return {str(split): len(part) for split, part in ds.items()}


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "steps")


def test_a_folder_loads_as_its_splits(folder):
    with warnings.catch_warnings():
        warnings.simplefilter("error", BenchWarning)
        ds = datasets.load_dataset("nev-bench", records=folder)
    assert list(sizes(ds).items()) == list(SIZES.items())
    assert not ds["test"].info.license
    assert not ds["test"].info.citation
    alone = nev_bench.load(records=folder / "test.jsonl", split="test")
    assert ds["test"][:] == alone[:]


@pytest.mark.slow
def test_splits_stream(folder):
    expected = list(nev_bench.load(records=folder, split="train"))
    for given in (folder, {"train": iter(records_of("train"))}):
        assert list(nev_bench.load(records=given, streaming=True)["train"]) == expected


@pytest.mark.slow
def test_a_changed_folder_is_loaded_again(folder):
    nev_bench.load(records=folder)
    write_lines(folder / "train.jsonl", records_of("train")[:2])
    assert sizes(nev_bench.load(records=folder)) == SIZES | {"train": 2}
    (folder / "train.jsonl").unlink()
    (folder / "calibration.jsonl").rename(folder / "train.jsonl")
    assert sizes(nev_bench.load(records=folder)) == {"train": 5, "test": 4}


@pytest.mark.slow
def test_every_form_gives_the_same_rows(folder, tmp_path):
    train, calibration, test = map(records_of, SIZES)
    (other := tmp_path / "other").mkdir()
    (other / "Train.jsonl.gz").write_bytes(gzip.compress(lines(train).encode()))
    as_table(calibration).to_parquet(other / "calibration.parquet")
    as_table(test).to_csv(other / "test.csv", index=False)
    mixed = {"test": iter(test), "train": folder / "train.jsonl"}
    mixed["calibration"] = as_table(calibration)
    tables = {its: datasets.Dataset.from_pandas(as_table(records_of(its))) for its in SIZES}
    expected = [(split, part[:]) for split, part in nev_bench.load(records=folder).items()]
    for given in (other, mixed, datasets.DatasetDict(tables)):
        ds = datasets.load_dataset("nev-bench", records=given)
        assert [(split, part[:]) for split, part in ds.items()] == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "a folder with no split in it. Name"),
        (["dev.jsonl", "notes.txt"], "no split in it, only 'dev.jsonl'. Name"),
        (["test.jsonl", "test.csv"], "two files for the split `test`: 'test.csv' and 'test.jsonl'"),
        (["test.jsonl"], "test.jsonl: there is no record in it"),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, names, message):
    for name in names:
        (tmp_path / name).touch()
    with pytest.raises(BenchError, match=message):
        nev_bench.load(records=tmp_path)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "with no key"),
        ({"test": [], "validation": []}, "the key 'validation'. Its keys must be splits"),
        (record("a"), "the key 'state'.* a list of records"),
        ({"test": [record("a"), 3]}, r"records\['test'\]\[1\]: not a record"),
        ({"test": [record("a"), record("a")]}, "the id 'a' is already used"),
    ],
)
def test_a_bad_mapping_is_refused(given, message):
    with pytest.raises(BenchError, match=message):
        nev_bench.load(records=given)


def test_a_misnamed_split_is_warned_of(folder):
    odd = ["calibraton.csv", "dev.jsonl", "test.xlsx", "train-2.jsonl", "validation.jsonl"]
    for name in (*odd, "run.jsonl", "train.py", "._test.jsonl"):
        (folder / name).touch()
    with pytest.warns(BenchWarning, match=f"not read as a split: {str(odd)[1:-1]}. Name"):
        nev_bench.score(answers("test"), records=folder)


def test_a_score_is_of_test_and_by_kind(folder):
    result = nev_bench.score(answers(*SIZES), records=folder)
    assert "|split:test|data:custom|" in result["signature"]
    assert {kind: its["n_rows"] for kind, its in result["by_kind"].items()} == {
        "plain": 2,
        "twin": 2,
    }
    assert nev_bench.score(answers("train"), records=folder)["n_rows"] == 6
    assert "by_kind" not in nev_bench.score({"a": None}, records=[record("a")])


def test_calibrate_fits_on_calibration(folder):
    found = nev_bench.calibrate(answers(*SIZES), records=folder)
    assert (found["fit_split"], found["fit_questions"], found["questions"]) == (
        "calibration",
        10,
        8,
    )


@pytest.mark.slow
@pytest.mark.parametrize("numbered", [False, True])
def test_one_run_of_all_splits_serves_every_function(tmp_path, numbered):
    import evaluate

    folder, out = write_folder(tmp_path / "steps", numbered=numbered), tmp_path / "run.jsonl"
    ds = nev_bench.load(records=folder)
    run = nev_bench.predict(ds, "lexical", out=out)
    saved = out.read_bytes()
    nev_bench.predict(ds, "lexical", out=out)
    assert out.read_bytes() == saved
    test = run["test"]
    metric = evaluate.load("nev-bench")
    expected = metric.compute(predictions=test["prediction"], references=test["reference"])
    for given, keywords in ((run, {}), (out, {"records": folder})):
        result = nev_bench.score(given, **keywords)
        assert (result["signature"], result["warnings"]) == (expected["signature"], [])
        assert result["by_kind"] == expected["by_kind"]
        found = nev_bench.calibrate(given, **keywords)
        assert (found["fit_split"], found["questions"]) == ("calibration", 8)
        assert nev_bench.compare(given, given, **keywords)["n_rows"] == 4
        assert [row["rank"] for row in nev_bench.leaderboard(given, **keywords)["rows"]] == [1]
        assert "By kind" in nev_bench.report(given, **keywords).html
        taught = nev_bench.export(tmp_path / "taught.jsonl", records=folder, teacher=given)
        assert (taught["split"], taught["questions_with_teacher"]) == ("train", 12)


@pytest.mark.slow
def test_the_commands(folder, tmp_path, cli):
    def printed(command, *more):
        status, out, err = cli(command, "nev", "--records", folder, "--format", "json", *more)
        assert status == 0, err
        return json.loads(out)

    a, b, fit = (tmp_path / f"{name}.jsonl" for name in ("a", "b", "fit"))
    assert printed("run", "--engine", "lexical", "--out", a, "--sample", 2)["n_rows"] == 2
    assert printed("run", "--engine", "lexical", "--out", a)["n_rows"] == 4
    printed("run", "--engine", "first", "--out", b)
    printed("run", "--engine", "lexical", "--out", fit, "--split", "calibration")
    assert printed("score", fit)["n_rows"] == 5
    assert printed("compare", a, b)["paired"]
    assert printed("calibrate", a, "--fit", fit)["fit_split"] == "calibration"
    assert all(row["rank"] for row in printed("leaderboard", a, b)["rows"])
    assert printed("export", "--out", tmp_path / "train.jsonl")["records"] == 6


def test_ids_that_splits_share_never_join(tmp_path):
    folder = write_folder(tmp_path, numbered=True)
    with pytest.warns(BenchWarning, match=r"5 of the ids are in more than one split.*'test/1'"):
        assert nev_bench.score({"calibration/1": None}, records=folder)["n_rows"] == 5
    for split in (None, "test"):
        with pytest.raises(BenchError, match=r"none of its ids, such as '1',.*such as 'test/1'"):
            nev_bench.score({"1": None}, records=folder, split=split)


def test_a_shared_request_renames_only_its_own_rows():
    shared, other = record(), record(options=4)
    ds = nev_bench.load(records={"train": [shared, other], "test": [shared]})
    alone = nev_bench.load(records=[shared, other], split="test")["id"]
    assert [*ds["train"]["id"], *ds["test"]["id"]] == [
        f"train/{alone[0]}",
        alone[1],
        f"test/{alone[0]}",
    ]


def test_audit_looks_between_all_splits():
    splits = {split: records_of(split) for split in SIZES}
    overlaps = {"duplicates_across", "shared_sites"}
    assert not overlaps & set(nev_bench.audit(records=splits)["raised"])
    splits["calibration"].append(splits["train"][0])
    found = {its["check"]: its for its in nev_bench.audit(records=splits)["findings"]}
    for check in overlaps:
        assert found[check]["raised"]
        assert [pair for pair, n in found[check]["figures"].items() if n] == [
            "calibration in train"
        ]


def test_own_runs_are_ranked_among_themselves(folder):
    def scored(given, **keywords):
        return nev_bench.score(given, **{"records": folder} | keywords)

    runs = {
        "silent": scored(dict.fromkeys(answers("test"))),
        "good": scored(answers("test", skill=1e6)),
        "tuning": scored(answers("calibration")),
        "elsewhere": scored(answers("test"), records={"test": records_of("test", note="b")}),
    }
    board = nev_bench.leaderboard(runs)
    assert [(row["rank"], row["name"], row["not_comparable"]) for row in board["rows"]] == [
        (1, "good", []),
        (2, "silent", []),
        (None, "elsewhere", ["other data than silent"]),
        (None, "tuning", ["split calibration, not test"]),
    ]
    assert "Nothing is published" in str(nev_bench.leaderboard(records=folder))


def test_own_runs_without_steps_are_ranked():
    records = {"test": [record("a", operation=None, done=True)]}
    runs = {
        str(done): nev_bench.score({"a": {"done": done}}, records=records) for done in (False, True)
    }
    rows = nev_bench.leaderboard(runs)["rows"]
    assert [(row["rank"], row["name"]) for row in rows] == [(1, "True"), (2, "False")]


def test_export_writes_train_and_guards_test(folder, tmp_path):
    out = tmp_path / "out" / "train.jsonl"
    assert "(train, your own records)" in str(nev_bench.export(out, records=folder))
    assert [its["_meta"]["id"] for its in read_lines(out)] == list(answers("train"))
    for given in (out.parent, {"train": out}):
        with pytest.raises(BenchError, match="both the records and the output"):
            nev_bench.export(out, records=given)
    for keywords in ({"records": folder, "split": "test"}, {"records": {"test": [record()]}}):
        with pytest.raises(BenchError, match=r"`test` is a test split of your records.*allow-test"):
            nev_bench.export(out, **keywords)
        assert nev_bench.export(out, allow_test=True, **keywords)["split"] == "test"
    assert nev_bench.export(out, records=folder / "test.jsonl")["records"] == 4


def test_a_folder_without_test(tmp_path, cli):
    folder, out = write_folder(tmp_path / "steps", ["train"]), tmp_path / "out.jsonl"
    assert sizes(nev_bench.load(records=folder)) == {"train": 6}
    assert nev_bench.export(out, records=folder)["records"] == 6
    message = "has no split 'test'. Choose from train with --split"
    for call in (nev_bench.audit, lambda **its: nev_bench.load(split="test", **its)):
        with pytest.raises(BenchError, match=message):
            call(records=folder)
    status, _, err = cli("run", "nev", "--records", folder, "--engine", "first", "--dry-run")
    assert status
    assert message in err


@pytest.mark.slow
def test_build_publishes_every_split_under_a_true_card(tmp_path):
    folder, out = write_folder(tmp_path / "steps", **RULE), tmp_path / "hub"
    nev_bench.build(out, records=folder)
    ds = datasets.load_dataset(str(out))
    assert sizes(ds) == SIZES
    assert ds["train"][:] == nev_bench.load(records=folder, split="train")[:]
    card = (out / "README.md").read_text()
    assert "all 15 rows come from a rule (`generated-steps-1`), not from people" in card
    assert not [word for word in ("license", "CC BY", "akshat", "WebChain") if word in card]
    nev_bench.build(out, records={"train": folder / "train.jsonl", "test": records_of("test")})
    assert "6 of the 10 rows come from a rule" in (out / "README.md").read_text()
    nev_bench.build(out, records={"train": records_of("train")})
    assert "not from people" not in (out / "README.md").read_text()
    assert sizes(datasets.load_dataset(str(out))) == {"train": 6}
