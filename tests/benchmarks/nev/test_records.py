"""Labelled records, upstream's and the user's own, as rows."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nevkit.core import registry
from nevkit.core.errors import BenchError, BenchWarning, emitting
from nevkit.core.row import Row
from nevkit.predictions.selection import Selection
from tools.fixtures.steps import choice, lines, mixed_records, record, write_lines


def rows(**keywords):
    selection = Selection.of("nev", keywords)
    with emitting(selection.warnings):
        return list(selection.rows())


def test_the_demo_has_every_kind_of_question_and_matches_its_recipe(tmp_path):
    demo = rows(data_dir=registry.demo_folder("nev"))
    assert (len(demo), demo[0].columns["step"]) == (32, "Enter Kirkwater as the departure port")
    kinds = {q["kind"] for row in demo for q in row.reference["questions"].values()}
    assert kinds == {"done", "operation", "target", "value"}
    operations = {row.columns["operation"] for row in demo}
    assert operations == {"CLICK", "FILL", "SELECT", "BLOCKED", None}
    recipe = Path(__file__).parents[3] / "tools" / "nev_demo.py"
    subprocess.run([sys.executable, recipe, tmp_path], check=True)
    assert [row.request for row in rows(data_dir=tmp_path)] == [row.request for row in demo]


TEXT = st.text(st.characters(), max_size=6) | st.sampled_from(["\ud83d", "007", "2024-01-02", "2"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=12,
)


@pytest.mark.slow
@given(VALUES, VALUES, st.dictionaries(TEXT, VALUES, min_size=1, max_size=4), VALUES)
def test_a_request_comes_out_as_it_went_in(state, instructions, criteria, meta):
    question = {"criteria": criteria, "type": "choice", "instructions": instructions}
    request = json.loads(json.dumps({"questions": {"q": question}, "state": state}))
    labelled = json.loads(json.dumps(request)) | {"_meta": {"note": meta}}
    labelled["questions"]["q"] |= {"label": next(iter(request["questions"]["q"]["criteria"]))}
    (row,) = rows(records=[labelled])
    stored = row.stored()
    for cell in stored.values():
        if isinstance(cell, str):
            cell.encode()
    assert json.dumps(Row.restored(stored).request) == json.dumps(request)


def test_unknown_keys_are_kept_but_never_sent():
    found = record("a") | {"gold": "2"}
    found["questions"]["operation"] |= {"src": "teacher", "soft": {"CLICK": 1}}
    found["questions"]["where"] = {"type": "box", "label": [1, 2, 3, 4]}
    with pytest.warns(BenchWarning, match="unknown type"):
        (row,) = rows(records=[found])
    assert not {"gold", "label", "src", "soft", "_meta"} & set(json.dumps(row.request).split('"'))
    assert row.request["questions"]["where"] == {"type": "box"}
    assert row.reference["extra"]["gold"] == "2"
    assert row.reference["extra"]["questions"]["operation"]["src"] == "teacher"


def test_scalar_meta_keys_become_columns():
    found = rows(
        records=[
            record("a", tier=1, cost=1, mixed=True, step=4, nested={"a": 1}),
            record("b", tier=2, cost=0.5, mixed="x"),
        ]
    )
    assert [list(row.columns.items())[-4:] for row in found] == [
        [("cost", 1.0), ("meta_step", 4), ("mixed", "true"), ("tier", 1)],
        [("cost", 0.5), ("meta_step", None), ("mixed", "x"), ("tier", 2)],
    ]
    assert found[0].reference["data"] == "custom"


def test_derived_ids_are_stable_and_unique():
    twice, other = record(), record(operation="FILL")
    ids = [row.id for row in rows(records=[twice, other, twice])]
    assert len(set(ids)) == 3
    assert ids[0][:-1] == ids[2][:-1]
    assert rows(records=[other])[0].id == ids[1]


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "reversed": lambda text: "\n".join(reversed(text.splitlines())).encode(),
    "joined": lambda text: b"".join(line.encode("utf-8-sig") for line in text.splitlines(True)),
    "array": lambda text: json.dumps(list(map(json.loads, text.splitlines())), indent=1).encode(),
    "indented": lambda text: "\n".join(
        json.dumps(json.loads(line), indent=2) for line in text.splitlines()
    ).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it(how, tmp_path):
    records = mixed_records(6)
    (tmp_path / "records").write_bytes(SAVED[how](lines(records)))
    read, clean = rows(records=tmp_path / "records"), rows(records=records)
    assert sorted(read, key=lambda row: row.id) == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"questions": ', "line 2: not valid JSON"),
        ("[1]", "line 2: expected a JSON object"),
        ('{"state": 1}', "line 2: the record has no `questions`"),
        ('{"questions": {"q": null}}', "line 2, question 'q': not an object"),
        ('{"questions": {"q": {"type": "choice", "label": "a"}}}', "needs `criteria`"),
        (json.dumps({"questions": {"q": choice("ab", "c")}}), "'c' is not one of its 2 options"),
        ('{"questions": {"q": {"type": "noul", "label": "no"}}}', "not true or false"),
        ('{"questions": {"q": {"type": "noul"}}}', "no question has a `label`"),
        (
            json.dumps(
                {"questions": {"operation": choice(["GO"], "GO"), "go_target": choice("1")}}
            ),
            "'go_target': no `label`",
        ),
        (json.dumps(record("a")), "line 2: the id 'a' is already used at .*line 1"),
        ('{"state": ' + "[" * 300 + "]" * 300 + "}", "line 2: .*nested more than 200"),
        ('{"state": ' + "[" * 10**6, "line 2: .*nested more than 200"),
    ],
    ids=range(12),
)
def test_a_bad_record_is_refused_with_its_place(line, message, tmp_path):
    (tmp_path / "r.jsonl").write_text(lines([record("a")]) + line)
    with pytest.raises(BenchError, match=message):
        rows(records=tmp_path / "r.jsonl")


def test_counts_that_differ_from_the_card_warn_and_mark_the_data(tmp_path):
    three, two = record(done=True), record()
    write_lines(tmp_path / "heldout/test.jsonl", [three] * 388 + [two] * 162)
    write_lines(tmp_path / "heldout/calibration.jsonl", [two])
    with pytest.warns(BenchWarning) as caught:
        assert rows(data_dir=tmp_path)[0].reference["data"] == "official"
    assert ["332 and 951" in str(warning.message) for warning in caught] == [True]
    assert rows(data_dir=tmp_path, split="calibration")[0].reference["data"] == "changed"


def test_a_sample_is_the_same_rows_in_any_order_and_nests():
    records = mixed_records(40)
    five = {row.id for row in rows(records=records, sample=5)}
    assert five == {row.id for row in rows(records=records[::-1], sample=5)}
    assert five < {row.id for row in rows(records=records, sample=9)}
    assert five != {f"r{n}" for n in range(5)}
    with pytest.raises(BenchError, match="whole number"):
        rows(records=records, sample=0)


@pytest.mark.parametrize("now", [0, 1, 3])
def test_a_file_that_changes_while_in_use_is_refused(now, tmp_path):
    path = write_lines(tmp_path / "r.jsonl", [record(), record()])
    source = Selection.of("nev", {"records": path}).source()
    write_lines(path, [record(target="1")] * now)
    with pytest.raises(BenchError, match="changed while it was in use"):
        list(source.rows("test"))


def test_exported_private_records_stay_private():
    records = [record("a", export={"private": True}), record("b")]
    rows = Selection.of("nev", {"records": records}).rows()
    assert [row.reference["private"] for row in rows] == [True, False]
