"""A user's dataset or DataFrame, read by column and without importing its library."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from nevkit import catalog, jsontext
from nevkit.errors import BenchError, some
from nevkit.predictions.arrow import values_of
from nevkit.predictions.lines import PREDICTION_KEYS, Line
from nevkit.rows import Reference, Row, read_reference, read_references
from nevkit.selection import Selection, choose, list_places


def is_table(value: object) -> bool:
    if isinstance(value, Mapping):
        return False
    return hasattr(value, "column_names") or hasattr(value, "columns")


def is_splits(value: object) -> bool:
    """Whether this is a `DatasetDict`, or a plain dict like one."""
    return isinstance(value, Mapping) and is_table(next(iter(value.values()), None))


def listed(values: Any, what: str) -> list[Any]:
    """A column, an array, a Series or any other iterable as a list."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise BenchError(
            f"`{what}` is a {type(values).__name__}. Pass a list with one item for each row."
        )
    if is_table(values):
        raise BenchError(f"`{what}` is a whole table. Pass its column, as in ds[{what[:-1]!r}].")
    return _items(values)


def _items(values: Any) -> list[Any]:
    if "Json(" in repr(getattr(values, "features", None)) and is_table(values.source):
        name = values.column_name
        values = values.source.select_columns([name]).with_format("arrow")[:][name]
    if hasattr(values, "to_pylist"):
        return values_of(values)
    if hasattr(values, "to_list"):
        return list(values.to_list())
    # Slicing a dataset's column is fifty times faster than iterating over it.
    return list(values[:] if isinstance(values, Sequence) and hasattr(values, "source") else values)


class Sheet:
    def __init__(self, table: Any, split: object = None) -> None:
        """`split` is the one wanted of a `DatasetDict`, if not those that make the main score."""
        if is_splits(table):
            table = (
                table[split] if isinstance(split, str) and split in table else _main_splits(table)
            )
        if hasattr(table, "with_format"):
            table = table.with_format(None)
        if not isinstance(table, Mapping) and not (is_table(table) and hasattr(table, "__len__")):
            table = _by_column(listed(table if not is_table(table) else iter(table), "ds"))
        self._table = table
        names = table if isinstance(table, Mapping) else getattr(table, "column_names", None)
        self._names = list(table.columns if names is None else names)

    def has(self, name: str) -> bool:
        return name in self._names

    def column(self, name: str) -> list[Any]:
        if not self.has(name):
            raise BenchError(f"The dataset has no `{name}` column; it has {some(self._names, 20)}.")
        return listed(self._table[name], name)

    @cached_property
    def references(self) -> list[Reference]:
        return read_references(self.column("reference"))

    def narrowed(self, asked: Selection) -> "Sheet":
        """The rows of the config, split and protocol asked for, and of those the sample or ids."""
        wanted = {
            "config": asked.config and asked.task.config,
            "split": asked.split,
            "protocol": asked.keywords.get("protocol"),
        }
        if not any(wanted.values()) and asked.sample is None and asked.ids is None:
            return self
        kept = list(enumerate(self.references))
        for key, value in wanted.items():
            names = [value] if isinstance(value, str) else value
            if names and not (kept := [(n, ref) for n, ref in kept if ref[key] in names]):
                present = some(dict.fromkeys(reference[key] for reference in self.references))
                raise BenchError(
                    f"The dataset has no rows of the {key} {some(names)}; it has {present}. "
                    f"Leave out {key}=."
                )
        references = [reference for _, reference in kept]
        places = list_places(catalog.task_of(references[0]), references)
        chosen = choose([ref["id"] for ref in references], places, asked.sample, asked.ids)
        columns = {name: self.column(name) for name in self._names}
        return Sheet({name: [its[kept[n][0]] for n in chosen] for name, its in columns.items()})

    def predictions(self) -> list[Any]:
        return self.column(next(filter(self.has, PREDICTION_KEYS), "prediction"))

    def rows(self) -> list[Row]:
        requests = map(jsontext.loads, self.column("request"))
        return list(map(Row, requests, self.references))

    def lines(self) -> Iterator[Line]:
        from nevkit.predictions.tables import column_lines

        table = self._table
        if not self.has("id") and "id" in getattr(getattr(table, "index", None), "names", ()):
            return Sheet(table.reset_index()).lines()
        return column_lines(self._names, self.column, "the table")


def by_columns(by: Any, sheet: Sheet | None) -> dict[str, Sequence[Any] | None]:
    """`by=` as names with values; None stands for a column that the references carry.

    It may be a column's name, a tuple of names, one value for each row, or a mapping of those.
    """
    if by is None:
        return {}
    if isinstance(by, Mapping):
        return {str(name): listed(values, "by") for name, values in by.items()}
    if isinstance(by, str | tuple):
        names = (by,) if isinstance(by, str) else by
        return {name: sheet.column(name) if sheet and sheet.has(name) else None for name in names}
    name = getattr(by, "column_name", None) or getattr(by, "name", None) or "group"
    values = listed(by, "by")
    if sheet and all(isinstance(value, str) and sheet.has(value) for value in values):
        return by_columns(tuple(values), sheet)
    return {str(name): values}


def _by_column(rows: Sequence[Any]) -> dict[str, list[Any]]:
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        raise BenchError("`ds` is not a dataset. Pass what `load` or `load_dataset` returned.")
    return {name: [row.get(name) for row in rows] for name in rows[0]}


def _main_splits(splits: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The columns of the splits that a command would score by default."""
    sheets = {name: Sheet(table) for name, table in splits.items()}
    first = next(iter(sheets.values()))
    entry = catalog.task_of(read_reference(first.column("reference")[0])).run_splits or ("test",)
    main = [sheets[name] for name in entry if name in sheets] if len(sheets) > 1 else [first]
    if not main:
        raise BenchError(
            f"The dataset has several splits ({some(splits)}). Pass one, as in "
            f"ds[{next(iter(splits))!r}]."
        )
    return {
        name: [value for sheet in main for value in sheet.column(name)] for name in main[0]._names
    }
