"""A list whose items carry ids is joined on them, or the score says that it was not."""

import json

import evaluate
import pandas as pd
import polars as pl
import pytest

import nev_bench
import wci_bench
from nev_bench import BenchWarning
from tools.fixtures.steps import choice

DOORS = "abcd"
RECORDS = [
    {"questions": {"door": choice(DOORS, d)}, "_meta": {"id": n}} for n, d in enumerate(DOORS)
]
BACKWARDS = {n: {"door": DOORS[n]} for n in (3, 2, 1, 0)}


@pytest.fixture(scope="module")
def ds():
    return nev_bench.load(records=RECORDS, split="test")


def both_ways(items, ds):
    computed = evaluate.load("nev-bench").compute(predictions=items, references=ds["reference"])
    scored = nev_bench.score(items, ds)
    assert (computed["accuracy"], computed["faults"]) == (scored["accuracy"], scored["faults"])
    return scored["accuracy"], scored["faults"]


@pytest.mark.parametrize(
    "item",
    [
        lambda id, its: {"id": id, "result": {"answers": its}},
        lambda id, its: {"id": id, "probabilities": {"door": {its["door"]: 1.0}}},
        lambda id, its: {"id": id, **its},
        lambda id, its: json.dumps({"id": "batch-7", "custom_id": str(id), "response": its}),
        lambda id, its: {"_meta": {"id": id}, "answers": its},
        lambda id, its: (id, its),
    ],
)
def test_items_that_name_their_rows_are_joined(ds, item):
    assert both_ways([item(*pair) for pair in BACKWARDS.items()], ds) == (1, {})


def test_chat_completions_that_name_their_rows_are_joined():
    run = wci_bench.predict(wci_bench.load(split="test", data_dir=wci_bench.DEMO), "goal-blind")
    items = [
        {"id": row["id"], "choices": [{"message": {"content": row["prediction"]}}]} for row in run
    ]
    assert wci_bench.score(items[::-1], run)["pass_rate"] == wci_bench.score(run)["pass_rate"] > 0


def test_ids_that_cannot_be_joined_on_are_counted(ds):
    foreign = [{"id": f"other-{id}", "prediction": its} for id, its in BACKWARDS.items()]
    assert both_ways(foreign, ds) == (0, {"misplaced_predictions": 4})
    partly = [{"id": id or None, "prediction": its} for id, its in BACKWARDS.items()]
    assert both_ways(partly, ds) == (0, {"misplaced_predictions": 3})
    with pytest.warns(BenchWarning, match="name a Series' index `id`"):
        nev_bench.score(pd.Series(BACKWARDS), ds)
    assert nev_bench.score(pd.Series(BACKWARDS).rename_axis("id"), ds)["accuracy"] == 1


def test_an_id_that_is_no_rows_own_leaves_the_order_alone(ds):
    responses = [{"id": f"gen-{n}", "answers": BACKWARDS[n]} for n in range(4)]
    assert both_ways(responses, ds) == (1, {})
    records = [{"questions": {"id": choice("01", "10"[n])}, "_meta": {"id": n}} for n in range(2)]
    assert both_ways([{"id": "1"}, {"id": "0"}], nev_bench.load(records=records, split="test")) == (
        1,
        {},
    )


def test_repeats_that_count_from_one_are_named_as_the_cause(ds):
    lines = [{"id": id, "repeat": 1, "prediction": its} for id, its in BACKWARDS.items()]
    with pytest.warns(BenchWarning, match="no line has `repeat` 0"):
        nev_bench.score(lines, ds)


def test_a_lazy_frame_is_collected():
    predictions = pl.LazyFrame([{"id": id, "prediction": its} for id, its in BACKWARDS.items()])
    assert nev_bench.score(predictions, records=pl.LazyFrame(RECORDS))["accuracy"] == 1
