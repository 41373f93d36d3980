"""What `mind2web=` and the ID lists may hold, and what the user is told of them."""

import json
from pathlib import Path

import pyarrow as pa
import pytest

import nev_bench
from nev_bench import BenchError, BenchWarning
from nevkit.benchmarks.nev.mind2web import original
from tests.support.mind2web_folders import load, upstream_record, write, write_built
from tools.fixtures import mind2web as made
from tools.fixtures.mind2web import row_of, write_list, write_shard

PAGE = "<a href=# data-is=0>Café</a><button data-is=1>Go</button><a href=# data-is=2>Menu</a>"
REPRS = ["[link]  Café -> CLICK", "[button]  Go -> CLICK", "[link]  Menu -> HOVER"]
ROWS = [
    row_of(PAGE, target=str(n), id=f"{task}{n}", reprs=REPRS, position=n, annotation_id=task)
    for task in "ab"
    for n in range(3)
]
SHARD = "test_website-00000-of-00001-0a1b.parquet"


def test_rows_keep_the_lists_order_and_the_rest_is_counted(tmp_path, capsys):
    write_shard(tmp_path / "m2w", ROWS)
    ds = load(tmp_path, ["b1", "gone", "a2", "a0"])
    assert list(ds["id"]) == ["b1", "a0"]
    said = capsys.readouterr().err
    assert "2 rows from 4 listed IDs" in said
    assert "1 HOVER or ENTER, 1 not in the source" in said
    skipped = Path(said.partition("Their IDs are in ")[2].splitlines()[0])
    assert json.loads(skipped.read_bytes()) == {"a2": "HOVER or ENTER", "gone": "not in the source"}


def test_a_sample_and_ids_go_by_the_list_and_pass_over_steps_left_out(tmp_path):
    write_shard(tmp_path / "m2w", ROWS)
    listed = ["gone", "b1", "a2", "a0", "b0"]
    assert list(load(tmp_path, listed, sample=4)["id"]) == ["b1", "a0"]
    with pytest.raises(BenchError, match="None of the first 1 listed steps"):
        load(tmp_path, listed, sample=1)
    with pytest.warns(BenchWarning, match="2 of its steps have no row"):
        assert list(load(tmp_path, listed, ids=listed[::-1])["id"]) == ["b0", "a0", "b1"]


@pytest.mark.parametrize("split", ["train", "test_task"])
def test_a_split_without_a_list_is_rebuilt_whole(tmp_path, split, capsys):
    write_shard(tmp_path / "m2w", [*ROWS, ROWS[0]], split)
    assert list(load(tmp_path, split=split, data_dir=None)["id"]) == ["a0", "a1", "b0", "b1"]
    assert "1 repeated action_uid" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["goal", "goal_only", "task"])
def test_the_goal_list_is_the_one_that_is_not_explicit(tmp_path, suffix):
    write_list(tmp_path, ["a0"])
    write_list(tmp_path, ["b1", "a1"], variant=suffix)
    keywords = {"data_dir": tmp_path, "mind2web": write_shard(tmp_path / "m2w", ROWS)}
    assert list(nev_bench.load("mind2web-goal", "test_website", **keywords)["id"]) == ["b1", "a1"]
    write_list(tmp_path, ["a0"], variant="other")
    with pytest.raises(BenchError, match="several files could be the goal list"):
        nev_bench.load("mind2web-goal", "test_website", **keywords)


@pytest.mark.parametrize(("encoding", "indent"), [("utf-8", None), ("utf-8-sig", 1), ("utf-16", 1)])
def test_the_original_release_gives_the_same_rows(tmp_path, monkeypatch, encoding, indent):
    monkeypatch.setattr(original, "_CHUNK", 97)
    write_shard(tmp_path / "one" / "m2w", ROWS)
    text = json.dumps(made.original_tasks(ROWS), indent=indent).replace("\n", "\r\n")
    write(tmp_path / "two" / "m2w" / "test_website" / "test_website_0.json", text, encoding)
    assert load(tmp_path / "two")[:] == load(tmp_path / "one")[:]


