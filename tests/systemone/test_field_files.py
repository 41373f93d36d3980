"""Records and predictions as other projects keep them."""

import json

import datasets
import evaluate
import pandas as pd
import polars as pl
import pytest

import nev_bench
from nev_bench import BenchError, BenchWarning
from tools.fixtures.steps import answered, choice, mixed_records, record, write_lines

FIGURES = ("steps_fully_right", "steps_fully_right_ci", "accuracy", "ece", "questions")
RECORDS = mixed_records(12)
BY_ID = {r["_meta"]["id"]: its for r, its in zip(RECORDS, answered(RECORDS), strict=True)}


def figures(predictions=BY_ID, records=RECORDS, *ds):
    result = nev_bench.score(predictions, *ds, records=None if ds else records)
    return [result[name] for name in FIGURES]


def step(id, operation, **targets):
    questions = {"operation": choice(["CLICK", "TYPE_TEXT", "DONE"], operation)}
    questions |= {name: choice("ab", label) for name, label in targets.items()}
    return {"questions": questions, "_meta": {"id": id}}


@pytest.mark.parametrize("name", ["element", "target", "type_target", "type_text_target", "which"])
def test_a_target_counts_under_any_name(name):
    records = [step(n, "TYPE_TEXT", **{name: "a"}) for n in range(5)]
    given = {n: {"operation": "TYPE_TEXT", name: "ab"[n > 1]} for n in range(5)}
    result = nev_bench.score(given, records=records)
    assert (result["steps_fully_right"], result["steps_without_target"]) == (0.4, 0)
    assert result["faults"] == ({"guessed_targets": 5} if name == "which" else {})


def test_labelled_questions_outside_the_step_rate_are_counted():
    records = [step(0, "CLICK", click_target="a", frame="a"), step(1, "DONE", mood="a")]
    records.append({"questions": {"action": choice("ab", "a")}, "_meta": {"id": 2}})
    given = {0: {"operation": "CLICK", "click_target": "a", "frame": "b"}, 2: {"action": "b"}}
    with pytest.warns(BenchWarning, match="leaves out 3 labelled questions: 'action', 'frame'"):
        result = nev_bench.score(given | {1: {"operation": "DONE", "mood": "b"}}, records=records)
    assert (result["steps_fully_right"], result["faults"]) == (1, {"outside_steps": 3})


def test_done_too_early_by_operation_and_by_question():
    records = [step(n, "DONE" if n == 0 else "CLICK") for n in range(5)]
    records += [record(5, done=False), record(6, done=True), record(7)]
    given = {n: {"operation": "DONE" if n < 2 else "CLICK"} for n in range(8)}
    given |= {n: given[n] | {"done": True} for n in (5, 6)}
    result = nev_bench.score(given, records=records)
    assert (result["done_too_early"], result["steps_unfinished"]) == (2 / 5, 5)
    assert nev_bench.score({7: given[7]}, records=records[7:])["done_too_early"] is None


def test_options_that_are_objects():
    options = {key: {"element": f"[{key}] Cabin", "role": "combobox"} for key in ("4:1", "4:2")}
    said = {"goal": "Fly business", "rules": ["One", "Two"]}
    target = {"type": "choice", "instructions": said, "criteria": options, "label": "4:2"}
    questions = {"operation": choice(["SELECT", "DONE"], "SELECT"), "select_target": target}
    state = {"page": {"url": "https://air.example", "text": "Seats"}, "elements": []}
    ds = nev_bench.load(records=[{"state": state, "questions": questions}], split="test")
    assert ds[0]["step"] == "Fly business"
    given = {"operation": "SELECT", "select_target": "4:1"}
    assert "Seats" in str(nev_bench.show(ds[0], given))
    assert nev_bench.score([given], ds)["steps_fully_right"] == 0


