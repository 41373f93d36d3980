"""Writing a submission and its leaderboard entry."""

import json

import pytest

from nevkit.benchmarks.web4.benchmark import BENCHMARK
from nevkit.cli.main import main
from nevkit.core.errors import BenchError, BenchWarning
from nevkit.hf.api import score
from tests.support.web4 import (
    DEMO,
    answers_to,
    json_lines,
    read_submission,
    rows_of,
    submission_lines,
    write_lines,
)
from web4_bench import submit

ROWS = rows_of(DEMO)
ANSWERS = {row.id: answers_to(row) for row in ROWS}
LINES = [
    {"id": id, "repeat": repeat, "prediction": answers, "latency_ms": 4.5, "input_tokens": 9}
    for id, answers in ANSWERS.items()
    for repeat in range(2)
]


def written(folder, id, data):
    """The entry, once its submission is seen to give the entry's score."""
    entry = json.loads((folder / f"{id}.json").read_bytes())
    submission = folder / entry["submission"]
    assert not read_submission(submission, rows_of(data)).warnings
    assert (
        BENCHMARK.upstream_format.write([score("web4", submission, data_dir=data)])
        == entry["score"]
    )
    return entry


def shape(value):
    return {key: shape(item) for key, item in value.items()} if isinstance(value, dict) else None


