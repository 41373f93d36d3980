import gzip
import json

import pytest

from nevkit.cli.main import main
from nevkit.core import registry
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.hf.api import export
from nevkit.predictions.selection import Selection

DEMO = registry.demo_folder("nev")
OWN = {
    "state": {"z": "line\u2028break \ud83d", "a": 1e-12},
    "questions": {
        "pick": {
            "criteria": {"10": "ten", "2": None, "b": "bee"},
            "type": "choice",
            "label": "2",
            "accept": ["b", "2"],
            "src": "mine",
        },
        "level": {"type": "score", "criteria": ["low", "high"], "label": 0},
        "open": {"type": "noul"},
    },
    "note": "kept",
    "_meta": {"id": "one", "team": "blue"},
}


def read(path):
    return [json.loads(line) for line in path.read_text("ascii").splitlines()]


def rows(benchmark, **keywords):
    return list(Selection.of(benchmark, keywords).rows())


def check_same(before, after):
    assert before
    for old, new in zip(before, after, strict=True):
        assert new.stored()["request"] == old.stored()["request"]
        for key in ("id", "questions", "cluster"):
            assert new.reference[key] == old.reference[key]


@pytest.mark.parametrize(
    ("config", "split"),
    [("heldout", "calibration"), ("mind2web-explicit", "train"), ("mind2web-goal", "train")],
)
def test_records_load_back_with_identical_requests_and_labels(tmp_path, config, split):
    written = export("nev", tmp_path / "out.jsonl", config=config, data_dir=DEMO)
    before = rows("nev", config=config, split=split, data_dir=DEMO)
    after = rows("nev", records=tmp_path / "out.jsonl")
    assert (written["split"], written["records"]) == (split, len(before))
    check_same(before, after)


def test_own_records_need_no_leave_and_keep_all_but_unlabelled_questions(tmp_path):
    written = export("nev", tmp_path / "out.jsonl", records=[OWN])
    (record,) = read(tmp_path / "out.jsonl")
    assert record["_meta"].pop("export")["format"] == 1
    assert record["_meta"].pop("group_id") == "record:one"
    pick = OWN["questions"]["pick"] | {"accept": ["2", "b"]}
    expected = OWN | {"questions": {"pick": pick, "level": OWN["questions"]["level"]}}
    assert json.dumps(record) == json.dumps(expected)
    assert (written["questions"], written["questions_dropped"]) == (2, 1)


def test_web4_gives_its_labelled_dev_questions(tmp_path):
    export("web4", tmp_path / "out.jsonl", data_dir=DEMO)
    expected = {
        (row.id, name): question["accept"]
        for row in rows("web4", split="dev", data_dir=DEMO)
        for name, question in row.reference["questions"].items()
        if "accept" in question
    }
    found = {
        (record["_meta"]["id"], name): question.get("accept", [question["label"]])
        for record in read(tmp_path / "out.jsonl")
        for name, question in record["questions"].items()
    }
    assert found == expected
    assert len(rows("nev", records=tmp_path / "out.jsonl")) == len({id for id, _ in expected})


def test_real_web4_has_1204_labels_and_a_teacher_fills_in_the_rest(tmp_path, reference):
    data, out = reference / "web4", tmp_path / "out.jsonl"
    assert export("web4", out, data_dir=data)["questions"] == 1204
    taught = export("web4", out, data_dir=data, teacher=data / "cases/flips-3.submission.jsonl.gz")
    assert (taught["questions"], taught["questions_labelled"]) == (11885, 1204)
    pairs = zip(rows("web4", split="dev", data_dir=data), rows("nev", records=out), strict=True)
    assert all(old.stored()["request"] == new.stored()["request"] for old, new in pairs)