@pytest.mark.parametrize("key", ["group", "group_id"])
def test_each_name_of_a_group_makes_clusters(key):
    records = [record(n, None, done=True, **{key: n // 10}) for n in range(40)]
    good, worse = ({n: {"done": n >= wrong} for n in range(40)} for wrong in (0, 20))
    found = nev_bench.compare(good, worse, records=records)
    assert (found["verdict"], found["p_value"]) == ("not distinguishable", pytest.approx(0.5))


def parted(record):
    labels = {name: question["label"] for name, question in record["questions"].items()}
    questions = {
        name: {key: value for key, value in question.items() if key != "label"}
        for name, question in record["questions"].items()
    }
    return {"state": record["state"], "questions": questions}, labels


def with_expected(record):
    request, labels = parted(record)
    return request | {"expected": labels, "_meta": record["_meta"]}


def with_gold(record):
    request, labels = parted(record)
    gold = {name: {"type": "any", "label": label} for name, label in labels.items()}
    return request | {"_meta": record["_meta"] | {"gold": gold}}


def as_request(record, written=json.dumps):
    request, labels = map(written, parted(record))
    return {"id": record["_meta"]["id"], "bench_subset": "x", "request": request, "labels": labels}


def as_text(record):
    return {key: json.dumps(value) for key, value in record.items()}


@pytest.mark.parametrize("layout", [with_expected, with_gold, as_request, as_text])
def test_labels_beside_the_questions_are_read_and_never_sent(layout):
    records = list(map(layout, RECORDS))
    assert figures(records=records) == figures()
    requests = [
        nev_bench.load(records=its, split="test")["request"][:] for its in (records, RECORDS)
    ]
    assert requests[0] == requests[1]
    found = evaluate.load("nev-bench").compute(predictions=[*BY_ID.values()], references=records)
    assert [found[name] for name in FIGURES] == figures()


def test_labels_that_disagree_or_have_no_question_are_warned_of():
    odd = record("a") | {"labels": {"click_target": "1", "clik": "1"}}
    with pytest.warns(BenchWarning) as caught:
        ds = nev_bench.load(records=[odd], split="test")
    assert [words in str(caught[at].message) for at, words in enumerate(["differ", "clik"])] == [
        1,
        1,
    ]
    assert ds[0]["target"] == "option 2"


def test_labels_that_cannot_be_read_are_named():
    row = as_request(RECORDS[0])
    for labels, words in {"CLICK": "not a JSON object", '{"op": "CLICK"}': "for 'op'"}.items():
        with pytest.raises(BenchError, match=words):
            figures(records=[row | {"labels": labels}])


def saved(write, name):
    return lambda rows, folder: (write(pd.DataFrame(rows), folder / name), folder / name)[1]


TABLES = {
    "pandas": lambda rows, _: pd.DataFrame(rows).rename(columns={"request": "Request"}),
    "datasets": lambda rows, _: datasets.Dataset.from_list(rows),
    "polars": lambda rows, _: pl.DataFrame(rows),
    "parquet": saved(pd.DataFrame.to_parquet, "t.parquet"),
    "csv": saved(lambda frame, path: frame.to_csv(path, sep=";", encoding="utf-8-sig"), "t.csv"),
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_of_requests_and_labels(table, tmp_path):
    records = TABLES[table](list(map(as_request, RECORDS)), tmp_path)
    assert figures(records=records) == figures()
    assert set(nev_bench.load(records=records, split="test")["source"]) == {"x"}


@pytest.mark.parametrize("layout", [dict, lambda record: as_request(record, dict)])
@pytest.mark.parametrize("table", ["pandas", "datasets", "parquet"])
def test_a_table_of_nested_records_loses_its_padding(table, layout, tmp_path):
    records = TABLES[table](list(map(layout, RECORDS)), tmp_path)
    assert figures(records=records) == figures()
    loaded = (nev_bench.load(records=its, split="test") for its in (records, RECORDS))
    ours, theirs = ([json.loads(text) for text in ds["request"]] for ds in loaded)
    assert ours == theirs


def test_padding_is_warned_of_and_a_null_in_a_frame_is_none(tmp_path, recwarn):
    with pytest.warns(BenchWarning, match="Arrow pads"):
        figures(records=TABLES["parquet"](RECORDS, tmp_path))
    bare = {"type": "choice", "criteria": {"a": None, "b": "Back"}, "label": "b"}
    ds = nev_bench.load(records=pd.DataFrame([{"questions": {"q": bare}}] * 2), split="test")
    assert json.loads(ds[0]["request"])["questions"]["q"]["criteria"] == bare["criteria"]
    assert not [its for its in recwarn if its.category is BenchWarning]


def test_loaded_rows_are_no_records():
    with pytest.raises(BenchError, match="as ds="):
        figures(records=nev_bench.load(records=RECORDS, split="test"))


def test_an_id_that_pandas_made_a_float_is_warned_of():
    with pytest.warns(BenchWarning, match="7.0.*pandas"):
        nev_bench.load(records=[record(7.0)])


def test_the_predictions_that_kev_writes(tmp_path):
    def shares(answer):
        return answer.get("probabilities") or {"false": 1 - answer["noul"], "true": answer["noul"]}

    lines = [
        {
            "id": id,
            "prediction": {
                "probabilities": {k: shares(a) for k, a in its.items()},
                "latency_ms": 3,
            },
            "rows": [],
        }
        for id, its in BY_ID.items()
    ]
    path = write_lines(tmp_path / "predictions.jsonl", lines)
    assert figures(path) == figures()
    assert not nev_bench.score(path, records=RECORDS)["warnings"]
    theirs, ours = (nev_bench.calibrate(its, records=RECORDS)["after"] for its in (path, BY_ID))
    assert theirs == pytest.approx(ours)


def test_predictions_that_name_their_rows_are_joined_on_id(tmp_path):
    ds = nev_bench.load(records=RECORDS, split="test")
    lines = [{"id": id, "prediction": its} for id, its in reversed(BY_ID.items())]
    assert figures(lines) == figures(lines, None, ds) == figures()
    assert figures(pd.Series(dict(reversed(BY_ID.items()))), None, ds) == figures()
    found = evaluate.load("nev-bench").compute(predictions=lines, references=ds["reference"])
    assert [found[name] for name in FIGURES] == figures()
    responses = [{"id": f"gen-{at}", "answers": its} for at, its in enumerate(BY_ID.values())]
    assert figures(responses, None, ds) == figures()


@pytest.mark.parametrize("indent", [None, 2])
def test_a_dumped_mapping(indent, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps(BY_ID, indent=indent))
    assert figures(tmp_path / "p.json") == figures()


def test_two_runs_on_one_file_of_records_share_no_row():
    fit, scored = dict(list(BY_ID.items())[:6]), dict(list(BY_ID.items())[6:])
    assert not nev_bench.calibrate(scored, fit=fit, records=RECORDS)["warnings"]
    overlapping = nev_bench.calibrate(BY_ID, fit=fit, records=RECORDS)
    assert overlapping["warnings"][0].startswith("6 of the scored rows")


@pytest.mark.parametrize(("following", "right"), [({}, 0), ({"next_operation": "a"}, 1)])
def test_next_element_is_the_target_unless_a_following_step_is_asked(following, right):
    records = [step(0, "CLICK", next_element="a", **following)]
    given = {0: {"operation": "CLICK", "next_element": "b", **following}}
    result = nev_bench.score(given, records=records)
    assert result["steps_fully_right"] == right
    assert result["faults"] == ({} if following else {"guessed_targets": 1})


def test_a_label_beside_the_questions_keeps_its_other_right_answers():
    gold = {"door": {"label": "b", "accept": ["a"]}}
    records = [
        {"id": n, "questions": {"door": choice("abc", None)}, "gold": gold} for n in range(3)
    ]
    given = {n: {"door": door} for n, door in enumerate("abc")}
    assert nev_bench.score(given, records=records)["accuracy"] == 2 / 3


@pytest.mark.parametrize("holder", ["meta", "metadata"])
def test_a_group_counts_in_other_names_for_meta(holder):
    def interval(key):
        records = [{"id": n, **step(n, "CLICK"), key: {"group_id": n // 5}} for n in range(20)]
        given = {n: {"operation": "CLICK" if n < 10 else "DONE"} for n in range(20)}
        return nev_bench.score(given, records=records)["steps_fully_right_ci"]

    assert interval(holder) == interval("_meta") != interval("notes")
