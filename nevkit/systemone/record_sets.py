"""A set of labelled records, in whatever form it was given, that can be read again and again."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError
from nevkit.core.spool import Spool, fetched
from nevkit.predictions.datatable import is_table
from nevkit.sources.jsonfiles import as_json, read_objects
from nevkit.sources.remembered import remembered
from nevkit.systemone.labelled import Labelled, read_record
from nevkit.systemone.record_tables import Padding, file_rows, filled, table_rows
from nevkit.systemone.survey import Survey

Objects = Callable[[Container[int] | None], Iterator[tuple[str, dict[str, Any]]]]
"""Gives each object with its location; or only those at some positions."""


@dataclass(frozen=True)
class RecordSet:
    """None of its records stays in memory."""

    objects: Objects
    location: str
    unlabelled: bool = False
    path: Path | None = None
    warnings: tuple[str, ...] = ()

    def read(self, wanted: Container[int] | None = None) -> Iterator[Labelled]:
        for at, record in self.objects(wanted):
            yield read_record(record, at, unlabelled=self.unlabelled)

    def survey(self) -> Survey:
        if self.path is None:
            return Survey.of(self.read())
        key = f"{self.location} {self.unlabelled}"
        return remembered(self.path, key, Survey, lambda: Survey.of(self.read()))


def record_set(given: Any, name: str, unlabelled: bool = False) -> RecordSet:
    """From a file's path, a table, or any iterable of records. Messages call those `name`."""
    if isinstance(given, str):
        path = Path(given).absolute()
        if (rows := file_rows(path, given)) is None:
            objects = partial(_unchanged, path, given, _stamp(path))
            return RecordSet(objects, given, unlabelled, path)
        return _of_table(rows, given, unlabelled, from_arrow=True)
    if is_table(given):
        return _of_table(table_rows(given), name, unlabelled, not hasattr(given, "iloc"))
    if isinstance(given, Mapping | bytes) or not isinstance(given, Iterable):
        raise BenchError(
            f"`{name}` is a {type(given).__name__}. Pass a file's path, a list of records, a "
            "DataFrame, or one split of a dataset."
        )
    return RecordSet(_spooled(given, name), name, unlabelled)


def _of_table(rows: Iterable[Any], name: str, unlabelled: bool, from_arrow: bool) -> RecordSet:
    raw = _spooled(map(filled, rows), name)
    padding = Padding((record for _, record in raw(None)), from_arrow)

    def objects(wanted: Container[int] | None) -> Iterator[tuple[str, dict[str, Any]]]:
        return ((at, padding.removed(record)) for at, record in raw(wanted))

    warning = (
        f"{name}: Arrow pads nested objects with nulls and may reorder their keys. The nulls were "
        "taken out, but the requests may differ from your own: an option without a description "
        "looks like padding. To be exact, keep `state` and `questions` as JSON text."
    )
    return RecordSet(objects, name, unlabelled, warnings=(warning,) if padding.found else ())


def _spooled(records: Iterable[Any], name: str) -> Objects:
    spool, held = Spool(), []
    for at, record in enumerate(records):
        if not isinstance(value := as_json(record, f"{name}[{at}]"), dict):
            raise BenchError(f"{name}[{at}]: not a record. Pass a list of dicts, or a file's path.")
        held.append(spool.put(value))
    return lambda wanted: (
        (f"{name}[{at}]", fetched(its))
        for at, its in enumerate(held)
        if wanted is None or at in wanted
    )


def _unchanged(
    path: Path, location: str, stamp: object, wanted: Container[int] | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Ids come from the first reading, so a later one must not meet other records."""
    for found in chain([None], read_objects(path, location, wanted), [None]):
        if _stamp(path) != stamp:
            raise BenchError(f"{path} changed while it was in use. Load it again.")
        if found is not None:
            yield found


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
