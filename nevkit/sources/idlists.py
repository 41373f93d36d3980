"""Lists of ids: one on each line, or as pandas and `json.dump` write them."""

import re
from itertools import islice
from pathlib import Path

from nevkit.core.errors import BenchError, quoted
from nevkit.sources.csvfiles import column_name, find_delimiter, read_csv
from nevkit.sources.jsonfiles import read_json
from nevkit.sources.text import HEAD_LINES, read_lines

# What pandas writes above a column. Its `0` for a nameless one could be an id among numbers.
MAX_IDS = 2_000_000
_HEADERS = ("id", "ids", "action_uid")
_NAMELESS = re.compile(r'("")?[,;\t]"?0"?')


def read_ids(source: Path | bytes, location: str) -> list[str]:
    """The ids in order. Blank lines and lines that start with `#` are skipped."""
    filled = (
        (f"line {number}", part.strip())
        for number, line in read_lines(source, location)
        for part in line.split("\r")
        if part.strip() and not part.startswith("#")
    )
    if len(lines := list(islice(filled, MAX_IDS + 1))) > MAX_IDS:
        raise BenchError(f"{location}: more than the limit of {MAX_IDS:,} lines. Check the file.")
    if lines and lines[0][1].startswith("["):
        lines = [(f"item {n}", str(id)) for n, id in enumerate(read_json(source, location), 1)]
    elif lines:
        lines = _column(lines, location)
    if not lines:
        raise BenchError(f"{location}: the list holds no id. Write one id on each line.")
    first: dict[str, str] = {}
    for position, id in lines:
        if id in first:
            raise BenchError(
                f"{location}, {position}: the id {quoted(id)} is already at {first[id]}. "
                "List each id once."
            )
        first[id] = position
    return list(first)


def _column(lines: list[tuple[str, str]], location: str) -> list[tuple[str, str]]:
    """Ids may hold commas, so lines are split only under a header that says so."""
    texts = [text for _, text in lines]
    names = ("0",) if _NAMELESS.fullmatch(texts[0]) else _HEADERS
    if delimiter := find_delimiter(texts[:HEAD_LINES], names):
        (_, header), *rows = read_csv("\n".join(texts), delimiter, names, location)
        at = next(at for at, cell in enumerate(header) if column_name(cell) in names)
        return [(lines[n - 1][0], row[at].strip()) for n, row in rows if any(row[at : at + 1])]
    lines = [(position, _unquoted(line)) for position, line in lines]
    is_series = lines[0][1] == "0" and not all(id.isdigit() for _, id in lines[1:])
    return lines[1:] if is_series or lines[0][1].lower() in _HEADERS else lines


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1].replace('""', '"')
    return text
