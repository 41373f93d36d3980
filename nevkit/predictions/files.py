"""Opening a predictions file, whatever its format: by what it holds, not by its name."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from nevkit.core.benchmark import Benchmark, ReferencesOf
from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import Run
from nevkit.predictions.lines import DECIDING_KEYS, Line, gather
from nevkit.predictions.table_files import csv_lines, is_parquet, parquet_lines
from nevkit.sources.csvfiles import find_delimiter
from nevkit.sources.jsonfiles import read_objects
from nevkit.sources.text import read_head


def read_runs(path: Path, benchmark: Benchmark, rows: ReferencesOf) -> list[Run]:
    """One run, or one per model of an upstream report."""
    if (path / "state.json").is_file() or (path / "dataset_dict.json").is_file():
        raise BenchError(
            f"{path} is a dataset's folder. In Python, pass datasets.load_from_disk(path); for "
            "the command line, save it with to_parquet."
        )
    name = path.name.removesuffix(".gz").rpartition(".")[0] or path.name
    if is_parquet(path):
        return [gather(parquet_lines(path), name, str(path), spooled=True)]
    head = read_head(path)
    if head and benchmark.upstream_format and benchmark.upstream_format.recognises(head):
        return benchmark.upstream_format.read(path, rows)
    return [gather(_text_lines(path, head), name, str(path), spooled=True)]


def _text_lines(path: Path, head: Sequence[str]) -> Iterator[Line]:
    if head and not head[0].startswith(("{", "[")):
        lines = [line for line in head if not line.startswith(("{", "["))]
        if delimiter := find_delimiter(lines, ["id"]):
            return csv_lines(path, delimiter)
        if path.name.lower().removesuffix(".gz").endswith((".csv", ".tsv")):
            raise BenchError(f"{path}: no header. Start it with the line `id,prediction`.")
    return _json_lines(path)


def _json_lines(path: Path) -> Iterator[Line]:
    """A lone object that is no line is a mapping, as `json.dump({id: prediction})` writes it."""
    objects = read_objects(path, str(path))
    first = list(islice(objects, 2))
    if len(first) == 1 and first[0][1].keys().isdisjoint(DECIDING_KEYS):
        for id, value in first[0][1].items():
            yield f"{path}, key {quoted(id, 120)}", {"id": id, "prediction": value}
    else:
        yield from chain(first, objects)