@pytest.mark.parametrize(
    ("benchmark", "keywords"),
    [
        ("nev", {"split": "test"}),
        ("nev", {"split": ["calibration", "test"]}),
        ("nev", {"config": "mind2web-goal", "split": "test_website"}),
        ("nev", {"config": "mind2web-explicit", "split": "test_task"}),
        ("web4", {"split": "test"}),
        ("wci", {"config": "systemone"}),
    ],
)
def test_a_test_split_needs_leave(tmp_path, benchmark, keywords):
    with pytest.raises(BenchError, match=r"training on it disqualifies an entry.*--allow-test"):
        export(benchmark, tmp_path / "out.jsonl", data_dir=DEMO, **keywords)
    assert not list(tmp_path.iterdir())
    export(benchmark, tmp_path / "out.jsonl", data_dir=DEMO, allow_test=True, **keywords)
    assert len(rows("nev", records=tmp_path / "out.jsonl")) > 1


def test_a_test_split_is_refused_before_any_download(tmp_path):
    with pytest.raises(BenchError, match="disqualifies"):
        export("nev", tmp_path / "out.jsonl", config="mind2web-goal", split="test_domain")


def test_private_text_stays_marked_through_a_second_export(tmp_path):
    mark = {"format": 1, "benchmark": "nev-bench", "config": "mind2web-goal", "private": True}
    with pytest.warns(BenchWarning, match="Mind2Web test text"):
        export("nev", tmp_path / "out.jsonl", records=[OWN | {"_meta": {"export": mark}}])
    assert read(tmp_path / "out.jsonl")[0]["_meta"]["export"] == mark


def test_chat_prompts_are_not_records(tmp_path):
    with pytest.raises(BenchError, match=r"no System One questions.*systemone"):
        export("wci", tmp_path / "out.jsonl", data_dir=DEMO)


def test_a_misspelt_keyword_is_refused(tmp_path):
    with pytest.raises(BenchError, match="does not take `teachers`"):
        export("nev", tmp_path / "out.jsonl", data_dir=DEMO, teachers="x")


def test_it_replaces_only_an_untouched_export(tmp_path):
    out = tmp_path / "out.jsonl"
    export("nev", out, data_dir=DEMO)
    assert export("nev", out, data_dir=DEMO, sample=3)["records"] == len(read(out)) == 3
    with pytest.raises(BenchError, match="both the records and the output"):
        export("nev", out, records=out, sample=1)
    out.write_text(out.read_text() + json.dumps(OWN) + "\n")
    with pytest.raises(BenchError, match="is not an earlier export"):
        export("nev", out, data_dir=DEMO)
    assert len(read(out)) == 4


def test_a_gz_name_is_gzipped(tmp_path):
    for name in ("out.jsonl", "out.jsonl.gz", "out.jsonl.gz"):
        export("nev", tmp_path / name, data_dir=DEMO)
    unpacked = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes())
    assert unpacked == (tmp_path / "out.jsonl").read_bytes()


@pytest.mark.parametrize("name", ["out.parquet", "OUT.CSV", "out.csv.gz"])
def test_a_name_that_promises_another_format_is_refused(tmp_path, name):
    with pytest.raises(BenchError, match=r"written as JSON Lines.*\.jsonl"):
        export("nev", tmp_path / name, data_dir=DEMO)
    assert not list(tmp_path.iterdir())


def test_real_records_load_back_with_identical_requests_and_labels(tmp_path, reference):
    steps = {"config": "mind2web-goal", "split": "train", "mind2web": reference / "mind2web"}
    for keywords in (steps, {"records": reference / "systemone/records.jsonl"}):
        export("nev", tmp_path / "out.jsonl", **keywords)
        check_same(rows("nev", **keywords), rows("nev", records=tmp_path / "out.jsonl"))


def test_the_command(tmp_path, capsys):
    command = ["export", "web4", "--demo", "--out", str(tmp_path / "out.jsonl")]
    assert main([*command, "--split", "test"]) == 2
    assert "Export `dev` instead" in capsys.readouterr().err
    assert main(command) == 0
    assert "(dev, demo data)" in capsys.readouterr().out
