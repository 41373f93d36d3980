"""CSV as spreadsheets and pandas save it: with any usual separator, perhaps under a title."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator

from nevkit.core.errors import BenchError
from nevkit.sources.text import MAX_LINE

MAX_LINES = 5_000_000


def column_name(cell: object) -> str:
    return str(cell).strip().lower()


def find_delimiter(head: Iterable[str], names: Collection[str]) -> str | None:
    """That of the first line that has several cells, of which one is among `names`."""
    # csv.Sniffer guesses from how often a character comes, and JSON in a cell misleads it.
    for line in head:
        for delimiter in ",;\t|":
            cells = line.partition("\r")[0].split(delimiter)
            if len(cells) > 1 and any(column_name(cell.strip(' "')) in names for cell in cells):
                return delimiter
    return None


def read_csv(
    text: str, delimiter: str, names: Collection[str], location: str
) -> Iterator[tuple[int, list[str]]]:
    """The header, which has one of `names`, and then each filled line, with their numbers."""
    if text.count("\n") + text.count("\r") > MAX_LINES:
        raise BenchError(f"{location}: more than the limit of {MAX_LINES:,} lines. Split it.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    stream, started = io.StringIO(text, newline=""), False
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            started = started or any(column_name(cell) in names for cell in cells)
            if started and any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise BenchError(
            f"{location}, line {reader.line_num}: not valid CSV ({error}). Quote each cell, and "
            "double the quotes inside it."
        ) from None
