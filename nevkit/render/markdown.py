"""Views as Markdown in which every cell stays text."""

import re
from collections.abc import Iterable

from nevkit.core.errors import printable
from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import is_numeric
from nevkit.render.text import as_table

# Markup and mathematics; then what GitHub would link: addresses, mentions and issue numbers.
_ACTIVE = re.compile(
    r"[\\`*\[\]<>|&~$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=[^\s])|(?<=www)\.", re.IGNORECASE
)
_OPENS_BLOCK = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)])")


def escape(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", printable(" ".join(text.split())))


def render(parts: Iterable[Part]) -> str:
    blocks = []
    for part in parts:
        if title := escape(part.title):
            blocks.append(f"**{title}**")
        if isinstance(part, Text):
            lines = filter(None, map(escape, part.body.split("\n")))
            blocks += [_OPENS_BLOCK.sub(r"\1\\\2", line) for line in lines]
        else:
            blocks.append(_table(as_table(part)))
    return "\n\n".join(blocks) + "\n"


def _table(table: Table) -> str:
    columns = list(zip(*table.lines, strict=True)) or [() for _ in table.header]
    rule = ["---:" if at and is_numeric(column) else "---" for at, column in enumerate(columns)]
    header = table.header or [""] * len(columns)
    lines = [map(escape, header), rule, *(map(escape, line) for line in table.lines)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
