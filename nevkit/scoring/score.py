"""Scoring, in four steps: read the predictions, resolve the rows, join the two, and judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.options import Options, checked
from nevkit.predictions.datatable import DataTable
from nevkit.predictions.join import join
from nevkit.predictions.read import Loaded, Predictions, as_predictions, read_predictions
from nevkit.predictions.resolve import resolve_rows
from nevkit.predictions.selection import Selection
from nevkit.scoring.breakdowns import Breakdowns, as_breakdowns, columns_for
from nevkit.scoring.judging import collector_paused, resolve_options, score_pairs, task_for
from nevkit.scoring.result import Result

Scorable = Predictions | Result
"""A result passes through scoring as it is."""


def as_scorable(given: object) -> Scorable:
    return given if isinstance(given, Result) else as_predictions(given)


def new_warnings(given: Scorable, result: Result) -> Sequence[str]:
    """None for a result that passed through: the user has had its warnings."""
    return () if given is result else result.warnings


@dataclass(frozen=True)
class Scoring:
    """On which rows, and how, predictions are to be scored."""

    selection: Selection
    options: Options = field(default_factory=dict)
    """The scoring options that the user gave."""
    ds: DataTable | None = None
    by: Breakdowns = field(default_factory=dict)
    model: str | None = None
    """Picks one from a file that holds several."""
    among_others: bool = False
    """`model` may be meant for another file than this one."""
    absent_is_wrong: bool = True
    """False where the caller leaves out the rows that have no prediction."""

    @classmethod
    def of(
        cls,
        name: str,
        keywords: Mapping[str, object],
        ds: object = None,
        by: object = None,
        model: str | None = None,
    ) -> Self:
        """Check a function's or a command's keywords. It touches no file and no network."""
        declared = registry.benchmark(name).scoring_options
        selection = Selection.of(name, keywords, declared)
        table = None if ds is None else DataTable(ds)
        return cls(selection, checked(declared, keywords), table, as_breakdowns(by), model)


def score(given: Scorable, scoring: Scoring) -> Result:
    """The score of one model."""
    results = score_all(given, scoring)
    if len(results) > 1:
        names = some((result.name for result in results), 8)
        raise BenchError(f"{given} holds several models: {names}. Pick one with model= or --model.")
    return results[0]


def score_all(given: Scorable, scoring: Scoring) -> list[Result]:
    """A result for each model."""
    if isinstance(given, Result):
        _check_scored(given, scoring)
        return [given]
    asked = scoring.selection
    rows = {"config": asked.config, "split": asked.split, "sample": asked.sample, "ids": asked.ids}
    if scoring.ds is not None and (chosen := [*filter(rows.get, rows), *asked.given]):
        raise BenchError(f"Both a dataset and `{chosen[0]}` choose the rows. Pass only one.")
    with collector_paused():
        models = _picked(read_predictions(given, asked, scoring.ds), scoring)
        return [_score(loaded, scoring) for loaded in models]


def _score(loaded: Loaded, scoring: Scoring) -> Result:
    resolved = resolve_rows(loaded, scoring.selection, is_own=scoring.ds is None)
    task = task_for(resolved.references, scoring.selection.benchmark)
    predictions, joined = join(loaded, resolved, scoring.absent_is_wrong)
    return score_pairs(
        task,
        resolved.references,
        predictions,
        scoring.options,
        by=columns_for(scoring.by, resolved.references, loaded.table),
        run=loaded.run,
        rows=resolved.rows,
        joined=joined,
    )


def _check_scored(result: Result, scoring: Scoring) -> None:
    task = task_for(result.references[:1], scoring.selection.benchmark)
    resolved = resolve_options(task, result.references, {**result.options, **scoring.options})
    if changed := [name for name in scoring.options if resolved[name] != result.options[name]]:
        raise BenchError(
            f"{result.name} is already scored with another `{changed[0]}`. Pass its predictions "
            f"instead, or score them with that `{changed[0]}`."
        )


def _picked(models: Sequence[Loaded], scoring: Scoring) -> Sequence[Loaded]:
    is_only = len(models) == 1 and (scoring.among_others or models[0].in_order is not None)
    if scoring.model is None or is_only:
        return models
    wanted = scoring.model.lower()
    names = [(str(its.run.name).lower(), str(its.run.meta.get("model")).lower()) for its in models]
    if picked := [its for its, known in zip(models, names, strict=True) if wanted in known]:
        return picked
    raise BenchError(
        f"{models[0].run.location} has no model {quoted(scoring.model)}. Choose from: "
        f"{some((its.run.name for its in models), 8)}."
    )
