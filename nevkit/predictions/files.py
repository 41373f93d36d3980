"""Opening a predictions file, whatever its format: by what it holds, not by its name."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nevkit.core.benchmark import Benchmark, RowsOf
from nevkit.core.errors import BenchError
from nevkit.core.prediction import Run
from nevkit.predictions.lines import Line, gather
from nevkit.predictions.table_files import csv_lines, parquet_lines
from nevkit.sources.csvfiles import find_delimiter
from nevkit.sources.jsonfiles import read_objects
from nevkit.sources.text import read_head, unreadable


def read_runs(path: Path, benchmark: Benchmark, rows: RowsOf) -> list[Run]:
    """One run, or one per model of an upstream report."""
    if (path / "state.json").is_file() or (path / "dataset_dict.json").is_file():
        raise BenchError(
            f"{path} is a dataset's folder. In Python, pass datasets.load_from_disk(path); for "
            "the command line, save it with to_parquet."
        )
    name = path.name.removesuffix(".gz").rpartition(".")[0] or path.name
    if _is_parquet(path):
        return [gather(parquet_lines(path), name, str(path))]
    head = read_head(path)
    if head and benchmark.upstream_format and benchmark.upstream_format.recognises(head):
        return benchmark.upstream_format.read(path, rows)
    return [gather(_text_lines(path, head), name, str(path))]


def _text_lines(path: Path, head: Sequence[str]) -> Iterator[Line]:
    if head and not head[0].startswith(("{", "[")):
        lines = [line for line in head if not line.startswith(("{", "["))]
        if delimiter := find_delimiter(lines, ["id"]):
            return csv_lines(path, delimiter)
        if path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
            raise BenchError(f"{path}: no header. Start it with the line `id,prediction`.")
    return read_objects(path, str(path))


def _is_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            if not stream.seekable():
                raise BenchError(f"{path}: a pipe cannot be read twice. Save it to a file first.")
            return stream.read(4) == b"PAR1"
    except OSError as error:
        raise unreadable(str(path), error) from None
