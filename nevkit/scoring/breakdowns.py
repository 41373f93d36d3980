"""The columns by which a score is broken down."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.row import Reference
from nevkit.predictions.datatable import DataTable, listed

Column = Sequence[Any]
Breakdowns = Mapping[str, Column | None]
"""By name, a value for each row; or None for the column of that name.

A bare list has the name "": it holds either a value for each row, or the names of columns."""


def as_breakdowns(by: Any) -> Breakdowns:
    """`by=` is a column's name, several names, one value for each row, or a mapping of those."""
    if isinstance(by, Mapping):
        return {str(name): listed(values, "by") for name, values in by.items()}
    if isinstance(by, str | tuple | None):
        return dict.fromkeys([by] if isinstance(by, str) else by or ())
    name = getattr(by, "column_name", None) or getattr(by, "name", None) or ""
    return {str(name): listed(by, "by")}


def columns_for(
    by: Breakdowns, references: Sequence[Reference], table: DataTable | None = None
) -> dict[str, Column]:
    def column(name: str) -> Column:
        return table.column(name) if table and name in own else short_column(references, name)

    own = table.names if table else ()
    columns: dict[str, Column] = {}
    for name, given in by.items():
        # A list as long as the rows is their values, unless a table at hand has such columns.
        known = [*own, *(() if len(given or ()) == len(references) else references[0]["columns"])]
        if given is None or (not name and all(isinstance(v, str) and v in known for v in given)):
            columns |= {its: column(its) for its in ([name] if given is None else given)}
        elif len(given) != len(references):
            raise BenchError(
                f"`by` has {len(given):,} values for {len(references):,} rows. Pass a column's "
                "name, or one value for each row."
            )
        else:
            columns[name or "group"] = given
    return columns


def short_column(references: Sequence[Reference], name: str) -> Column:
    if name in references[0]["columns"]:
        return [reference["columns"].get(name) for reference in references]
    if name in ("id", "split", "config"):
        return [reference[name] for reference in references]
    raise BenchError(
        f"There is no column {quoted(name)} to break down by. Choose from: "
        f"{some(references[0]['columns'], 30)}."
    )
