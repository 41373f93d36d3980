"""Scoring predictions in any form that users have them in."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nevkit import catalog
from nevkit.errors import BenchError, quoted, some
from nevkit.predictions.files import read_runs
from nevkit.predictions.join import answers_other_data, check_ids, locate
from nevkit.predictions.lines import gather, troubles
from nevkit.rows import Reference, Row
from nevkit.runs import Run, attached_run
from nevkit.scoring.judging import check_option, collector_paused, score_pairs, task_for
from nevkit.scoring.result import Result
from nevkit.scoring.sheet import Sheet, by_columns, is_splits, is_table, listed
from nevkit.selection import SELECTION_KEYWORDS, Selection
from nevkit.statistics.resampling import add_resampled
from nevkit.task import Options, Task

SHAPING = ("by", "flat", "per_row", "resample")
NO_PREDICTION = "has no prediction for"


def score(benchmark: str, predictions: Any, ds: Any = None, **keywords: Any) -> Result:
    """The score of one model. `model=` picks it from a report that holds several."""
    return only(score_all(benchmark, predictions, ds, **keywords), predictions)


def only(results: Sequence[Result], place: object) -> Result:
    if len(results) > 1:
        names = some((result.name for result in results), 8)
        raise BenchError(f"{place} holds several models: {names}. Pick one with model= or --model.")
    return results[0]


def score_all(
    benchmark: str, predictions: Any, ds: Any = None, *, among_others: bool = False, **keywords: Any
) -> list[Result]:
    """A result for each model in `predictions`. A result passes through as it is.

    The keywords choose rows (`SELECTION_KEYWORDS`), shape the result, or are the task's options.
    `among_others` tells that `model=` may be meant for another file than this one.
    """
    if isinstance(predictions, Result):
        _check_scored(benchmark, predictions, keywords)
        return [predictions]
    if isinstance(predictions, Mapping) and {"signature", "n_rows"} <= predictions.keys():
        raise BenchError(
            "These are a score's figures, as `compute` gives them or a pickle keeps them, without "
            "its verdicts. Pass the predictions, or what `score` returned."
        )
    selection = Selection.of(benchmark, keywords)
    options = {
        k: v for k, v in keywords.items() if k not in (*SELECTION_KEYWORDS, *SHAPING, "model")
    }
    chosen = [name for name in SELECTION_KEYWORDS if keywords.get(name) is not None]
    if ds is not None and chosen:
        raise BenchError(f"Both a dataset and `{chosen[0]}` choose the rows. Pass only one.")
    with collector_paused():
        results = _score(selection, predictions, ds, options, keywords, among_others)
    return [finished(result, keywords) for result in results]


def _check_scored(benchmark: str, result: Result, keywords: Mapping[str, Any]) -> None:
    """A result passes through scoring as it is, so no keyword may ask for anything else."""
    task = task_for(result.references[:1], catalog.full_name(benchmark))
    for name, value in keywords.items():
        if value is None or name in (*SELECTION_KEYWORDS, *SHAPING, "model"):
            continue
        check_option(task, name)
        settled = task.settle(result.references, {**result.options, name: value})
        if settled[name] != result.options[name]:
            raise BenchError(
                f"{result.name} is already scored with another `{name}`. Pass its predictions "
                f"instead, or score them with that `{name}`."
            )


def finished(result: Result, keywords: Mapping[str, Any]) -> Result:
    """Apply `resample`, `flat` and `per_row`."""
    if keywords.get("resample"):
        add_resampled(result)
    return result.shape(flat_=bool(keywords.get("flat")), per_row=bool(keywords.get("per_row")))


def score_run(run: Run, asked: Selection, options: Options, by: Any = None) -> Result:
    """Score a run on the rows that it answers, loading them."""
    selection = locate(run, asked)
    both = set(selection.splits) == {selection.task.tuning_split, "test"}
    if both and asked.split is None and asked.ids is None and not selection.task.run_splits:
        # As for a dataset of both, the tuning split counts only where it is part of an entry.
        asked = replace(asked, split="test")
        selection = locate(run, asked)
    rows = selection.rows()
    references = [row.reference for row in rows]
    known = {row.id for row in selection.all_rows()}
    if asked.split is not None and not selection.task.listed and run.predictions.keys() - known:
        # One split was asked for, of a file that may answer the others too.
        every_split = replace(selection, split=selection.filled_splits())
        known |= {row.id for row in every_split.all_rows()}
    task = task_for(references, selection.benchmark.name)
    return _joined(task, run, references, known, options, by_columns(by, None), lambda: rows)


def _score(
    selection: Selection,
    predictions: Any,
    ds: Any,
    options: Options,
    keywords: Mapping[str, Any],
    among_others: bool,
) -> list[Result]:
    by, model = keywords.get("by"), keywords.get("model")
    sheet = None if ds is None else Sheet(ds)
    attached = attached_run(predictions)
    # Predictions that come with their references need no other data, unless some is named.
    elsewhere = bool(selection.keywords.keys() - {"protocol", "token"})
    if ds is None and not elsewhere and (is_table(predictions) or is_splits(predictions)):
        own = Sheet(predictions, selection.split)
        if own.has("reference"):
            sheet = own.narrowed(selection)
            predictions = sheet.predictions()

    def rows(config: str, split: str) -> Sequence[Row]:
        if sheet is None:
            return selection.part(config, split)
        return [Row({}, reference) for reference in sheet.references if reference["split"] == split]

    runs = runs_of(predictions, selection, rows)
    if among_others and runs and len(runs) == 1:
        model = None
    known: set[str] = set()
    if sheet is None:
        if runs is None:
            raise BenchError(
                "A list of predictions goes by position, so it needs its dataset: "
                "score(predictions, ds)."
            )
        if runs[0].stored is None or elsewhere:
            return [score_run(run, selection, options, by) for run in _picked(runs, model)]
        sheet, known = Sheet(runs[0].stored).narrowed(selection), set(runs[0].predictions)
    references, columns = sheet.references, by_columns(by, sheet)
    task = task_for(references, selection.benchmark.name)
    if runs is None:
        predictions = listed(predictions, "predictions")
        return [
            score_pairs(
                task, references, predictions, options, by=columns, run=attached, rows=sheet.rows
            )
        ]
    known |= {reference["id"] for reference in references}
    return [
        _joined(task, run, references, known, options, columns, sheet.rows)
        for run in _picked(runs, model)
    ]


def runs_of(
    predictions: Any, selection: Selection, rows: Callable[[str, str], Sequence[Row]]
) -> list[Run] | None:
    """None for predictions that carry no ids."""
    if isinstance(predictions, Run):
        return [predictions]
    if isinstance(predictions, str | os.PathLike):
        return read_runs(Path(predictions).expanduser(), selection.benchmark, rows)
    if is_table(predictions) or is_splits(predictions):
        run = gather(Sheet(predictions).lines(), "predictions", "the table")
        if attached := attached_run(predictions):
            run = replace(run, name=attached.name, meta=attached.meta, lines=attached.lines)
        return [run]
    if getattr(getattr(predictions, "index", None), "name", None) == "id":
        predictions = dict(_unique(predictions.items()))
    if isinstance(predictions, Mapping):
        return [Run("predictions", "the mapping", {str(id): p for id, p in predictions.items()})]
    return None


def _unique(pairs: Iterable[tuple[Any, Any]]) -> Iterable[tuple[Any, Any]]:
    lines = ((f"row {n}", {"id": id, "prediction": p}) for n, (id, p) in enumerate(pairs, 1))
    return gather(lines, "predictions", "the series").predictions.items()


def _picked(runs: list[Run], model: str | None) -> list[Run]:
    if model is None:
        return runs
    names = [(run.name.lower(), str(run.meta.get("model")).lower()) for run in runs]
    if picked := [run for run, known in zip(runs, names, strict=True) if model.lower() in known]:
        return picked
    raise BenchError(
        f"{runs[0].place} has no model {quoted(model)}. Choose from: "
        f"{some((run.name for run in runs), 8)}."
    )


def _joined(
    task: Task,
    run: Run,
    references: Sequence[Reference],
    known: Collection[str],
    options: Options,
    by: Mapping[str, Sequence[Any] | None],
    rows: Callable[[], Sequence[Row]],
) -> Result:
    ids = [reference["id"] for reference in references]
    warnings = [*run.warnings, *check_ids(run, references, known), *troubles(run, ids)]
    if absent := [id for id in ids if id not in run.predictions]:
        warnings.append(
            f"{run.place} {NO_PREDICTION} {len(absent):,} of {len(ids):,} rows, which count "
            f"as wrong: {some(absent)}. To score a part, choose it with sample= or ids= "
            "(--sample, --ids)."
        )
    if answers_other_data(run, references):
        warnings.append(f"{run.place} answers another version of the data than this one.")
    if run.meta.get("protocol") not in (None, references[0]["protocol"]):
        warnings.append(
            f"{run.place} answers the prompts of protocol {quoted(run.meta['protocol'])}, but is "
            f"scored as {quoted(references[0]['protocol'])}. To re-judge it, use --scoring."
        )
    predictions = [run.predictions.get(id) for id in ids]
    return score_pairs(
        task, references, predictions, options, by=by, run=run, rows=rows, warnings=warnings
    )
