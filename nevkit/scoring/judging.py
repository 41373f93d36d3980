"""Scoring predictions that are already paired with their references."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

from nevkit import __version__, catalog, jsontext
from nevkit.errors import BenchError, quoted, some, warn
from nevkit.rows import Reference, Row
from nevkit.runs import Run, is_absent
from nevkit.scoring.result import Result
from nevkit.scoring.signature import Signature
from nevkit.scoring.summary import Column, breakdown, leading, short_column, summary
from nevkit.task import Figures, Options, Task
from nevkit.verdicts import Verdict

_MANY = 10_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Scoring makes millions of objects and no cycles; the collector would double its time."""
    was_on = gc.isenabled()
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


def check_lengths(predictions: Sequence[Any], references: Sequence[Any]) -> None:
    if len(predictions) != len(references):
        raise BenchError(
            f"There are {len(predictions):,} predictions for {len(references):,} references. "
            "Give one for each row, in order, with None for an unanswered row."
        )


def task_for(references: Sequence[Reference], benchmark: str) -> Task:
    """The task that scores these rows. They must share a rule, and one that `benchmark` has."""
    if not references:
        raise BenchError("There are no rows to score. Pass at least one reference.")
    kinds = {(reference["benchmark"], reference["config"]): reference for reference in references}
    tasks = [catalog.task_of(reference) for reference in kinds.values()]
    if len({task.rule for task in tasks}) > 1:
        names = some(f"{task.benchmark} {task.config}" for task in tasks)
        raise BenchError(f"These rows are scored by different rules ({names}). Score them apart.")
    if tasks[0].rule not in (task.rule for task in catalog.benchmark(benchmark).tasks.values()):
        raise BenchError(
            f"These are rows of {tasks[0].benchmark}, which {benchmark} does not score. Use "
            f"{tasks[0].benchmark}'s own metric or module."
        )
    if tasks[0].wire is None:
        raise BenchError(
            f"{tasks[0].benchmark} ({tasks[0].config}) is for browsing and has no score. "
            "Choose another config."
        )
    return tasks[0]


def score_pairs(
    task: Task,
    references: Sequence[Reference],
    predictions: Sequence[Any],
    options: Options,
    *,
    by: Mapping[str, Column | None] | None = None,
    run: Run | None = None,
    rows: Callable[[], Sequence[Row]] | None = None,
    warnings: Sequence[str] = (),
) -> Result:
    """`by` gives each column's values, or None for a column that the references carry."""
    check_lengths(predictions, references)
    columns = _columns(task, references, by or {})
    predictions = [None if is_absent(prediction) else prediction for prediction in predictions]
    order = [reference["id"] for reference in references]
    notes = list(warnings)
    if len(set(order)) < len(order):
        first = _first_occurrences(references, notes)
        references = list(compress(references, first))
        predictions = list(compress(predictions, first))
        columns = {name: list(compress(column, first)) for name, column in columns.items()}

    if run and run.lines:
        predictions = [
            task.with_usage(prediction, run.lines.get(reference["id"], ()))
            for reference, prediction in zip(references, predictions, strict=True)
        ]
    settled = task.settle(references, _options(task, options, run))
    with collector_paused():
        verdicts = task.judge(references, predictions, settled)
        figures, signature = _figures(task, references, verdicts, settled, columns, run)
    if "+" in signature.split:
        notes.append(
            f"The splits {signature.split} are pooled. Score each alone for its own figure."
        )
    notes += _cautions(task, references, verdicts, settled)
    for note in notes:
        warn(note)
    figures |= {
        "data": signature.data,
        "signature": str(signature),
        "version": __version__,
        "warnings": notes,
    }
    return Result(
        figures,
        task=task,
        references=references,
        predictions=predictions,
        verdicts=verdicts,
        options=settled,
        signature=signature,
        run=run,
        order=order,
        by=tuple(by or ()),
        rows=rows,
    )


def check_option(task: Task, name: str) -> None:
    if name not in task.options:
        takes = ", ".join(("by", "flat", "per_row", *task.options))
        raise BenchError(f"{task.benchmark} has no scoring option `{name}`. It has: {takes}.")


def _options(task: Task, given: Options, run: Run | None) -> Options:
    stated = {name: value for name, value in given.items() if value is not None}
    for name in stated:
        check_option(task, name)
    implied = {**task.implied_options(run.meta), **run.options} if run else {}
    return {**task.options, **implied, **stated}


def _columns(
    task: Task, references: Sequence[Reference], by: Mapping[str, Column | None]
) -> dict[str, Column]:
    columns = {}
    for name in task.breakdowns:
        column = [reference["columns"].get(name) for reference in references]
        if any(value is not None for value in column):
            columns[name] = column
    for name, given in by.items():
        if given is not None and len(given) != len(references):
            raise BenchError(
                f"`by` has {len(given):,} values for {len(references):,} rows. Pass a column's "
                "name, or one value for each row."
            )
        columns[name] = list(short_column(references, name) if given is None else given)
    return dict(columns)


def _first_occurrences(references: Sequence[Reference], notes: list[str]) -> list[bool]:
    """A distributed sampler repeats rows to fill its last batch; each counts once."""
    first: dict[str, int] = {}
    for position, reference in enumerate(references):
        if references[first.setdefault(reference["id"], position)] != reference:
            raise BenchError(
                f"Two different rows have the id {quoted(reference['id'], 120)}. Score each "
                "split, config and protocol on its own."
            )
    notes.append(
        f"{len(references) - len(first):,} rows are repeats of earlier ones. Each row counts "
        "once, with its first prediction."
    )
    return [first[reference["id"]] == position for position, reference in enumerate(references)]


def _figures(
    task: Task,
    references: Sequence[Reference],
    verdicts: Sequence[Verdict],
    options: Options,
    columns: Mapping[str, Column],
    run: Run | None,
) -> tuple[Figures, Signature]:
    main = leading(task, references)
    whole = summary(task, list(compress(verdicts, main)), options)
    figures = dict(whole)
    if not all(main):
        columns = {"split": short_column(references, "split"), **columns}
    for name, column in columns.items():
        known = whole if all(main) else None
        figures[f"by_{name}"] = breakdown(task, verdicts, column, options, known)

    signed = dict(task.signed(options))
    if run and isinstance(changed := run.meta.get("changed_settings"), dict) and changed:
        figures["changed_settings"] = changed
        signed["settings"] = "+".join(f"{k}={jsontext.dumps(changed[k])}" for k in sorted(changed))
    return figures, Signature.of(list(compress(references, main)), task.rule, signed)


def _cautions(
    task: Task, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
) -> Iterator[str]:
    if invalid := [verdict for verdict in verdicts if verdict.problem is not None]:
        yield (
            f"{len(invalid):,} of {len(verdicts):,} rows have a malformed answer, which counts "
            f"as wrong: {some(verdict.id for verdict in invalid)}. In the first, "
            f"{str(invalid[0].problem).rstrip('.')}."
        )
    yield from task.cautions(references, verdicts, options)
