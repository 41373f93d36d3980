"""What Kev's trainer reads of an export: `target`, `group_id`, and the length of a record."""

import json
import warnings

import pytest

from nevkit.core import registry
from nevkit.core.errors import BenchWarning
from nevkit.hf.api import export
from nevkit.predictions.selection import Selection
from nevkit.training.context import needed_max_state

CHOICE = {"type": "choice", "criteria": {"a": None, "b": None, "c": None}}
SAYS_A, SAYS_C = {"a": 0.5, "b": 0.25, "c": 0.25}, {"a": 0.125, "b": 0.125, "c": 0.75}


def record(question, id="one", state="s", **meta):
    return {"state": state, "questions": {"q": question}, "_meta": {"id": id, **meta}}


def teacher(weights):
    answer = {"type": "choice", "choice": max(weights, key=weights.get), "probabilities": weights}
    return {"one": {"q": answer}}


def rows(records):
    return list(Selection.of("nev", {"records": records}).rows())


@pytest.fixture
def exported(tmp_path):
    def run(records, **keywords):
        export("nev", tmp_path / "out.jsonl", records=records, **keywords)
        return list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))

    return run


def target(records):
    return records[0]["questions"]["q"].get("target")


@pytest.mark.parametrize(
    ("question", "says", "expected"),
    [
        (CHOICE, SAYS_C, SAYS_C),
        (CHOICE | {"label": "a"}, SAYS_A, SAYS_A),
        (CHOICE | {"label": "a"}, SAYS_C, None),
        (CHOICE | {"label": "a"}, None, None),
        (CHOICE | {"accept": ["b", "a"]}, SAYS_A, SAYS_A),
        (CHOICE | {"accept": ["b", "a"]}, SAYS_C, {"b": 0.5, "a": 0.5}),
        (CHOICE | {"accept": ["b", "a"], "teacher": "a note"}, None, {"b": 0.5, "a": 0.5}),
        ({"type": "noul", "accept": [True, False]}, None, {"true": 0.5, "false": 0.5}),
        ({"type": "score", "criteria": [*"xyz"], "accept": [0, 2]}, None, {"0": 0.5, "2": 0.5}),
    ],
)
def test_the_target(exported, question, says, expected):
    given = {"teacher": teacher(says)} if says else {}
    plain, soft = (exported([record(question)], soft_targets=s, **given) for s in (False, True))
    assert (target(plain), target(soft)) == (None, expected)
    assert rows(soft)[0].stored()["request"] == rows(plain)[0].stored()["request"]
    assert rows(soft)[0].reference["questions"] == rows(plain)[0].reference["questions"]
    assert exported(plain, soft_targets=True) == exported(soft) == soft


def test_a_teachers_noul_and_score_name_their_options_as_text(exported):
    questions = {"yes": {"type": "noul"}, "level": {"type": "score", "criteria": ["x", "y"]}}
    levels = {"0": 0.25, "1": 0.75}
    level = {"type": "score", "score": 0.75, "probabilities": levels}
    answers = {"one": {"yes": {"type": "noul", "noul": 0.25}, "level": level}}
    (found,) = exported([record({}) | {"questions": questions}], teacher=answers, soft_targets=True)
    targets = [question["target"] for question in found["questions"].values()]
    assert targets == [{"false": 0.75, "true": 0.25}, levels]


@pytest.mark.parametrize("soft_targets", [False, True])
def test_a_new_teacher_replaces_our_target_but_not_the_users(exported, soft_targets):
    def again(question):
        first = exported([record(question)], teacher=teacher(SAYS_A), soft_targets=True)
        return target(exported(first, teacher=teacher(SAYS_C), soft_targets=soft_targets))

    assert again(CHOICE) == SAYS_C
    assert again(CHOICE | {"label": "a"}) is None
    assert again(CHOICE | {"label": "a", "target": {"a": 9, "b": 1}}) == {"a": 9, "b": 1}


def test_group_ids_keep_the_clusters(exported):
    question = CHOICE | {"label": "a"}
    records = [
        record(question, "x"),
        record(question, "1", group="x"),
        record(question, "2", annotation_id=7),
        record(question, "3") | {"metadata": {"group": "outside"}},
        record(question, "4", group="x", group_id="mine"),
        record(question, "5", group_id="5"),
        record(question, "6", group_id=None),
    ]
    found = exported(records)
    ids = [its["_meta"]["group_id"] for its in found]
    assert ids == ["record:x", "x", "7", "outside", "mine", "5", "record:6"]
    before, after = ([row.reference["cluster"] for row in rows(its)] for its in (records, found))
    assert after == before
    assert exported(found) == found
    found[0]["_meta"]["group"] = "later"
    assert exported(found)[0]["_meta"]["group_id"] == "later"


@pytest.mark.parametrize(
    ("benchmark", "config", "split"), [("nev", "mind2web-goal", "train"), ("web4", "v1", "dev")]
)
def test_a_benchmarks_groups_are_its_clusters(tmp_path, benchmark, config, split):
    chosen = {"config": config, "split": split, "data_dir": registry.demo_folder(benchmark)}
    export(benchmark, tmp_path / "out.jsonl", **chosen)
    clusters = {ref["id"]: ref["cluster"] for ref in Selection.of(benchmark, chosen).references()}
    metas = [row.reference["meta"] for row in rows(tmp_path / "out.jsonl")]
    assert metas
    assert all(clusters[meta["id"]].endswith(meta["group_id"]) for meta in metas)


@pytest.mark.parametrize(
    ("state", "questions", "expected"),
    [
        (100, [100], 384),
        (1000, [600, 600], 1000),
        (1000, [100, 1640], 2000),
        (1000, [600] * 4, 1736),
    ],
)
def test_each_of_the_three_limits_can_decide(state, questions, expected):
    def sized(tokens):
        return "x" * int(tokens * 2.5)

    unsent = {"teacher": sized(9000)}
    asked = {str(n): {"instructions": sized(size), **unsent} for n, size in enumerate(questions)}
    # Names and punctuation add a few tokens.
    assert 0 <= needed_max_state({"state": sized(state), "questions": asked}) - expected < 50


def test_the_longest_record_sets_max_state_and_those_beyond_the_highest_are_counted(tmp_path):
    records = [record(CHOICE | {"label": "a"}, str(n), "x" * n) for n in (18_878, 24_998, 10)]
    with pytest.warns(BenchWarning, match="1 of 3 records may need more than --max_state 7552"):
        written = export("nev", tmp_path / "out.jsonl", records=records)
    assert (written["max_state"], written["records_too_long"]) == (10_000, 1)
    with warnings.catch_warnings(action="error", category=BenchWarning):
        assert export("nev", tmp_path / "out.jsonl", records=records[::2])["max_state"] == 7552


def test_the_command(cli, tmp_path):
    (given := tmp_path / "in.jsonl").write_text(
        json.dumps(record(CHOICE | {"accept": ["a", "b"]}, state="x" * 4998))
    )
    out = tmp_path / "out.jsonl"
    status, printed, _ = cli("export", "nev", "--records", given, "--soft-targets", "--out", out)
    assert (status, target([json.loads(out.read_text())])) == (0, {"a": 0.5, "b": 0.5})
    (line,) = (line for line in printed.splitlines() if "--max_state" in line)
    assert line.endswith(" 2000")
