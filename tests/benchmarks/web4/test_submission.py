"""Upstream's submission files: what is ignored, what is rejected, and what we fix."""

import gzip
import json

import pandas as pd
import pytest

from nevkit.benchmarks.web4.benchmark import BENCHMARK
from nevkit.cli.main import main
from nevkit.core.errors import BenchError
from nevkit.hf.api import score
from tests.support.web4 import (
    DEMO,
    answers_to,
    read_submission,
    rows_of,
    submission_lines,
    write_lines,
)

ROWS = rows_of(DEMO)
META, FIRST, *REST = submission_lines(ROWS)


def with_meta(**changes):
    return [{"meta": META["meta"] | changes}, FIRST, *REST]


def with_first(**changes):
    return [META, FIRST | changes, *REST]


def upstream_score(path, ds=None):
    result = score("web4", path, ds, **({} if ds else {"data_dir": DEMO}))
    warnings = [warning for warning in result["warnings"] if str(path) in warning]
    return BENCHMARK.upstream_format.write([result]), warnings


@pytest.fixture
def clean(tmp_path):
    found, warnings = upstream_score(write_lines(tmp_path / "clean.jsonl.gz", with_first()))
    assert not warnings
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ([FIRST, *REST], "line 1: a submission starts with its meta"),
        ([FIRST, *REST, META], "line 1: .* Move line 51 to the top"),
        ([META, FIRST, META, *REST], "line 3: a second meta line"),
        ([META], "it is empty"),
        (with_meta(dataset="v2"), "line 1: `dataset` is 'v2'"),
        *(
            (with_meta(repeats=n), "line 1: `repeats` is")
            for n in (0, 4, 1.5, True, "1", None, [1])
        ),
        (with_meta(repeats=2), "no line for '.*, repeat 1'.* and 47 more"),
        ([META, *REST], f"no line for '{FIRST['item']}, repeat 0'"),
        (with_first(latencyMs=float("nan")), "line 2: not valid JSON .NaN"),
        ([META, "{", FIRST, *REST], "line 2: not valid JSON"),
        ([META, FIRST, "[]", *REST], "line 3: it names no `item`"),
        *((with_first(answers=a), "line 2: `answers`") for a in (None, "none", [1])),
        *((with_first(repeat=n), "line 2: `repeat` is") for n in (0.5, -1, None, False, "first")),
        *((with_first(inputTokens=n), "line 2: `inputTokens`") for n in ("9", True, 10**400)),
        ([META, FIRST | {"item": "hotel/one"}], "'hotel/one', are unknown"),
    ],
)
def test_a_rejected_file_gets_one_message_and_exit_2(tmp_path, capsys, lines, fault):
    path = write_lines(tmp_path / "mine.jsonl", lines)
    with pytest.raises(BenchError, match=f"mine.jsonl.*{fault}"):
        read_submission(path, ROWS)
    assert main(["score", "web4", str(path), "--demo"]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(
    ("lines", "ignored"),
    [
        ([META, {"item": "hotel/one"}, FIRST, *REST], "unknown items (1: 'hotel/one')"),
        (
            [META, FIRST, FIRST | {"repeat": 1, "answers": None}, *REST],
            "beyond meta.repeats (1: line 3)",
        ),
        (
            [META, FIRST | {"answers": None, "latencyMs": 9}, *REST, FIRST],
            "replaced by a later one",
        ),
        (with_first(answers=FIRST["answers"] | {"answers": 3}), "does not ask (1: 'answers')"),
    ],
)
def test_what_upstream_ignores_is_reported(tmp_path, clean, lines, ignored):
    found, (warning,) = upstream_score(write_lines(tmp_path / "mine.jsonl", lines))
    assert found == clean
    assert ignored in warning


@pytest.mark.parametrize(
    "lines",
    [
        with_first(repeat="0"),
        with_first(repeat=0.0),
        with_meta(repeats=1.0),
        with_first(answers=FIRST["answers"] | {"A.relevance:of-another-site": None}),
        [META, *REST[::-1], " ", FIRST],
    ],
)
def test_what_upstream_accepts_changes_nothing(tmp_path, clean, lines):
    assert upstream_score(write_lines(tmp_path / "mine.jsonl", lines)) == (clean, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_encoding_is_mended_with_a_warning(tmp_path, clean, encoding):
    path = write_lines(tmp_path / "mine.jsonl", with_first())
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    found, (warning,) = upstream_score(path)
    assert found == clean
    assert "Upstream would reject" in warning


def test_a_round_trip_through_pandas_changes_nothing(tmp_path, clean):
    frame = pd.read_json(write_lines(tmp_path / "mine.jsonl", with_first()), lines=True)
    frame.to_json(tmp_path / "pandas.jsonl", orient="records", lines=True)
    assert upstream_score(tmp_path / "pandas.jsonl") == (clean, [])


@pytest.mark.parametrize(
    ("save", "layout"),
    [
        (lambda frame: frame.to_json(), "pandas' columns"),
        (lambda frame: frame.to_json(orient="records"), "one JSON array"),
        (lambda frame: frame.to_json(orient="records", indent=2), "one JSON array"),
        (lambda frame: "\n".join(json.dumps(x, indent=2) for x in with_first()), "indented JSON"),
        (lambda frame: "\r".join(map(json.dumps, with_first())), "one line"),
        (lambda frame: frame.to_csv(), "a table"),
    ],
)
def test_a_submission_that_is_not_in_lines_is_told_so(tmp_path, save, layout):
    (tmp_path / "mine").write_text(save(pd.DataFrame(with_first())))
    with pytest.raises(BenchError, match=f"mine: .* this is {layout}.*lines=True"):
        upstream_score(tmp_path / "mine")


@pytest.mark.parametrize("indent", [None, 2])
def test_predictions_in_an_array_are_no_submission(tmp_path, indent):
    lines = [{"item": n, "id": row.id, "prediction": answers_to(row)} for n, row in enumerate(ROWS)]
    (tmp_path / "mine.json").write_text(json.dumps(lines, indent=indent))
    assert score("web4", tmp_path / "mine.json", data_dir=DEMO)["raw_accuracy"] == 1


def test_a_gzip_under_a_plain_name_is_read_with_a_warning(tmp_path, clean):
    path = write_lines(tmp_path / "mine.jsonl", with_first())
    path.write_bytes(gzip.compress(path.read_bytes()))
    found, (warning,) = upstream_score(path)
    assert found == clean
    assert "gzipped" in warning


def test_one_split_is_scored_alone_with_a_warning(tmp_path, clean):
    found, (warning,) = upstream_score(write_lines(tmp_path / "dev.jsonl", with_first()[:31]))
    assert found["splits"] == {"dev": clean["splits"]["dev"]}
    assert "dev split only" in warning


def test_a_whole_file_may_be_scored_on_chosen_rows(tmp_path, clean):
    test = [row.stored() for row in ROWS[30:]]
    found, warnings = upstream_score(write_lines(tmp_path / "mine.jsonl", with_first()), test)
    assert (found["splits"], warnings) == ({"test": clean["splits"]["test"]}, [])


def test_a_null_type_in_a_file_is_invalid_even_on_every_line(tmp_path):
    lines = submission_lines(
        ROWS[30:], lambda _: {"A.relevance:crossings": {"type": None, "noul": 1}}
    )
    assert upstream_score(write_lines(tmp_path / "mine.jsonl", lines))[0]["answers"]["invalid"] == 8


def test_usage_is_over_the_lines_that_have_it(tmp_path, capsys):
    used = [
        {"inputTokens": 10, "latencyMs": 7.5},
        {"inputTokens": None, "latencyMs": 2},
        {"inputTokens": 1},
    ]
    lines = [META, FIRST, *(line | more for line, more in zip(REST, used, strict=False)), *REST[3:]]
    path = write_lines(tmp_path / "mine.jsonl", lines)
    assert main(["score", "web4", str(path), "--demo", "--format", "upstream"]) == 0
    out, messages = capsys.readouterr()
    assert "counts as 0, as it does upstream (1: line 4)" in messages
    printed = json.loads(out)
    assert printed["usage"] == {"inputTokensPerItem": 3.666667, "latencyMsP50": 7.5}
    assert (printed["submission"], printed["dataset"]["version"]) == (META["meta"], "demo")
