"""Scoring several runs, in whatever form they are given, and naming them apart."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nevkit import catalog
from nevkit.errors import BenchError
from nevkit.runs import Run
from nevkit.scoring.judging import task_for
from nevkit.scoring.result import Result
from nevkit.scoring.score import score_all
from nevkit.scoring.sheet import Sheet, is_splits, is_table

_SUFFIXES = (".jsonl", ".json", ".gz", ".csv", ".tsv", ".parquet")


def score_entries(
    benchmark: str, runs: Sequence[Any], ds: Any, keywords: Mapping[str, Any]
) -> dict[str, Result]:
    """By name, in the order given. A file of several models gives an entry for each."""
    entries: dict[str, Result] = {}
    for given, run in (pair for value in runs for pair in _unpacked(value, ds)):
        results = score_all(benchmark, run, ds, **keywords)
        for result in results:
            # A result passes through scoring unchecked, and may be another benchmark's.
            task_for(result.references[:1], catalog.full_name(benchmark))
            if given is None:
                stem = result.name
            else:
                stem = given if len(results) == 1 else f"{given}: {result.name}"
            entries[_unused(stem, entries)] = result
    return entries


def _unused(stem: str, taken: Mapping[str, Result]) -> str:
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem} ({number})"
    return name


def _unpacked(value: Any, ds: Any) -> Iterator[tuple[str | None, Any]]:
    """A mapping or a list is either one run's predictions, or several runs."""
    if isinstance(value, Mapping) and _names_runs(value, ds):
        yield from ((str(name), run) for name, run in value.items())
    elif isinstance(value, list | tuple) and (not value or any(map(_is_run, value))):
        yield from ((None, run) for run in value)
    elif value is None:
        raise BenchError("A run is None. Pass a predictions file, a predicted dataset or a score.")
    else:
        yield None, value


def _names_runs(value: Mapping[Any, Any], ds: Any) -> bool:
    if isinstance(value, Result) or _is_one_dataset(value):
        return False
    if not value or any(map(_is_run, value.values())):
        return True
    # What is left may be {id: prediction} or {name: predictions}, and only the ids can tell.
    if ds is None or not all(isinstance(run, Mapping | list | tuple) for run in value.values()):
        return False
    return not any(reference["id"] in value for reference in Sheet(ds).references)


def _is_one_dataset(value: Mapping[Any, Any]) -> bool:
    """Whether its keys are the splits of its tables, and not the names of runs."""
    if not is_splits(value) or not all(map(is_table, value.values())):
        return False
    sheets = {name: Sheet(table) for name, table in value.items()}
    return hasattr(value, "column_names") or all(
        sheet.has("reference") and all(ref["split"] == name for ref in sheet.references)
        for name, sheet in sheets.items()
    )


def _is_run(value: object) -> bool:
    """Whether it cannot be a prediction."""
    if isinstance(value, str):
        is_file_name = value.lower().endswith(_SUFFIXES) and not set(value) & set('\n{"')
        return is_file_name or os.path.isfile(value)
    return isinstance(value, Result | Run | os.PathLike) or is_table(value) or is_splits(value)
