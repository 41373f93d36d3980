"""Arrow columns as Python values, with the JSON text inside them parsed exactly.

`datasets` stores dicts of differing shapes as JSON, and its own parser reads 0.6 as
0.6000000000000001. That moves an answer into the next bin of the ECE.
"""

from collections.abc import Callable, Iterator
from typing import Any

from nevkit.core import jsontext

BATCH = 128
"""Rows to convert at once. Each may hold a whole page."""

Reader = Callable[[Any], Any]


def rows_of(table: Any) -> Iterator[dict[str, Any]]:
    """Of a table or a batch."""
    for cells in zip(*map(values_of, table.columns), strict=True):
        yield dict(zip(table.schema.names, cells, strict=True))


def values_of(column: Any) -> list[Any]:
    read = _reader(column.type)
    values: list[Any] = column.to_pylist()
    return values if read is None else list(map(read, values))


def _reader(type_: Any) -> Reader | None:
    """None for a type that holds no JSON."""
    if getattr(type_, "extension_name", None) == "arrow.json":
        return _parsed
    fields = [type_.field(n) for n in range(type_.num_fields)]
    readers = {field.name: read for field in fields if (read := _reader(field.type))}
    if not readers:
        return None

    def read_nested(value: Any) -> Any:
        if value is None:
            return None
        if isinstance(value, dict):
            return value | {name: read(value[name]) for name, read in readers.items()}
        (read_item,) = readers.values()
        return list(map(read_item, value))

    return read_nested


def _parsed(text: Any) -> Any:
    try:
        return jsontext.loads(text) if isinstance(text, str) else text
    except ValueError:
        return text