def test_a_changed_file_is_rebuilt(tmp_path):
    write_shard(tmp_path / "m2w", ROWS)
    assert len(load(tmp_path)) == 3
    write_shard(tmp_path / "m2w", ROWS[:3])
    assert list(load(tmp_path)["id"]) == ["a0"]


@pytest.mark.parametrize(
    "named",
    [
        lambda id: {"_meta": {"action_uid": id}},
        lambda id: {"_meta": {"id": f"mind2web/{id}"}},
        lambda id: {"id": id},
    ],
)
def test_upstreams_records_are_used_unchanged(tmp_path, named):
    write_built(tmp_path, [upstream_record(id, **named(id)) for id in ("a0", "a1", "b1")])
    ds = load(tmp_path)
    assert list(ds["id"]) == ["b1", "a0"]
    assert ds[0]["request"] == (
        '{"state":{"z":"b1","a":1},"questions":{"operation":'
        '{"type":"choice","criteria":{"CLICK":"c","BLOCKED":"b"}}}}'
    )
    result = nev_bench.score([{"operation": "CLICK"}] * 2, ds)
    assert "data:upstream-built" in result["signature"]
    assert (result["n_rows"], result["n_listed"]) == (2, 3)
    assert result["steps_fully_right_per_task"] is None


def test_our_own_records_stay_ours_under_upstreams_name(tmp_path):
    write_built(tmp_path, [upstream_record("a0", _meta={"id": "a0", "rule": "rebuilt-1"})])
    assert "data:rebuilt-1" in nev_bench.score([None], load(tmp_path))["signature"]


def without(column):
    schema = pa.schema([field for field in made.SCHEMA if field.name != column])
    return lambda folder: write_shard(folder, ROWS, schema=schema)


def original_file(text):
    return lambda folder: write(folder / "test_website_0.json", text)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda folder: None, "no such folder"),
        (lambda folder: write(folder / "test.zip", "PK"), "no file of the split test_website"),
        (lambda folder: write_shard(folder, ROWS, "train"), "It holds train"),
        (without("cleaned_html"), "no column 'cleaned_html'"),
        (lambda folder: write(folder / SHARD, "version https://git-lfs"), "not a Parquet file"),
        (lambda folder: write_shard(folder, ROWS[1:3]), "none of its 3 IDs"),
        (
            lambda folder: write_shard(folder, [ROWS[0] | {"cleaned_html": ""}]),
            r"no step gives a record \(2 not in the source, 1 no page\)",
        ),
        (lambda folder: write_built(folder.parent, []), "no record in it"),
        (original_file(""), "no task in it"),
        (original_file(json.dumps(made.original_tasks(ROWS))[:-1]), "does not end"),
        (original_file('[\n{"actions": [}]'), "line 2: not valid JSON"),
        (original_file("[" + '{"a":' * 100_000), "too deep"),
        (original_file('[{"state": 1}]'), "task 1: there is no list of `actions`"),
        (original_file('[{"actions": [{}]}]'), "action 1: there is no 'action_uid'"),
        (
            lambda folder: write_built(folder.parent, [upstream_record(1, _meta={"id": "a0"})] * 2),
            "line 2: the step 'a0' is already at",
        ),
    ],
)
def test_a_bad_source_is_named(tmp_path, make, message):
    make(tmp_path / "m2w")
    with pytest.raises(BenchError, match=message):
        load(tmp_path)


def test_mind2webs_folder_as_data_dir_is_named(tmp_path):
    folder = write_shard(tmp_path / "m2w", ROWS)
    with pytest.raises(BenchError, match="Mind2Web's files go in mind2web="):
        load(tmp_path, data_dir=folder, mind2web=None)


def test_missing_shards_are_warned_about(tmp_path):
    write_shard(tmp_path / "m2w", ROWS)
    (tmp_path / "m2w" / SHARD).rename(tmp_path / "m2w" / "test_website-00000-of-00004-0a.parquet")
    with pytest.warns(BenchWarning, match="only 1 of the split's 4 shards"):
        load(tmp_path)


def test_an_unknown_split_is_named(tmp_path):
    with pytest.raises(BenchError, match="Mind2Web has no split 'test'"):
        load(tmp_path, split="test")
