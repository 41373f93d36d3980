"""`build` writes nothing that cannot be read back."""

import json

import datasets
import pytest
from huggingface_hub import DatasetCard

import nev_bench
from tests.support.hub_upload import TOKEN

pytestmark = pytest.mark.slow


def record(meta, **more):
    questions = {"done": {"type": "noul", "label": True}}
    return {"state": "a page", "questions": questions, "_meta": meta, **more}


def test_a_column_may_have_any_name(tmp_path):
    marks = [*map(chr, [*range(1, 33), *range(127, 161)]), *"\u2028\u2029\ufeff\uffff\ud800😀é"]
    names = [*(f"a{mark}b" for mark in marks), "a\x85---\x85b", "a\n---\nb", "null", "a " * 200]
    records = [record(dict.fromkeys(names, "\x85"))]
    nev_bench.build(tmp_path / "out", records=records)
    loaded = datasets.load_dataset(str(tmp_path / "out"), split="test")
    assert loaded.to_list() == nev_bench.load(records=records, split="test").to_list()
    assert loaded[0]["a\x85b"] == "\x85"
    (info,) = DatasetCard.load(tmp_path / "out/README.md").data["dataset_info"]
    assert [feature["name"] for feature in info["features"]] == loaded.column_names


@pytest.mark.parametrize(
    "odd",
    [
        pytest.param(record({"a\0b": 1}), id="NUL"),
        pytest.param(record({"__filename": 1}), id="Arrow's own name"),
        pytest.param(record({}, deep=json.loads("[" * 199 + "]" * 199)), id="deep"),
    ],
)
def test_a_build_is_read_back_or_refused(tmp_path, cli, odd):
    (tmp_path / "records.jsonl").write_text(json.dumps(odd))
    out = tmp_path / "out"
    status, _, said = cli("build", "nev", "--records", tmp_path / "records.jsonl", "--out", out)
    if status:
        assert "could not be read back" in said
        assert [path.name for path in tmp_path.iterdir()] == ["records.jsonl"]
    else:
        ds = datasets.load_dataset(str(out), split="test")
        assert nev_bench.score([{"done": True}], ds)["accuracy"] == 1


def test_a_push_renames_no_column(hub, tmp_path):
    nev_bench.build(tmp_path / "out", records=[record({"OWNER/NAME": 1})])
    nev_bench.push(tmp_path / "out", "me/data")
    card = DatasetCard(hub.repos["datasets/me/data"]["README.md"].decode())
    assert {"name": "OWNER/NAME", "dtype": "int64"} in card.data["dataset_info"][0]["features"]
    assert "me/data" in card.text


def test_a_token_that_the_hub_echoes_is_masked(hub, folder, monkeypatch):
    def refuse(*_, **__):
        error = OSError(f"{'x' * 290} {TOKEN}")
        error.response = type("Response", (), {"status_code": 400, "headers": {}})
        raise error

    monkeypatch.setattr("huggingface_hub.HfApi.create_commit", refuse)
    with pytest.raises(ValueError, match=r"x \[key\]"):
        nev_bench.push(folder, "me/data")
