"""Mind2Web's real training labels, and the one real page excerpt."""

import json
from collections import Counter

import pyarrow.parquet as pq
import pytest

import nev_bench
from nevkit.benchmarks.nev.mind2web.steps import read_step

WITH_PAGE = "3b6ab224-8bd0-4206-ada8-7e14e8308314"


@pytest.fixture(scope="module")
def labels(reference):
    return reference / "mind2web" / "train_shard0_labels.parquet"


@pytest.fixture(scope="module")
def steps(labels):
    return [(row, read_step(row)) for row in pq.read_table(labels).to_pylist()]


def test_operations(steps):
    assert Counter((step.operation, step.original_operation) for _, step in steps) == {
        ("CLICK", "CLICK"): 629,
        ("CLICK", "HOVER"): 16,
        ("FILL", "TYPE"): 106,
        ("SELECT", "SELECT"): 23,
    }


def test_values_are_spelt_as_the_annotator_entered_them(steps):
    respelt = 0
    for row, step in steps:
        if step.operation == "CLICK":
            assert step.value is None
        else:
            assert row["target_action_reprs"].endswith(f"{step.original_operation}: {step.value}")
            assert step.value in step.values
            respelt += step.value != json.loads(row["operation"])["value"]
    assert respelt == 5


def test_histories_are_the_earlier_steps_of_the_task(steps):
    earlier = {}
    for row, step in steps:
        before = earlier.setdefault(row["annotation_id"], [])
        assert len(before) == int(row["target_action_index"])
        for line, (entry, past) in zip(step.history, before[-6:], strict=True):
            assert line.startswith("HOVER" if entry.endswith("HOVER") else past.operation)
            value = "" if past.value is None else f' ← "{past.value}"'
            assert line.endswith(f'"{value} → effect: unknown')
            name = " ".join(entry.partition("]")[2].rpartition(" -> ")[0].split())
            assert not name.isascii() or f'"{name}"' in line
        before.append((row["target_action_reprs"], step))
    assert len(earlier) == 100


def test_the_file_gives_one_record_and_counts_the_rest(labels, cache, capsys):
    (row,) = nev_bench.load("mind2web-explicit", "train", mind2web=labels)
    assert "1 rows from 774 steps; 773 missing or skipped (773 no page)" in capsys.readouterr().err
    assert (row["id"], row["target"]) == (WITH_PAGE, '[15] button "Submit"')
    elements = json.loads(row["request"])["state"]["elements"]
    assert [e["name"] for e in elements if e["role"] in ("textbox", "combobox", "radio")] == [
        *("First Name (required)", "Last Name (required)", "Email Address (required)"),
        *("Confirm Email Address (required)", "Country of Residence (required)"),
        *("ZIP Code (required)", "Airport", "Near home", "Both"),
    ]
