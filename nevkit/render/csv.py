"""A table as CSV in which no cell is a spreadsheet formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from nevkit.core.errors import printable

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")


def render(lines: Iterable[Sequence[object]]) -> str:
    """Numbers stay numbers, and None is an empty cell."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_cell, line) for line in lines)
    return stream.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return _FORMULA.sub("'", printable(" ".join(value.split())))
    return value
