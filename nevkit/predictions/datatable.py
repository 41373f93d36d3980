"""A user's dataset or DataFrame, read by column and without importing its library."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

from nevkit.core import jsontext, registry
from nevkit.core.errors import BenchError, some
from nevkit.core.prediction import Prediction, prediction_of
from nevkit.core.row import Reference, Row, read_reference, read_references
from nevkit.core.spool import fetched
from nevkit.predictions.arrow import BATCH, values_of
from nevkit.predictions.details import RUN_ATTRIBUTE
from nevkit.predictions.lines import PREDICTION_KEYS, Line
from nevkit.predictions.selection import Selection
from nevkit.predictions.table_files import column_lines


def is_table(value: object) -> bool:
    if isinstance(value, Mapping):
        return False
    return any(hasattr(value, name) for name in ("column_names", "collect_schema", "columns"))


def computed(table: Any) -> Any:
    """The result of a query, which a DuckDB relation and a Polars `LazyFrame` are."""
    if hasattr(type(table), "fetchall") and hasattr(table, "to_arrow_table"):
        return table.to_arrow_table()
    return table.collect() if hasattr(type(table), "sink_parquet") else table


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


class DataTable:
    """A dataset, a DataFrame, a mapping of columns or a list of rows; or a dict of such splits."""

    def __init__(self, given: Any) -> None:
        version = getattr(getattr(given, "info", None), "version", None)
        own = getattr(version, RUN_ATTRIBUTE, None) or getattr(given, RUN_ATTRIBUTE, None)
        self._described = [own] if isinstance(own, str) else []
        self._kept: Sequence[int] | None = None
        self.splits: dict[str, DataTable] = {}
        if is_splits(given):
            self.splits = {name: DataTable(table) for name, table in given.items()}
        elif hasattr(given, "with_format"):
            given = given.with_format(None)
        else:
            given = computed(given)
        if not isinstance(given, Mapping) and not (is_table(given) and hasattr(given, "__len__")):
            given = _by_column(listed(given if not is_table(given) else iter(given), "ds"))
        self._given = given

    @cached_property
    def names(self) -> list[str]:
        if self.splits:
            return self._main_splits[0].names
        table = self._given
        names = table if isinstance(table, Mapping) else getattr(table, "column_names", None)
        return list(table.columns if names is None else names)

    @property
    def described(self) -> Sequence[str]:
        """What `predict` has said of the run, if it made this table."""
        tables = [self, *self._main_splits] if self.splits else [self]
        return [text for table in tables for text in table._described]

    def column(self, name: str) -> list[Any]:
        return list(self.cells(name))

    def cells(self, name: str) -> Iterator[Any]:
        """A column, a few cells at a time. Of several splits, those that a command would score."""
        if name not in self.names:
            raise BenchError(f"The dataset has no `{name}` column; it has {some(self.names, 20)}.")
        cells = self._all_cells(name)
        if self._kept is None:
            return cells
        wanted = set(self._kept)
        kept = {at: cell for at, cell in enumerate(cells) if at in wanted}
        return map(kept.__getitem__, self._kept)

    @cached_property
    def references(self) -> list[Reference]:
        return read_references(self.cells("reference"))

    def of_split(self, splits: Sequence[str]) -> "DataTable":
        """The one split that is asked for, if this is a dict that has it."""
        return self.splits.get(splits[0], self) if len(splits) == 1 else self

    def narrowed(self, asked: Selection) -> "DataTable":
        """The rows of the config, split and options asked for, and of those the sample or ids."""
        recorded = (option.name for option in asked.benchmark.data_options if option.recorded)
        wanted = {"config": asked.config, "split": asked.split}
        # A larger sample holds the rows of a smaller one.
        sizing = asked.chosen.info.sample_option
        wanted |= {name: asked.given.get(name) for name in recorded if name != sizing}
        if not any(wanted.values()) and asked.sample is None and asked.ids is None:
            return self
        kept = list(enumerate(self.references))
        for key, value in wanted.items():
            names = value if isinstance(value, tuple) else [value]
            if value and not (kept := [(n, ref) for n, ref in kept if ref.get(key) in names]):
                present = some(dict.fromkeys(reference.get(key) for reference in self.references))
                raise BenchError(
                    f"The dataset has no rows of the {key} {some(names)}; it has {present}. "
                    f"Leave out {key}=."
                )
        references = [reference for _, reference in kept]
        benchmark = registry.benchmark(references[0]["benchmark"])
        own = replace(asked, benchmark=benchmark, config=references[0]["config"])
        chosen = own.choose([reference["id"] for reference in references], references)
        part = copy(self)
        part.references = [references[at] for at in chosen]
        part._kept = [kept[at][0] for at in chosen]
        return part

    def predictions(self) -> list[Prediction]:
        name = next((name for name in PREDICTION_KEYS if name in self.names), "prediction")
        return list(map(prediction_of, self.column(name)))

    def rows(self) -> Iterator[Row]:
        for cell, reference in zip(self.cells("request"), self.references, strict=True):
            try:
                yield Row(jsontext.loads(cell), reference)
            except (ValueError, TypeError):
                raise BenchError("The `request` column is not JSON text.") from None

    def lines(self) -> Iterator[Line]:
        index = getattr(self._given, "index", None)
        if "id" not in self.names and "id" in getattr(index, "names", ()):
            return DataTable(self._given.reset_index()).lines()
        return column_lines(self.names, self.cells, "the table")

    def _all_cells(self, name: str) -> Iterator[Any]:
        table = self._given
        if self.splits:
            for split in self._main_splits:
                yield from split.cells(name)
        elif hasattr(table, "with_format"):
            for batch in table.select_columns([name]).with_format("arrow").iter(8 * BATCH):
                yield from values_of(batch[name])
        else:
            yield from map(fetched, listed(table[name], name))

    @cached_property
    def _main_splits(self) -> list["DataTable"]:
        first = next(iter(self.splits.values()))
        if len(self.splits) == 1:
            return [first]
        task = registry.task_of(read_reference(next(first.cells("reference"))))
        names = task.info.entry_splits or ("test",)
        main = [self.splits[name] for name in names if name in self.splits]
        if not main:
            raise BenchError(
                f"The dataset has several splits ({some(self.splits)}). Pass one, as in "
                f"ds[{next(iter(self.splits))!r}]."
            )
        return main


def _by_column(rows: Sequence[Any]) -> dict[str, list[Any]]:
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        raise BenchError("`ds` is not a dataset. Pass what `load` or `load_dataset` returned.")
    return {name: [row.get(name) for row in rows] for name in rows[0]}
