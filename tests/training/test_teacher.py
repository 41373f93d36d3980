import json

import pytest

import nev_bench
import web4_bench
from nevkit.core.errors import BenchError, BenchWarning

QUESTIONS = {
    "known": {"type": "noul", "label": True},
    "pick": {"type": "choice", "criteria": {"10": None, "2": None}},
    "level": {"type": "score", "criteria": ["low", "mid", "high"]},
    "flag": {"type": "noul"},
}
RECORDS = [{"state": n, "questions": QUESTIONS, "_meta": {"id": f"r{n}"}} for n in range(4)]
YES = {"flag": {"type": "noul", "noul": 0.75}}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out" / "train.jsonl"


def taught(out, prediction, records=RECORDS[:1]):
    nev_bench.export(out, records=records, teacher={"r0": prediction})
    return json.loads(out.read_text())["questions"]


def saved(path, ids, meta=None):
    lines = [{"meta": meta or {}}, *({"id": id, "prediction": YES} for id in ids)]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_repeats_are_normalised_and_then_averaged(out):
    repeats = [
        {"pick": {"choice": "10", "probabilities": {"2": 2, "10": 3}}, "flag": {"noul": 0.25}},
        {"pick": {"choice": "2", "probabilities": {"2": 1, "10": 0}}, "flag": {"noul": 1}},
    ]
    questions = taught(out, repeats)
    assert questions["pick"] == QUESTIONS["pick"] | {
        "label": "2",
        "labelled_by": "teacher",
        "teacher": {"answer": "2", "probabilities": {"10": 0.3, "2": 0.7}},
    }
    assert list(questions["pick"]["teacher"]["probabilities"]) == ["10", "2"]
    assert questions["flag"]["teacher"]["probabilities"] == {"false": 0.375, "true": 0.625}
    assert questions["flag"]["label"] is True
    assert "level" not in questions


def test_the_datas_own_label_stands_beside_the_teachers_answer(out):
    assert taught(out, {"known": {"noul": 0.25}})["known"] == {
        "type": "noul",
        "label": True,
        "teacher": {"answer": False, "probabilities": {"false": 0.75, "true": 0.25}},
    }


def test_a_tie_after_rounding_goes_to_the_teachers_own_choice(out):
    answer = {"choice": "2", "probabilities": {"10": 0.5, "2": 0.5}}
    assert taught(out, {"pick": answer})["pick"]["label"] == "2"


def test_bare_answers_are_votes(out):
    level = taught(out, [{"level": 2}, {"level": 0}, {"level": 2}, {"level": 2}])["level"]
    assert level["teacher"] == {"answer": 2, "probabilities": {"0": 0.25, "1": 0, "2": 0.75}}


def test_a_new_teacher_overrules_an_earlier_one(out):
    taught(out, YES)
    again = taught(out.with_name("again.jsonl"), {"flag": False, "known": False}, out)
    assert (again["flag"]["label"], again["known"]["label"]) == (False, True)


def test_malformed_answers_and_missing_repeats_are_left_out_with_a_warning(out):
    with pytest.warns(BenchWarning) as caught:
        questions = taught(out, [YES | {"pick": "11"}, None])
    assert list(questions) == ["known", "flag"]
    said = " ".join(str(warning.message) for warning in caught)
    assert "1 malformed answers, which are left out. The first is 'r0', question 'pick'" in said
    assert "lacks a repeat for 1 rows" in said


def test_a_few_unanswered_rows_keep_their_labels(out, tmp_path):
    teacher = saved(tmp_path / "t.jsonl", ["r0", "r1", "r3"])
    with pytest.warns(BenchWarning, match=r"no usable answer for 1 of 4 rows \('r2'\)"):
        written = nev_bench.export(out, records=RECORDS, teacher=teacher)
    assert (written["records"], written["questions_from_teacher"]) == (4, 3)


def test_the_counts_tell_a_teachers_labels_from_its_probabilities(out):
    written = nev_bench.export(out, records=RECORDS[:1], teacher={"r0": YES | {"known": False}})
    assert (written["questions_from_teacher"], written["questions_with_teacher"]) == (1, 2)
    assert "(your own records)" in str(written)


@pytest.mark.parametrize(
    ("ids", "meta", "message"),
    [
        (["r0"], {}, r"no usable answer for 3 of 4 rows \('r1', 'r2', 'r3'\)"),
        (["other"], {}, "answers no row of nev-bench .* like 'other'"),
        (["r0", "r1"], {"source": ["0123"]}, "answers other data"),
        (["r0", "r1"], {"config": "mind2web-goal"}, "answers the config 'mind2web-goal'"),
        (["r0", "r1"], {"benchmark": "web4-bench"}, "holds predictions for web4-bench"),
    ],
)
def test_the_wrong_teacher_is_refused_and_nothing_is_lost(out, tmp_path, ids, meta, message):
    nev_bench.export(out, records=RECORDS)
    before = out.read_bytes()
    with pytest.raises(BenchError, match=message):
        nev_bench.export(out, records=RECORDS, teacher=saved(tmp_path / "t.jsonl", ids, meta))
    assert [path.read_bytes() for path in out.parent.iterdir()] == [before]


def test_a_teacher_whose_answers_are_all_malformed_is_told_why(out):
    with pytest.raises(BenchError, match=r"1 answers are malformed.*'r0', question 'flag': .*str"):
        taught(out, {"flag": {"noul": "0.75"}})


def test_a_list_has_no_ids(out):
    with pytest.raises(BenchError, match="need ids"):
        nev_bench.export(out, records=RECORDS, teacher=[YES] * 4)


def test_every_form_of_a_run_teaches_the_same(out, tmp_path):
    demo = {"data_dir": web4_bench.DEMO}
    run = web4_bench.predict(web4_bench.load(**demo), "rules", out=tmp_path / "run.jsonl")
    written = web4_bench.export(out, teacher=tmp_path / "run.jsonl", **demo)
    assert written["questions_dropped"] == 0 < written["questions_from_teacher"]
    expected = out.read_bytes()
    table = run["dev"].to_pandas()[["id", "prediction"]]
    for form in (run, run["dev"], table, web4_bench.score(run)):
        web4_bench.export(out, teacher=form, **demo)
        assert out.read_bytes() == expected
    with pytest.raises(BenchError, match=r"answers no row of .* with --split dev"):
        web4_bench.export(out, teacher=run["test"], **demo)
