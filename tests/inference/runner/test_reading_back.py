"""A run writes nothing that it cannot read back."""

import json

import pytest

import wci_bench
from tools.fixtures.made_up_rows import read_lines, record
from tools.fixtures.model_server import ModelServer

pytestmark = pytest.mark.slow

FAILED = "failed (the reply cannot be saved): "
TOO_LONG = FAILED + "larger than the limit of 64 MiB for a line"
TOO_DEEP = FAILED + "nested more than 200 levels deep"


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


@pytest.fixture
def ds():
    return wci_bench.load(split="test", data_dir=wci_bench.DEMO, sample=2)


def test_a_reply_that_grows_too_long_fails_its_row(cli, tmp_path):
    body = b'{"choices": [{"message": {"content": "%s"}}]}' % (b"\x7f" * 15 * 2**20)
    faults, out = [(200, body)], tmp_path / "out.jsonl"
    with ModelServer(fault=lambda body: faults.pop() if faults else None) as server:
        given = ["run", "wci", "--demo", "--sample", 2, "--engine", server.url, "--out", out]
        status, printed, said = cli(*given, "--format", "json")
        assert status == 0, said
        assert json.loads(printed)["n_unanswered"] == 1
        assert {line.get("error") for line in read_lines(out)[1]} == {None, TOO_LONG}
        status, printed, said = cli(*given, "--format", "json")
    assert "1 answers reused, 1 asked for" in said
    assert json.loads(printed)["n_unanswered"] == 0


@pytest.mark.parametrize(
    ("make", "error"),
    [
        pytest.param(lambda: "x" * 2**26, TOO_LONG, id="long"),
        pytest.param(lambda: "😀" * 6 * 2**20, TOO_LONG, id="escaped"),
        *(pytest.param(lambda n=n: nested(n), TOO_DEEP, id=f"{n} deep") for n in (200, 201, 5000)),
    ],
)
def test_a_functions_reply_fails_its_row_too(ds, tmp_path, make, error):
    replies, out = ["#fine", make()], tmp_path / "out.jsonl"
    predicted = wci_bench.predict(ds, lambda request: replies.pop(), out=out)
    assert [line.get("error") for line in read_lines(out)[1]] == [error, None]
    assert predicted["prediction"][:] == [None, "#fine"]
    assert wci_bench.score(out, ds)["n_unanswered"] == 1


def test_the_longest_and_the_deepest_line_are_read_back(ds, tmp_path):
    replies, out = [nested(199), "x" * (2**26 - 200)], tmp_path / "out.jsonl"
    for _ in range(2):
        predicted = wci_bench.predict(ds, lambda request: replies.pop(), out=out)
        assert None not in predicted["prediction"][:]


def test_a_meta_line_that_is_too_long_is_not_written(ds, tmp_path):
    with pytest.raises(ValueError, match=r"meta line .* could not be read back"):
        wci_bench.predict(ds, lambda request: "#a", model="é" * 2**23, out=tmp_path / "out.jsonl")
    assert not list(tmp_path.iterdir())


def test_export_writes_no_line_that_is_too_long(cli, tmp_path):
    records, out = tmp_path / "records.jsonl", tmp_path / "out.jsonl"
    records.write_text(json.dumps(record(1) | {"state": "\x7f" * 11 * 2**20}, ensure_ascii=False))
    status, _, said = cli("export", "nev", "--records", records, "--split", "test", "--out", out)
    assert (status, out.exists()) == (2, False)
    assert "line 1 could not be read back" in said
