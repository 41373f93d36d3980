"""Views as plain text that is safe for a terminal."""

from collections.abc import Iterable, Sequence

from nevkit.core.errors import printable
from nevkit.core.views import Drawing, Part, Table, Text
from nevkit.render.numbers import is_numeric

# One long cell must not pad every other line to its width.
_MAX_PADDING = 60


def render(parts: Iterable[Part]) -> str:
    blocks = []
    for part in parts:
        body = part.body if isinstance(part, Text) else _table(as_table(part))
        if block := "\n".join(filter(None, (_one_line(part.title), printable(body)))):
            blocks.append(block)
    return "\n\n".join(blocks)


def as_table(part: Table | Drawing) -> Table:
    if isinstance(part, Table):
        return part
    lines = [
        (region, block.label, block.detail, block.decided_by)
        for region, blocks in part.regions
        for block in blocks
    ]
    return Table(part.title, ("region", "block", "detail", "decided by"), lines)


def _table(table: Table) -> str:
    lines = [[_one_line(cell) for cell in line] for line in (table.header, *table.lines) if line]
    columns = list(zip(*lines, strict=True))
    widths = [min(max(map(len, column)), _MAX_PADDING) for column in columns]
    right = [
        index > 0 and bool(table.header) and is_numeric(column[1:])
        for index, column in enumerate(columns)
    ]
    if table.header:
        lines.insert(1, ["-" * width for width in widths])
    return "\n".join(_line(line, widths, right) for line in lines)


def _line(cells: Sequence[str], widths: Sequence[int], right: Sequence[bool]) -> str:
    padded = (
        cell.rjust(width) if flush else cell.ljust(width)
        for cell, width, flush in zip(cells, widths, right, strict=True)
    )
    return "  ".join(padded).rstrip()


def _one_line(cell: str) -> str:
    return printable(cell.replace("\n", " "))
