"""`nev-bench score` on predictions files, tidy and not."""

import gzip
import json
import subprocess
import sys

import pandas as pd
import pytest

from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.hf.api import score as score_of
from nevkit.predictions.selection import Selection
from tools.fixtures.steps import answered, lines, mixed_records, write_lines

RECORDS = mixed_records(12)
LINES = [{"id": f"r{n}", "prediction": p if n else None} for n, p in enumerate(answered(RECORDS))]
TEXT = lines(LINES)
DICTS = pd.DataFrame(LINES)
FRAME = DICTS.assign(
    prediction=[line["prediction"] and json.dumps(line["prediction"]) for line in LINES]
)
META = {"meta": {"format": 1, "split": "test"}}


@pytest.fixture
def score(cli, tmp_path):
    records = write_lines(tmp_path / "records.jsonl", RECORDS)

    def run(data, *flags):
        (tmp_path / "p").write_bytes(data if isinstance(data, bytes) else data.encode())
        return cli("score", "nev", tmp_path / "p", "--records", records, "--format", "json", *flags)

    return run


SAVED = {
    "byte-order mark and crlf": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "blank lines, reversed, meta last": "\n\n".join(lines([META, *LINES]).splitlines()[::-1]),
    "answers": TEXT.replace('"prediction"', '"answers"'),
    "an error that was retried": lines([{"id": "r1", "error": "503"}, *LINES]),
    "pandas lines": pd.DataFrame([META, *LINES]).to_json(orient="records", lines=True),
    "pandas array": DICTS.to_json(orient="records"),
    "csv": FRAME.to_csv(),
    "csv of dicts": DICTS.to_csv(index=False),
    "excel csv": ("Run 1\r\n\r\n" + FRAME.to_csv(sep=";", index=False) + ";\r\n").encode(
        "utf-8-sig"
    ),
    "excel text": FRAME.rename(columns=str.title).to_csv(sep="\t").encode("utf-16"),
    "parquet": FRAME.to_parquet(),
    "parquet of structs": DICTS.set_index("id").to_parquet(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it(how, score):
    status, out, _ = score(SAVED[how])
    assert (status, json.loads(out)) == (0, json.loads(score(TEXT)[1]))
    assert json.loads(out)["n_unanswered"] == 1


BAD = {
    "p, line 13: not valid JSON": TEXT + '{"id": "r',
    "p, line 13: no row of nev-bench (heldout, test) has the id 'x'": TEXT
    + '{"id":"x","answers":1}',
    "p, line 13: the id 'r1' is already answered at": TEXT + lines(LINES[1:2]),
    "p, line 1: no `id`": '{"prediction": 1}',
    "p, line 1: no `prediction`": '{"id": "r1", "output": 1}',
    "p, line 1: `repeat` is 0.5": '{"id": "r1", "prediction": 1, "repeat": 0.5}',
    "p: none of its ids": '{"id": "x", "prediction": null}',
    "p: there is no prediction": "\n",
    "p: the gzip is damaged": gzip.compress(TEXT.encode())[:-20],
    "p: the Parquet file is damaged": FRAME.to_parquet()[:-20],
    "p, line 2: not valid UTF-8": b'{"id": "r1", "prediction": 1}\n{"id": "\xe9"}',
    "needs the columns `id` and `prediction`": "id,output\nr1,x",
    "p, line 2: 3 cells under a header of 2": "id,prediction\nr1,CLICK,2",
    "p, line 2: not valid CSV": 'id,prediction\nr1,{"a": 1, "b": 2}',
    "Upgrade nev-bench": lines([{"meta": {"format": 2}}, *LINES]),
    "answers another version of the data": lines(
        [{"meta": {"source": ["0"]}}, {"id": "x", "prediction": None}]
    ),
    "a second meta line": lines([META, *LINES, {"meta": {}}]),
    "predictions for web4-bench": lines([{"meta": {"benchmark": "web4-bench"}}, *LINES]),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_gets_one_message_and_exit_2(message, score):
    status, out, err = score(BAD[message])
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_rows_without_a_line_are_wrong_unless_the_part_is_named(score):
    status, out, err = score(lines(LINES[1:4]))
    assert (status, json.loads(out)["n_rows"], json.loads(out)["n_unanswered"]) == (0, 12, 9)
    assert "no prediction for 9 of 12 rows" in err
    named = {"meta": {"ids": ["r1", "r2", "r3"]}}
    assert json.loads(score(lines([named, *LINES[1:4]]))[1])["n_rows"] == 3
    assert json.loads(score(TEXT, "--sample", 5)[1])["n_rows"] == 5


def test_failed_and_cut_replies_are_warned_about(score):
    failed = [{"id": "r0", "error": "413"}, LINES[1] | {"finish_reason": "length"}]
    _, _, err = score(lines([*failed, *LINES[2:]]))
    assert "1 requests failed" in err
    assert "1 replies were cut off" in err


@pytest.mark.parametrize(("data", "flag"), [("demo", "--demo"), ("custom", "--records")])
def test_a_file_that_answers_other_data_than_upstreams_names_the_flag(data, flag, cli, tmp_path):
    path = write_lines(tmp_path / "p", [{"meta": {"data": data}}, *LINES])
    status, _, err = cli("score", "nev", path)
    assert (status, flag in err) == (2, True)


def test_the_split_is_the_one_that_the_ids_fit(cli, tmp_path):
    rows = Selection.of("nev", {"data_dir": registry.demo_folder("nev"), "split": "calibration"})
    path = write_lines(tmp_path / "p", [{"id": row.id, "prediction": None} for row in rows.rows()])
    status, out, _ = cli("score", "nev", path, "--demo")
    assert status == 0
    assert out.startswith("nev-bench (heldout, calibration, demo data)")


def test_a_split_alone_finds_its_config():
    demo = {"data_dir": registry.demo_folder("nev"), "split": "test"}
    unanswered = dict.fromkeys(row.id for row in Selection.of("nev", demo).rows())
    assert "config:heldout|split:test" in score_of("nev", unanswered, **demo)["signature"]
    with pytest.raises(BenchError, match="has no split 'tset'"):
        score_of("nev", unanswered, **demo | {"split": "tset"})


@pytest.mark.slow
@pytest.mark.parametrize("benchmark", [*registry.BENCHMARKS, None])
def test_scoring_and_help_import_no_heavy_library(benchmark, cli, tmp_path):
    arguments = ["--help"]
    if benchmark:
        cli("run", benchmark, "--demo", "--engine", "first", "--out", tmp_path / "p.jsonl")
        arguments = ["score", benchmark, tmp_path / "p.jsonl", "--demo"]
    command = [sys.executable, "-X", "importtime", "-m", "nevkit", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "nevkit.cli.main" in imported
    assert not imported & {"datasets", "evaluate", "pandas", "pyarrow", "scipy"}


@pytest.mark.parametrize("error", ["", False, "slow, but it came"])
def test_an_error_beside_an_answer_is_no_failure(error, tmp_path):
    path = write_lines(tmp_path / "p", [line | {"error": error} for line in LINES[1:]] + LINES[:1])
    result = score_of("nev", path, records=RECORDS)
    assert (result["n_unanswered"], result["faults"]) == (1, {"empty_predictions": 1})


def test_a_retry_replaces_an_error_with_an_empty_prediction(tmp_path):
    failed = [{"id": line["id"], "error": "timeout", "prediction": {}} for line in LINES]
    retried, clean = (
        write_lines(tmp_path / n, v) for n, v in (("a", failed + LINES), ("b", LINES))
    )
    assert score_of("nev", retried, records=RECORDS) == score_of("nev", clean, records=RECORDS)
