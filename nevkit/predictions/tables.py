"""Predictions in tables: CSV and Parquet files, and DataFrames."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from nevkit.errors import BenchError, some
from nevkit.predictions.arrow import values_of
from nevkit.predictions.lines import DECIDING_KEYS, DETAIL_KEYS, PREDICTION_KEYS, STORED_KEYS, Line
from nevkit.sources.text import MAX_LINE, MAX_UNPACKED, read_text, too_large

_COLUMNS = (*DECIDING_KEYS, *DETAIL_KEYS)
_NUMERIC = ("repeat", "latency_ms", "input_tokens", "output_tokens")


def find_delimiter(head: Sequence[str]) -> str | None:
    """That of the header, if there is one among a file's first lines."""
    for line in head:
        for delimiter in ",;\t|":
            cells = [_name(cell.strip(' "')) for cell in line.partition("\r")[0].split(delimiter)]
            if "id" in cells and len(cells) > 1:
                return delimiter
    return None


def csv_lines(path: Path, delimiter: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    text = io.StringIO(read_text(path, str(path)), newline="")
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    header: list[str] = []
    try:
        for cells in reader:
            at = f"{path}, line {reader.line_num}"
            if not header:
                # Spreadsheets may have a title above the header.
                if "id" in (names := [_name(cell) for cell in cells]):
                    header = names
                    _wanted(header, str(path))
            elif any(cell.strip() for cell in cells):
                yield at, _csv_line(header, cells, at)
    except csv.Error as error:
        raise BenchError(
            f"{path}, line {reader.line_num}: not valid CSV ({error}). Quote each prediction, "
            "and double the quotes inside it."
        ) from None


def parquet_lines(path: Path) -> Iterator[Line]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            columns = _wanted(names := file.schema_arrow.names, str(path))
            columns += [name for name in STORED_KEYS if name in names]
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_UNPACKED:
                raise too_large(f"{path}, unpacked", MAX_UNPACKED)
            table = file.read(columns)
            cells = zip(*(values_of(table[name]) for name in columns), strict=True)
            lines = [dict(zip(columns, line, strict=True)) for line in cells]
    except (pa.ArrowException, OSError) as error:
        raise BenchError(
            f"{path}: the Parquet file is damaged ({error}). Write it again."
        ) from None
    return _numbered(lines, str(path))


def column_lines(
    columns: Sequence[str], values: Callable[[str], Sequence[Any]], place: str
) -> Iterator[Line]:
    names = _wanted(columns, place)
    lines = zip(*map(values, names), strict=True)
    return _numbered((dict(zip(names, line, strict=True)) for line in lines), place)


def _numbered(lines: Iterable[dict[str, Any]], place: str) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        yield f"{place}, row {number}", {_name(key): value for key, value in line.items()}


def _name(cell: object) -> str:
    return str(cell).strip().lower()


def _wanted(columns: Sequence[str], place: str) -> list[str]:
    wanted = [column for column in columns if _name(column) in _COLUMNS]
    names = [_name(column) for column in wanted]
    if "id" not in names or not set(names) & set(PREDICTION_KEYS):
        raise BenchError(
            f"{place}: it needs the columns `id` and `prediction`, and has {some(columns, 8)}. "
            "Rename or add them."
        )
    if len(set(names)) < len(names):
        raise BenchError(f"{place}: two of its columns have one name. Keep one of them.")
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
