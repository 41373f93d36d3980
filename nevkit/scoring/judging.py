"""Scoring's last step: judging predictions that are paired with their references."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

from nevkit import __version__
from nevkit.core import jsontext, registry
from nevkit.core.benchmark import Benchmark
from nevkit.core.errors import BenchError, check_keywords, quoted, some
from nevkit.core.faults import TRUNCATED
from nevkit.core.options import Options
from nevkit.core.prediction import Prediction, Run
from nevkit.core.row import Reference, Row
from nevkit.core.task import Figures, Scored, Task
from nevkit.core.verdict import Verdict
from nevkit.predictions.join import Joined, check_lengths
from nevkit.scoring.accounting import account
from nevkit.scoring.breakdowns import Column, short_column
from nevkit.scoring.result import Result
from nevkit.scoring.signature import Signature
from nevkit.scoring.summary import breakdown, leading, summary

_MANY = 10_000
_NAMELESS = Run()
_IN_ORDER = Joined()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Scoring makes millions of objects and no cycles; the collector would double its time."""
    was_on = gc.isenabled()
    # Otherwise this could follow another thread's `enable`, and leave the collector off for good.
    if was_on:
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            if gc.get_count()[0] > _MANY and gc.get_freeze_count() < _MANY:
                # This ages the new objects at no cost, where the collector would walk them twice.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def task_for(references: Sequence[Reference], benchmark: Benchmark) -> Task:
    """The task that scores these rows. They must share a rule, and one that `benchmark` has."""
    if not references:
        raise BenchError("There are no rows to score. Pass at least one reference.")
    kinds = {(reference["benchmark"], reference["config"]): reference for reference in references}
    tasks = [registry.task_of(reference) for reference in kinds.values()]
    if len({task.info.rule for task in tasks}) > 1:
        names = some(f"{task.benchmark} {task.config}" for task in tasks)
        raise BenchError(f"These rows are scored by different rules ({names}). Score them apart.")
    if tasks[0].info.rule not in (task.info.rule for task in benchmark.tasks):
        raise BenchError(
            f"These are rows of {tasks[0].benchmark}, which {benchmark.name} does not score. Use "
            f"{tasks[0].benchmark}'s own metric or module."
        )
    return tasks[0]


def resolve_options(
    task: Task, references: Sequence[Reference], given: Options, run: Run = _NAMELESS
) -> Options:
    """The user's options win over those that the run implies, and those over the defaults."""
    defaults = {option.name: option.default for option in task.info.scoring_options}
    check_keywords(str(task), given, defaults)
    implied = {**task.info.implied_options(run.meta), **run.options}
    return task.resolve_options(references, {**defaults, **implied, **given})


def score_pairs(
    task: Task,
    references: Sequence[Reference],
    predictions: Sequence[Prediction],
    options: Options,
    *,
    by: Mapping[str, Column] | None = None,
    run: Run = _NAMELESS,
    rows: Callable[[], Iterable[Row]] | None = None,
    joined: Joined = _IN_ORDER,
) -> Result:
    check_lengths(predictions, references)
    columns = {**_usual_columns(task, references), **(by or {})}
    order = [reference["id"] for reference in references]
    notes = list(joined.warnings)
    if len(set(order)) < len(order):
        first = _first_occurrences(references)
        notes.append(
            f"{first.count(False):,} rows are repeats of earlier ones. Each row counts once, with "
            "its first prediction."
        )
        references = list(compress(references, first))
        predictions = list(compress(predictions, first))
        columns = {name: list(compress(column, first)) for name, column in columns.items()}
    options = resolve_options(task, references, options, run)
    with collector_paused():
        verdicts = task.judge(references, predictions, options)
        figures = _figures(task, references, verdicts, options, columns)
        entries = account(run, predictions, verdicts, figures, joined.faults)
    n_cut = sum(entry.n for entry in entries if entry.cause is TRUNCATED)
    signature = _signature(task, references, options, run, n_cut).with_edits(joined.edited)
    if changed := _changed_settings(run):
        figures["changed_settings"] = changed
    notes += [entry.warning for entry in entries]
    if "+" in signature.split:
        notes.append(
            f"The splits {signature.split} are pooled. Score each alone for its own figure."
        )
    figures |= {
        "faults": {entry.cause.name: entry.n for entry in entries},
        "data": signature.data,
        "signature": str(signature),
        "version": __version__,
        "warnings": [*notes, *task.warnings(references, verdicts, options)],
    }
    scored = Scored(task, run, references, predictions, verdicts, options, figures)
    return Result(scored, signature, entries, order, tuple(by or ()), rows)


def _usual_columns(task: Task, references: Sequence[Reference]) -> dict[str, Column]:
    columns = {
        name: [reference["columns"].get(name) for reference in references]
        for name in task.info.breakdowns
    }
    return {name: its for name, its in columns.items() if any(v is not None for v in its)}


def _first_occurrences(references: Sequence[Reference]) -> list[bool]:
    """A distributed sampler repeats rows to fill its last batch; each counts once."""
    first: dict[str, int] = {}
    for position, reference in enumerate(references):
        if references[first.setdefault(reference["id"], position)] != reference:
            raise BenchError(
                f"Two different rows have the id {quoted(reference['id'], 120)}. Score each "
                "split, config and protocol on its own."
            )
    return [first[reference["id"]] == position for position, reference in enumerate(references)]


def _figures(
    task: Task,
    references: Sequence[Reference],
    verdicts: Sequence[Verdict],
    options: Options,
    columns: Mapping[str, Column],
) -> Figures:
    main = leading(task, references)
    whole = summary(task, list(compress(verdicts, main)), options)
    figures = dict(whole)
    if not all(main):
        columns = {"split": short_column(references, "split"), **columns}
    for name, column in columns.items():
        known = whole if all(main) else None
        figures[f"by_{name}"] = breakdown(task, verdicts, column, options, known)
    return figures


def _signature(
    task: Task,
    references: Sequence[Reference],
    options: Options,
    run: Run,
    n_cut: int,
) -> Signature:
    signed = task.info.signed(options)
    if changed := _changed_settings(run):
        signed["settings"] = "+".join(f"{k}={jsontext.dumps(changed[k])}" for k in sorted(changed))
    if n_cut:
        signed["truncated"] = n_cut
    main = list(compress(references, leading(task, references)))
    return Signature.of(main, task.info.rule, signed)


def _changed_settings(run: Run) -> dict[str, Any]:
    changed = run.meta.get("changed_settings")
    return changed if isinstance(changed, dict) else {}
