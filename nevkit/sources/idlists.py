"""Lists of ids: one on each line, or as pandas and `json.dump` write them."""

import csv
from pathlib import Path

from nevkit.errors import BenchError, quoted
from nevkit.sources.jsonfiles import read_json
from nevkit.sources.text import read_lines

# What pandas writes above a column. Its `0` for a nameless one could be an id among numbers.
_HEADERS = ("id", "ids", "action_uid")


def read_ids(source: Path | bytes, place: str) -> list[str]:
    """The ids in order. Blank lines and lines that start with `#` are skipped."""
    lines = [
        (f"line {number}", part.strip())
        for number, line in read_lines(source, place)
        for part in line.split("\r")
        if part.strip() and not part.startswith("#")
    ]
    if lines and lines[0][1].startswith("["):
        lines = [(f"item {n}", str(id)) for n, id in enumerate(read_json(source, place), 1)]
    elif lines:
        lines = _column(lines)
    if not lines:
        raise BenchError(f"{place}: the list holds no id. Write one id on each line.")
    first: dict[str, str] = {}
    for position, id in lines:
        if id in first:
            raise BenchError(
                f"{place}, {position}: the id {quoted(id)} is already at {first[id]}. "
                "List each id once."
            )
        first[id] = position
    return list(first)


def _column(lines: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Ids may hold commas, so a line is split only under a header that says so."""
    for delimiter in ",;\t":
        header = [cell.strip(' "').lower() for cell in lines[0][1].split(delimiter)]
        named = [index for index, name in enumerate(header) if name in _HEADERS]
        if len(header) > 1 and (named or header == ["", "0"]):
            cells = csv.reader((line for _, line in lines[1:]), delimiter=delimiter)
            at = named[0] if named else 1
            pairs = zip(lines[1:], cells, strict=False)
            return [(line[0], row[at].strip()) for line, row in pairs if any(row[at : at + 1])]
    lines = [(position, _unquoted(line)) for position, line in lines]
    is_series = lines[0][1] == "0" and not all(id.isdigit() for _, id in lines[1:])
    return lines[1:] if is_series or lines[0][1].lower() in _HEADERS else lines


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1].replace('""', '"')
    return text
