import pytest

from nevkit.core.errors import BenchError
from nevkit.sources.jsonfiles import read_json_lines
from nevkit.sources.jsonlines import write_lines


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch):
    for module in ("text", "jsonlines"):
        monkeypatch.setattr(f"nevkit.sources.{module}.MAX_LINE", 100)
    monkeypatch.setattr("nevkit.sources.text.MAX_UNPACKED", 1000)


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz"])
@pytest.mark.parametrize("ascii_only", [True, False])
def test_the_writers_limit_is_the_readers(tmp_path, name, ascii_only):
    path, values = tmp_path / name, ["x" * 97, "\x85\u2028é", "\ud800"]
    write_lines(path, values, ascii_only=ascii_only)
    with pytest.raises(BenchError, match="its line 2 could not be read back"):
        write_lines(path, ["", "x" * 98], ascii_only=ascii_only)
    assert [value for _, value in read_json_lines(path, name)] == values
    assert list(tmp_path.iterdir()) == [path]


def test_a_gzip_beyond_the_limit_is_not_written(tmp_path):
    with pytest.raises(BenchError, match=r"Leave out the \.gz"):
        write_lines(tmp_path / "out.jsonl.gz", ["x" * 90] * 2000, ascii_only=True)
    assert not list(tmp_path.iterdir())
