"""Views as an HTML fragment for a notebook. All text is escaped."""

from collections.abc import Iterable
from html import escape as _escape

from nevkit.core.errors import printable
from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import is_numeric
from nevkit.render.text import as_table

# Notebooks would otherwise typeset the text between two prices as mathematics.
_WRAPPER = '<div class="tex2jax_ignore mathjax_ignore">'
_TEXT = '<pre style="white-space:pre-wrap;overflow:auto;max-height:24em">'


def escape(text: str) -> str:
    return _escape(printable(text))


def render(parts: Iterable[Part]) -> str:
    blocks = []
    for part in parts:
        if part.title:
            blocks.append(f"<p><b>{escape(part.title)}</b></p>")
        if isinstance(part, Text):
            blocks.append(f"{_TEXT}{escape(part.body)}</pre>")
        else:
            blocks.append(table(as_table(part)))
    return f"{_WRAPPER}{''.join(blocks)}</div>"


def table(table: Table) -> str:
    """The table without its title."""
    numeric = [is_numeric(column) for column in zip(*table.lines, strict=True)]

    def line(tag: str, cells: Iterable[str]) -> str:
        written = []
        for index, cell in enumerate(cells):
            side = "right" if index and table.header and any(numeric[index : index + 1]) else "left"
            written.append(f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>')
        return f"<tr>{''.join(written)}</tr>"

    head = f"<thead>{line('th', table.header)}</thead>" if table.header else ""
    body = "".join(line("td", cells) for cells in table.lines)
    return f"<table>{head}<tbody>{body}</tbody></table>"
