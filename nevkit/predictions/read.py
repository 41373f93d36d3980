"""Scoring's first step: from predictions in any form to one."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nevkit.core.benchmark import Benchmark, ReferencesOf
from nevkit.core.errors import BenchError
from nevkit.core.faults import Fault
from nevkit.core.prediction import Prediction, Run, prediction_of
from nevkit.core.row import Reference
from nevkit.predictions.datatable import DataTable, is_splits, is_table, listed
from nevkit.predictions.details import with_details
from nevkit.predictions.files import read_runs
from nevkit.predictions.lines import PREDICTION_KEYS, gather
from nevkit.predictions.listed import Listed, run_of
from nevkit.predictions.selection import Selection

Predictions = Path | DataTable | Run | Listed


@dataclass(frozen=True)
class Loaded:
    """One model's predictions, before they meet their rows."""

    run: Run
    in_order: Sequence[Prediction] | None = None
    """Where they go by position, and not by id."""
    table: DataTable | None = None
    """The rows that they are to be scored on, if these need not be loaded."""
    faults: Sequence[tuple[str, Fault]] = ()
    """What going by position overlooks, each with its row's id."""


def as_predictions(given: Any) -> Predictions:
    """What a user passed, as one of four types. No file is opened yet."""
    if isinstance(given, str | os.PathLike):
        return Path(given).expanduser()
    if is_table(given) or is_splits(given):
        return DataTable(given)
    if getattr(getattr(given, "index", None), "name", None) == "id":
        pairs = enumerate(given.items(), 1)
        lines = ((f"row {n}", {"id": id, "prediction": value}) for n, (id, value) in pairs)
        return gather(lines, "predictions", "the series")
    if not isinstance(given, Mapping):
        index = list(given.index) if hasattr(given, "iloc") else []
        return Listed.of(listed(given, "predictions"), index)
    if isinstance(given.get("id"), list) and not given.keys().isdisjoint(PREDICTION_KEYS):
        return DataTable(given)
    if {"signature", "n_rows"} <= given.keys():
        raise BenchError(
            "These are a score's figures, as `compute` gives them or a pickle keeps them, without "
            "its verdicts. Pass the predictions, or what `score` returned."
        )
    by_id = {str(id): prediction_of(value) for id, value in given.items()}
    return Run("predictions", "the mapping", by_id)


def read_predictions(given: Predictions, asked: Selection, ds: DataTable | None) -> list[Loaded]:
    """One for each model. Those that hold their references need no other data, unless named."""
    on_own_rows = ds is None and not asked.names_data

    def rows_of(config: str, split: str) -> Sequence[Reference]:
        if ds is None:
            return asked.references_of(config, split)
        return [reference for reference in ds.references if reference["split"] == split]

    if isinstance(given, Listed):
        lines = given.lines if ds is None else given.lines_for(ds.references)
        given = run_of(lines) if lines else given
    if isinstance(given, Listed):
        if ds is None:
            raise BenchError(
                "A list of predictions goes by position, so it needs its dataset: "
                "score(predictions, ds)."
            )
        return [Loaded(Run(), given.in_order, ds, given.misplaced(ds.references))]
    table = given.of_split(asked.split) if isinstance(given, DataTable) else None
    if on_own_rows and table and "reference" in table.names:
        return [_with_own_rows(table.narrowed(asked))]
    runs = runs_of(given, asked.benchmark, rows_of)
    if on_own_rows and runs[0].stored:
        ds = DataTable(runs[0].stored).narrowed(asked)
    return [Loaded(run, None, ds) for run in runs]


def runs_of(
    given: Path | DataTable | Run, benchmark: Benchmark, rows_of: ReferencesOf
) -> list[Run]:
    """The predictions by id."""
    if isinstance(given, DataTable):
        run = gather(given.lines(), "predictions", "the table")
        ids, found = list(run.predictions), list(run.predictions.values())
        run, restored = with_details(run, ids, found, given.described, given.names)
        return [replace(run, predictions=dict(zip(ids, restored, strict=True)))]
    return read_runs(given, benchmark, rows_of) if isinstance(given, Path) else [given]


def _with_own_rows(table: DataTable) -> Loaded:
    ids = [reference["id"] for reference in table.references]
    found = with_details(Run(), ids, table.predictions(), table.described, table.names)
    return Loaded(*found, table)
