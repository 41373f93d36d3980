"""The user's own records, with labels that only a teacher has."""

import json

from tools.fixtures.steps import read_lines, record, write_lines


def test_a_teacher_labels_what_the_user_did_not(cli, tmp_path):
    bare, half, whole = record("bare"), record("half"), record("whole", target="1")
    for question in (*bare["questions"].values(), half["questions"]["click_target"]):
        del question["label"]
    data = ("--records", write_lines(tmp_path / "own.jsonl", [bare, half, whole]))
    teacher, out = tmp_path / "teacher.jsonl", tmp_path / "train.jsonl"

    _, printed, _ = cli(
        "run", "nev", *data, "--engine", "first", "--out", teacher, "--format", "json"
    )
    assert (json.loads(printed)["steps"], json.loads(printed)["steps_fully_right"]) == (1, 1)
    assert cli("score", "nev", teacher, *data)[0] == 2

    assert cli("export", "nev", *data, "--teacher", teacher, "--out", out)[0] == 0
    labels = [[q["label"] for q in line["questions"].values()] for line in read_lines(out)]
    assert labels == [["CLICK", "1"]] * 3

    assert cli("export", "nev", *data, "--out", out)[0] == 0
    assert [len(line["questions"]) for line in read_lines(out)] == [1, 2]