def test_a_run_becomes_a_submission_that_scores_as_its_entry_says(tmp_path, capsys):
    run = write_lines(tmp_path / "run.jsonl", LINES[::-1])
    facts = ["--name", "Tiny", "--version", "../Tiny 0.1", "--open-weights", "--weights-gb", "3"]
    assert main(["submit", "web4", str(run), "--demo", "--out", str(tmp_path / "out"), *facts]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    for words in (
        "open weights yes met",
        "offline – undeclared",
        "2 GB 3 unmet",
        "made 90.5%",
        "demo",
    ):
        assert words in printed
    entry = written(tmp_path / "out", "tiny-0.1", DEMO)
    assert entry["score"]["usage"] == {"inputTokensPerItem": 9, "latencyMsP50": 4.5}
    meta, *lines = json_lines(tmp_path / "out" / entry["submission"])
    assert meta["meta"] == {
        "engine": "Tiny",
        "engineVersion": "../Tiny 0.1",
        "dataset": "demo",
        "repeats": 2,
        "openWeights": True,
        "weightsGB": 3,
        "offline": False,
        "trainingData": "undeclared",
        "createdAt": entry["measuredAt"],
    }
    assert [(line["item"], line["repeat"]) for line in lines] == sorted(
        (line["id"], line["repeat"]) for line in LINES
    )


def test_a_real_entry_has_upstreams_shape(reference, tmp_path):
    data, cases = reference / "web4/data/v1", reference / "web4/cases"
    published = json.loads((reference / "web4/leaderboard/rules.json").read_bytes())
    submit(cases / "rules.submission.jsonl.gz", out=tmp_path, data_dir=data)
    entry = written(tmp_path, "rules", data)
    assert list(entry) == list(published)
    assert shape(entry) == shape(published)
    entry["measuredAt"] = entry["score"]["submission"]["createdAt"] = published["measuredAt"]
    assert entry == published


def test_malformed_real_answers_stay_as_they_were(reference, tmp_path):
    data, cases = reference / "web4/data/v1", reference / "web4/cases"
    submit(cases / "invalid-missing.submission.jsonl.gz", out=tmp_path, data_dir=data, name="odd")
    expected = json.loads((cases / "invalid-missing.score.json").read_bytes())
    assert (
        written(tmp_path, "odd", data)["score"] | {"submission": expected["submission"]} == expected
    )


def test_an_entry_that_owes_the_challenge_to_the_rules_is_told_so(reference, tmp_path):
    path = reference / "web4/cases/wrong-confident.submission.jsonl.gz"
    entry = submit(path, out=tmp_path, data_dir=reference / "web4/data/v1")
    assert list(entry["conditions"].values()) == ["met"] * 6
    assert "only through the rules" in str(entry)


def test_odd_answers_are_written_as_strict_json(tmp_path):
    nan = {"noul": float("nan"), "note": b"?"}
    odd = {ROWS[-1].id: "not JSON", ROWS[-2].id: {"A.relevance:crossings": nan, "unasked": 1}}
    submit(ANSWERS | odd, out=tmp_path, name="odd", data_dir=DEMO)
    before = BENCHMARK.upstream_format.write([score("web4", ANSWERS | odd, data_dir=DEMO)])
    after = written(tmp_path, "odd", DEMO)["score"]
    assert after | {"submission": None} == before | {"submission": None}


def test_a_refused_request_is_an_item_without_answers(tmp_path):
    lines = [{"id": LINES[0]["id"], "error": "too long"}, *LINES[1:]]
    submit(write_lines(tmp_path / "run.jsonl", lines), out=tmp_path, name="mine", data_dir=DEMO)
    missing = written(tmp_path, "mine", DEMO)["score"]["answers"]["missing"]
    assert missing == len(LINES[0]["prediction"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "facts", "fault"),
    [
        (LINES[:60], {}, "no answers for the test split"),
        (LINES[60:], {}, "no answers for the dev split"),
        (LINES[:-1], {}, f"no prediction for '{ROWS[-1].id}, repeat 1'"),
        (LINES[2:], {}, f"no prediction for '{ROWS[0].id}, repeat 0'"),
        ([{"meta": {"repeats": 3}}, *LINES], {}, "repeat 2"),
        ([{"meta": {"split": ["dev", "test"], "sample": 40}}, *LINES], {}, "only some items"),
        (LINES, {"name": None}, "no name"),
        (LINES, {"name": "模型"}, "cannot name a file"),
        (LINES, {"weights_gb": float("nan")}, "weights_gb is nan"),
        (LINES, {"offline": "no"}, "offline is 'no'"),
    ],
)
def test_what_is_lacking_is_named_and_nothing_is_written(tmp_path, lines, facts, fault):
    run = write_lines(tmp_path / "run.jsonl", lines)
    with pytest.raises(BenchError, match=fault):
        submit(run, out=tmp_path / "out", data_dir=DEMO, **{"name": "mine"} | facts)
    assert not (tmp_path / "out").exists()


def test_an_earlier_entry_is_replaced_and_any_other_file_is_not(tmp_path):
    for notes in ("first", "second"):
        submit(ANSWERS, out=tmp_path, name="mine", notes=notes, data_dir=DEMO)
    assert written(tmp_path, "mine", DEMO)["score"]["submission"]["notes"] == "second"
    (tmp_path / "config.json").write_text('{"mine": true}')
    with pytest.raises(BenchError, match=r"config\.json exists"):
        submit(ANSWERS, out=tmp_path, name="config", data_dir=DEMO)
    assert [path.name for path in (tmp_path / "submissions").iterdir()] == ["mine.jsonl.gz"]


def test_no_entry_is_left_if_its_submission_cannot_be_written(tmp_path):
    (tmp_path / "submissions").touch()
    with pytest.raises(BenchError, match="cannot be written"):
        submit(ANSWERS, out=tmp_path, name="mine", data_dir=DEMO)
    assert [path.name for path in tmp_path.iterdir()] == ["submissions"]


def test_the_rules_under_another_name_are_pointed_out(tmp_path):
    run = write_lines(tmp_path / "run.jsonl", submission_lines(ROWS, engine=answers_to))
    submit(run, out=tmp_path, name="rules", data_dir=DEMO)
    with pytest.warns(BenchWarning, match="the rules' answers, entered under the name 'mine'"):
        submit(tmp_path / "submissions/rules.jsonl.gz", out=tmp_path, name="mine", data_dir=DEMO)
