import json

import datasets
import pytest

import nev_bench
import wci_bench
import web4_bench
from nevkit.core.errors import BenchError

HTML = """<title>Orders</title><p>Two open orders</p>
<label><input type=checkbox checked>Gift</label>
<ul><li>Order 7 <button>Edit</button><li>Order 9 <button>Edit</button></ul>"""


def test_a_question_shows_all_that_it_needs():
    past = ['CLICK link "Orders"']
    record = nev_bench.step("Edit order 9.", HTML, target=["3", "2"], recent_actions=past)
    operation, target = nev_bench.questions(nev_bench.load(split="test", records=[record]))
    assert (operation["kind"], operation["option_names"]) == ("operation", ["CLICK", "BLOCKED"])
    assert (target["label"], target["accepted"], target["labelled_by"]) == (2, [2, 1], "data")
    assert target["options"][0].startswith('checkbox "Gift", checked')
    assert target["options"][2] == 'button "Edit", in Order 9 Edit'
    lines = target["context"].split("\n")
    assert lines[0] == "Edit order 9."
    assert {f"before: {past[0]}", "title: Orders"} < set(lines)
    assert "Two open orders" in target["context"]
    shown = [line for line in operation["context"].split("\n") if line in target["options"]]
    assert shown == target["options"][::-1]
    assert not set(shown) & set(lines)


def test_columns_are_typed_and_have_no_nulls(tmp_path):
    ds = web4_bench.load(data_dir=web4_bench.DEMO)
    asked = web4_bench.questions(ds)
    dev = asked["dev"]
    assert len(dev) == sum(ds["dev"]["n_questions"])
    assert dev.features == asked["test"].features
    assert not any(column.null_count for column in dev.data.table.columns)
    unlabelled = dev.filter(lambda row: row["label"] == -1)
    assert 0 < len(unlabelled) < len(dev)
    assert {(row["labelled_by"], len(row["accepted"])) for row in unlabelled} == {("", 0)}
    dev.to_parquet(tmp_path / "dev.parquet")
    assert datasets.Dataset.from_parquet(str(tmp_path / "dev.parquet"))[:] == dev[:]


def test_a_teacher_labels_the_rest_and_overrules_nothing():
    ds = web4_bench.load(split="dev", data_dir=web4_bench.DEMO, sample=5)
    teacher = web4_bench.predict(ds, "random")
    given = {row["id"]: json.loads(row["prediction"]) for row in teacher}
    pairs = zip(web4_bench.questions(ds), web4_bench.questions(ds, teacher=teacher), strict=True)
    for alone, taught in pairs:
        answer, shares = given[taught["id"]][taught["question"]], taught["teacher_probabilities"]
        expected = answer.get("probabilities") or {0: 1 - answer["noul"], 1: answer["noul"]}
        assert shares == pytest.approx(list(expected.values()))
        own = (alone["label"], "data") if alone["accepted"] else None
        assert (taught["label"], taught["labelled_by"]) == (
            own or (shares.index(max(shares)), "teacher")
        )


def test_chat_prompts_have_candidates_and_no_questions():
    ds = wci_bench.load("all", split="test", data_dir=wci_bench.DEMO)
    for row in ds.filter(lambda row: row["approach"] == "wci-grounding"):
        assert row["expected"] in [its["answer"] for its in row["candidates"]]
    assert all(
        its["text"]
        for row in ds.filter(lambda r: "wci" in r["approach"])
        for its in row["candidates"]
    )
    with pytest.raises(BenchError, match="no System One questions"):
        wci_bench.questions(ds)


@pytest.mark.model
def test_a_data_loader_takes_it():
    from torch.utils.data import DataLoader

    asked = nev_bench.questions(nev_bench.load(split="test", data_dir=nev_bench.DEMO))
    assert [batch["label"].item() for batch in DataLoader(asked)] == asked["label"][:]
    assert next(iter(DataLoader(asked, batch_size=4, collate_fn=list))) == [*asked.select(range(4))]
