"""Predictions in tables: CSV and Parquet files, and DataFrames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError, some
from nevkit.core.prediction import DETAIL_KEYS
from nevkit.predictions.arrow import BATCH, rows_of
from nevkit.predictions.lines import DECIDING_KEYS, PREDICTION_KEYS, STORED_KEYS, Line
from nevkit.sources.csvfiles import column_name, read_csv
from nevkit.sources.text import MAX_UNPACKED, is_bomb, read_text, too_large, unreadable

_COLUMNS = (*DECIDING_KEYS, *DETAIL_KEYS, *STORED_KEYS)
_NUMERIC = ("repeat", "latency_ms", "input_tokens", "output_tokens")


def csv_lines(path: Path, delimiter: str) -> Iterator[Line]:
    lines = read_csv(read_text(path, str(path)), delimiter, ["id"], str(path))
    header = list(map(column_name, next(lines, (0, []))[1]))
    _wanted(header, str(path))
    for number, cells in lines:
        at = f"{path}, line {number}"
        yield at, _csv_line(header, cells, at)


def is_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            if not stream.seekable():
                raise BenchError(f"{path}: a pipe cannot be read twice. Save it to a file first.")
            return stream.read(4) == b"PAR1"
    except OSError as error:
        raise unreadable(str(path), error) from None


def parquet_rows(
    path: Path, pick: Callable[[list[str]], list[str]] = list
) -> Iterator[dict[str, Any]]:
    """The columns that `pick` takes from all of them, a few rows at a time."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            columns = pick(file.schema_arrow.names)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            size = sum(group.total_byte_size for group in groups)
            if is_bomb(size, path.stat().st_size):
                raise too_large(f"{path}, unpacked", MAX_UNPACKED)
            for batch in file.iter_batches(BATCH, columns=columns, use_threads=False):
                yield from rows_of(batch)
    except (pa.ArrowException, OSError) as error:
        raise BenchError(
            f"{path}: the Parquet file is damaged ({error}). Write it again."
        ) from None


def parquet_lines(path: Path) -> Iterator[Line]:
    return _numbered(parquet_rows(path, lambda names: _wanted(names, str(path))), str(path))


def column_lines(
    columns: Sequence[str], values: Callable[[str], Iterable[Any]], location: str
) -> Iterator[Line]:
    names = _wanted(columns, location)
    lines = zip(*map(values, names), strict=True)
    return _numbered((dict(zip(names, line, strict=True)) for line in lines), location)


def _numbered(lines: Iterable[dict[str, Any]], location: str) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        yield f"{location}, row {number}", {column_name(key): value for key, value in line.items()}


def _wanted(columns: Sequence[str], location: str) -> list[str]:
    wanted = [column for column in columns if column_name(column) in _COLUMNS]
    names = [column_name(column) for column in wanted]
    if "id" not in names or not set(names) & set(PREDICTION_KEYS):
        raise BenchError(
            f"{location}: it needs the columns `id` and `prediction`, and has {some(columns, 8)}. "
            "Rename or add them."
        )
    if len(set(names)) < len(names):
        raise BenchError(f"{location}: two of its columns have one name. Keep one of them.")
    return wanted


def _csv_line(header: Sequence[str], cells: Sequence[str], at: str) -> dict[str, Any]:
    if any(cell.strip() for cell in cells[len(header) :]):
        raise BenchError(
            f"{at}: {len(cells)} cells under a header of {len(header)}. Quote each prediction."
        )
    line: dict[str, Any] = dict.fromkeys(header)
    line.update((name, cell) for name, cell in zip(header, cells, strict=False) if cell.strip())
    line["id"] = (line["id"] or "").strip() or None
    for name in _NUMERIC:
        try:
            line[name] = float(line[name]) if line.get(name) else None
        except ValueError:
            line[name] = line[name] if name == "repeat" else None
    return line
