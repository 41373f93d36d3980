"""Overlap between a user's training records and the scored rows."""

import gzip
import json

import pandas as pd
import pytest

from nevkit.core.errors import BenchError
from nevkit.hf.api import audit
from tests.support.benchmarks import demo, fair_records, rows_of, write_records

TEST = fair_records(20)
TRAIN = fair_records(10, "train")


def overlap(train, benchmark="nev", **keywords):
    found = audit(benchmark, train=train, **(keywords or {"records": TEST}))
    return {f["check"]: f["ids"] for f in found["findings"] if f["check"].startswith("train_")}


def test_unrelated_records_overlap_in_nothing():
    assert overlap(TRAIN) == {"train_requests": [], "train_states": [], "train_sites": []}


def test_a_copy_is_found_without_its_id_or_labels_and_in_another_key_order():
    leak = json.loads(json.dumps(TEST[3], sort_keys=True))
    del leak["_meta"], leak["questions"]["done"], leak["questions"]["operation"]["label"]
    assert overlap([*TRAIN, leak]) == {
        "train_requests": ["test3"],
        "train_states": ["test3"],
        "train_sites": ["test3", "test8", "test13", "test18"],
    }


def test_case_and_spacing_hide_no_copy():
    leak = json.loads(json.dumps(TEST[3]))
    element = leak["state"]["elements"][0]
    element["name"] = f" {element['name'].upper()}\xa0\n"
    assert overlap([leak])["train_requests"] == ["test3"]


def test_another_step_on_the_same_page_shares_only_the_state():
    found = overlap([TRAIN[0] | {"state": TEST[3]["state"]}])
    assert (found["train_requests"], found["train_states"]) == ([], ["test3"])


def test_steps_of_one_task_overlap():
    def of_task(record, task):
        return record | {"_meta": record["_meta"] | {"annotation_id": task}}

    test = [of_task(record, f"task{number // 2}") for number, record in enumerate(TEST)]
    assert overlap([of_task(TRAIN[0], "task1")], records=test)["train_tasks"] == ["test2", "test3"]


LEAKY = [*TRAIN, TEST[3]]
LINES = "".join(json.dumps(record) + "\n" for record in LEAKY)


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.replace("\n", "\r\n\r\n").encode(),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(LEAKY, indent=2).encode(),
    ],
    ids=["BOM", "CRLF and blank lines", "UTF-16", "gzip", "array"],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, content):
    (tmp_path / "train.jsonl").write_bytes(content)
    assert overlap(tmp_path / "train.jsonl") == overlap(LEAKY)


def test_records_may_be_a_frame_a_generator_or_the_rows_of_a_dataset():
    stored = [row.stored() for row in rows_of("nev", records=LEAKY)]
    for train in (pd.DataFrame(LEAKY), iter(LEAKY), stored, pd.DataFrame(stored)):
        assert overlap(train)["train_requests"] == ["test3"]


def test_records_that_arrow_padded_with_nulls_still_match():
    import pyarrow as pa

    test = json.loads(json.dumps(TEST))
    test[4]["state"]["elements"][0]["value"] = "typed"
    padded = pa.Table.from_pylist(test[3:5]).to_pylist()
    found = overlap(padded, records=test)
    assert found["train_requests"] == found["train_states"] == ["test3", "test4"]


@pytest.mark.parametrize("benchmark", ["nev", "web4"])
def test_an_export_of_the_test_split_overlaps_in_every_row(tmp_path, cli, benchmark):
    out = tmp_path / "train.jsonl"
    assert (
        cli("export", benchmark, "--demo", "--split", "test", "--allow-test", "--out", out)[0] == 0
    )
    exported = {json.loads(line)["_meta"]["id"] for line in out.read_bytes().splitlines()}
    assert set(overlap(out, benchmark, **demo(benchmark))["train_requests"]) >= exported != set()


def test_a_chat_is_found_with_its_reply_and_under_another_system_message():
    first, second, *_ = rows_of("wci", config="wci-grounding")
    chats = [
        {"messages": [*first.request["messages"], {"role": "assistant", "content": "go"}]},
        {"messages": [{"role": "system", "content": "Be brief."}, second.request["messages"][-1]]},
    ]
    found = overlap(chats, "wci", config="wci-grounding", **demo("wci"))
    assert found == {"train_requests": [first.id], "train_prompts": [first.id, second.id]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "there is no record in it"),
        ('{"text": "Hello"}\n', "line 1: the record has no `questions`"),
        (LINES + '{"state"\n', "line 12: not valid JSON"),
    ],
    ids=["empty", "no questions", "cut off"],
)
def test_a_bad_file_is_one_message(tmp_path, cli, content, message):
    (path := tmp_path / "train.jsonl").write_text(content)
    status, out, err = cli("audit", "nev", "--demo", "--train", path)
    assert (status, out) == (2, "")
    assert str(path) in err
    assert message in err


def test_one_record_or_several_splits_are_refused():
    with pytest.raises(BenchError, match="`train` is a dict"):
        overlap({"train": TRAIN})


def test_the_command_puts_the_overlap_first(tmp_path, cli):
    test, train = (write_records(tmp_path / n, r) for n, r in (("a", TEST), ("b", LEAKY)))
    status, out, _ = cli("audit", "nev", "--records", test, "--train", train)
    assert status == 0
    assert out.partition("[")[2].startswith("RAISED] train_requests\n1 of 20 scored rows ask what")
