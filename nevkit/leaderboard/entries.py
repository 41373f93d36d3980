"""Scoring several runs, in whatever form they are given, and naming them apart."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nevkit.errors import BenchError, BenchWarning, printable, warn
from nevkit.runs import Run
from nevkit.scoring.result import Result
from nevkit.scoring.score import score_all
from nevkit.scoring.sheet import Sheet, is_splits, is_table

_SUFFIXES = (".jsonl", ".json", ".gz", ".csv", ".tsv", ".parquet")


def score_entries(
    benchmark: str, runs: Sequence[Any], ds: Any, keywords: Mapping[str, Any]
) -> dict[str, Result]:
    """By name, in the order given. A file of several models gives an entry for each."""
    entries: dict[str, Result] = {}
    unpacked = [pair for value in runs for pair in _unpacked(value, ds)]
    for given, run in unpacked:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", BenchWarning)
            results = score_all(benchmark, run, ds, among_others=len(unpacked) > 1, **keywords)
        named = {}
        for result in results:
            if given is None:
                stem = result.name
            else:
                stem = given if len(results) == 1 else f"{given}: {result.name}"
            name = _unused(stem, entries)
            entries[name] = named[name] = result
        several = len(unpacked) > 1 or len(results) > 1
        _warn_again(caught, named if several and not isinstance(run, Result) else {})
    return entries


def _warn_again(caught: Sequence[warnings.WarningMessage], named: Mapping[str, Result]) -> None:
    """Among several runs, a warning has to say which it is about."""
    own = [(name, note) for name, result in named.items() for note in result.figures["warnings"]]
    told = {printable(note) for _, note in own}
    for its in caught:
        if str(its.message) not in told:
            warnings.warn_explicit(its.message, its.category, its.filename, its.lineno)
    for name, note in own:
        warn(note if note.startswith(f"{name}: ") else f"{name}: {note}")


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
