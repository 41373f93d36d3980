"""Scoring several runs, in whatever form they are given, and naming them apart."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nevkit.core.errors import BenchError
from nevkit.predictions.datatable import DataTable, is_splits, is_table
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scorable, Scoring, as_scorable, new_warnings, score_all

_SUFFIXES = (".jsonl", ".json", ".gz", ".csv", ".tsv", ".parquet")


Named = tuple[str | None, Scorable]
"""A run, with the name that the user gave it."""


def as_runs(given: Sequence[object], ds: DataTable | None) -> list[Named]:
    return [(name, as_scorable(run)) for value in given for name, run in _unpacked(value, ds)]


def score_entries(runs: Sequence[Named], scoring: Scoring) -> tuple[dict[str, Result], list[str]]:
    """The results by name, in the order given, and their warnings.

    A file of several models gives an entry for each.
    """
    entries: dict[str, Result] = {}
    notes: list[tuple[str, str]] = []
    for given, run in runs:
        results = score_all(run, replace(scoring, among_others=len(runs) > 1))
        for result in results:
            stem = f"{given}: {result.name}" if results[1:] else given
            name = _unused(result.name if given is None else str(stem), entries)
            entries[name] = result
            notes += [(f"{name}: ", note) for note in new_warnings(run, result)]
    # Among several runs, a warning has to say which it is about.
    several = len(entries) > 1
    return entries, [who + note.removeprefix(who) if several else note for who, note in notes]


def _unused(stem: str, taken: Mapping[str, Result]) -> str:
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem} ({number})"
    return name


def _unpacked(value: Any, ds: DataTable | None) -> Iterator[tuple[str | None, Any]]:
    """A mapping or a list is either one run's predictions, or several runs."""
    if isinstance(value, Mapping) and _names_runs(value, ds):
        yield from ((str(name), run) for name, run in value.items())
    elif isinstance(value, list | tuple) and (not value or any(map(_is_run, value))):
        yield from ((None, run) for run in value)
    elif value is None:
        raise BenchError("A run is None. Pass a predictions file, a predicted dataset or a score.")
    else:
        yield None, value


def _names_runs(value: Mapping[Any, Any], ds: DataTable | None) -> bool:
    if isinstance(value, Result) or _is_one_dataset(value):
        return False
    if not value or any(map(_is_run, value.values())):
        return True
    # What is left may be {id: prediction} or {name: predictions}, and only the ids can tell.
    if ds is None or not all(isinstance(run, Mapping | list | tuple) for run in value.values()):
        return False
    return not any(reference["id"] in value for reference in ds.references)


def _is_one_dataset(value: Mapping[Any, Any]) -> bool:
    """Whether its keys are the splits of its tables, and not the names of runs."""
    if not is_splits(value) or not all(map(is_table, value.values())):
        return False
    tables = {name: DataTable(table) for name, table in value.items()}
    return hasattr(value, "column_names") or all(
        "reference" in table.names and all(ref["split"] == name for ref in table.references)
        for name, table in tables.items()
    )


def _is_run(value: object) -> bool:
    """Whether it cannot be a prediction."""
    if isinstance(value, str):
        is_file_name = value.lower().endswith(_SUFFIXES) and not set(value) & set('\n{"')
        return is_file_name or os.path.isfile(value)
    return isinstance(value, Result | os.PathLike) or is_table(value) or is_splits(value)
