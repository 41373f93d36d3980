"""Fitting a temperature on one split and showing what it does on another."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nevkit import catalog
from nevkit.errors import BenchError, hushed, quoted, some, warn
from nevkit.predictions.write import write_derived
from nevkit.render.numbers import interval, number, percent
from nevkit.render.shown import ShownDict
from nevkit.rows import Reference
from nevkit.runs import name_in
from nevkit.scoring.result import Result
from nevkit.scoring.score import score
from nevkit.scoring.sheet import is_splits
from nevkit.scoring.tables import title
from nevkit.statistics.intervals import clusters_of, rate_interval
from nevkit.systemone import temperature as scaling
from nevkit.systemone.calibration import (
    Confidences,
    calibration_figures,
    lowest_cutoff,
    observations,
)
from nevkit.verdicts import Graded, Verdict, pooled, rate
from nevkit.views import Part, Table, Text

_FIGURES = ("ece", "brier", "nll")


@dataclass(frozen=True)
class _Rows:
    result: Result
    references: Sequence[Reference]
    predictions: Sequence[Any]

    @classmethod
    def of(cls, result: Result, split: str | None, inside: bool) -> "_Rows":
        """The result's rows inside or outside a split; all of them, if that leaves none."""
        pairs = list(zip(result.references, result.predictions, strict=True))
        kept = [pair for pair in pairs if (pair[0]["split"] == split) == inside] or pairs
        return cls(result, [pair[0] for pair in kept], [pair[1] for pair in kept])

    def observed(self) -> list[scaling.Observation]:
        return [found for row in self._each() for found in scaling.observe(*row)]

    def tempered(self, temperature: float) -> "_Rows":
        changed = [scaling.tempered(*row, temperature) for row in self._each()]
        return replace(self, predictions=changed)

    @cached_property
    def verdicts(self) -> Sequence[Verdict]:
        return self.result.task.judge(self.references, self.predictions, self.result.options)

    def _each(self) -> Iterator[tuple[Reference, Any, scaling.Rejected]]:
        rejected = self.result.task.rejected_answers(self.references, self.predictions)
        return zip(self.references, self.predictions, rejected, strict=True)


class Calibration(ShownDict):
    """Reads like a dict and prints as a table. `predictions` has the tempered ones, by id."""

    def __init__(
        self, values: Mapping[str, Any], heading: str, predictions: dict[str, Any]
    ) -> None:
        super().__init__(values)
        self.predictions = predictions
        self._heading = heading

    def parts(self) -> Sequence[Part]:
        moments = [(name, when) for name in _FIGURES for when in ("before", "after")]
        lines = [
            (kind, f"{line['questions']:,}", *(number(line[when][name]) for name, when in moments))
            for kind, line in {"all": self, **self["by_kind"]}.items()
        ]
        fitted = (
            f"Temperature {self['temperature']:.3f}, fitted on {self['fit_questions']:,} "
            f"questions of {self['fit_split']}."
        )
        header = ("kind", "questions", *(f"{name} {when}" for name, when in moments))
        return [Text(self._heading, fitted), Table("", header, lines), Text("", self._acting())]

    def _acting(self) -> str:
        budget = percent(self["max_error"])
        if self["threshold"] is None:
            return f"No confidence keeps errors within {budget} on the fit rows."
        said = (
            f"For errors within {budget}, let the model act alone at a tempered confidence of "
            f"{math.floor(self['threshold'] * 1e4) / 1e4} or more.\nOn the scored rows that covers "
            f"{percent(self['coverage'])} of the questions ({interval(self['coverage_ci'])})"
        )
        if self["error"] is None:
            return f"{said}."
        return f"{said}, with {percent(self['error'])} errors ({interval(self['error_ci'])})."


def calibrate(
    benchmark: str,
    predictions: Any,
    ds: Any = None,
    *,
    fit: Any = None,
    max_error: float = 0.05,
    out: str | os.PathLike[str] | None = None,
    **keywords: Any,
) -> Calibration:
    if not 0 <= max_error < 1:
        raise BenchError(
            f"max_error is {quoted(max_error)}. Pass a rate from 0 to 1, such as 0.05."
        )
    # What the official score of these rows is worth is beside the point here.
    with hushed():
        result = score(benchmark, predictions, ds, **keywords)
    tuning = result.task.tuning_split
    if result.task.wire != "systemone":
        raise BenchError(
            f"{result.task.benchmark} ({result.task.config}) has replies without probabilities, "
            "so there is nothing to calibrate. Use a config of System One questions."
        )
    if fit is None and is_splits(predictions):
        fit = predictions.get(tuning)
    data = {name: keywords.get(name) for name in catalog.DATASET_KEYWORDS}
    with hushed():
        if fit is not None:
            fitted = _with_tuning_rows(score(benchmark, fit, **data), fit, data)
        else:
            fitted = _with_tuning_rows(result, predictions, data) if ds is None else result
    fitting, scored = _Rows.of(fitted, tuning, True), _Rows.of(result, tuning, False)

    observed = fitting.observed()
    if not observed:
        raise BenchError(
            "No answer of the fit rows has probabilities, so no temperature can be fitted. Give "
            "answers in the wire format, not bare values."
        )
    temperature = scaling.fit_temperature(observed)
    after = scored.tempered(temperature).verdicts
    values = {
        "temperature": temperature,
        "fit_split": "+".join(sorted({reference["split"] for reference in fitting.references})),
        "fit_questions": len(observed),
        **_before_and_after(observations(scored.verdicts), observations(after)),
        **_acting_alone(fitting.tempered(temperature).verdicts, after, max_error),
        "data": result.signature.data,
        "warnings": _cautions(fitting, scored, temperature, tuning),
    }
    every = _Rows(result, result.references, result.predictions).tempered(temperature)
    pairs = zip(every.references, every.predictions, strict=True)
    by_id = {ref["id"]: found for ref, found in pairs if result.was_asked(ref["id"])}
    if out is not None:
        write_derived(Path(out).expanduser(), result, by_id, "temperature", temperature)
    split = "+".join(sorted({reference["split"] for reference in scored.references}))
    return Calibration(values, title(replace(result.signature, split=split)), by_id)


def _with_tuning_rows(result: Result, given: Any, data: Mapping[str, Any]) -> Result:
    """A file may answer the tuning split beside the one that it is scored on."""
    tuning, run = result.task.tuning_split, result.run
    if (
        isinstance(given, str | os.PathLike)
        and tuning not in {None, *(reference["split"] for reference in result.references)}
        and run is not None
        and run.stored is None
        and run.predictions.keys() - {verdict.id for verdict in result.verdicts}
    ):
        with suppress(BenchError):
            return score(result.task.benchmark, run, split=tuning, **data)
    return result


def _before_and_after(before: Sequence[Graded], after: Sequence[Graded]) -> dict[str, Any]:
    def line(*moments: Sequence[Graded]) -> dict[str, Any]:
        first, second = (calibration_figures(questions) for questions in moments)
        return {
            "questions": len(moments[0]),
            "before": {name: first[name] for name in _FIGURES},
            "after": {name: second[name] for name in _FIGURES},
        }

    kinds: defaultdict[str, tuple[list[Graded], list[Graded]]] = defaultdict(lambda: ([], []))
    for moment, questions in enumerate((before, after)):
        for question in questions:
            kinds[question.kind][moment].append(question)
    return line(before, after) | {"by_kind": {kind: line(*kinds[kind]) for kind in sorted(kinds)}}


def _acting_alone(
    fitting: Sequence[Verdict], scored: Sequence[Verdict], max_error: float
) -> dict[str, Any]:
    """The threshold comes from the fit rows, so the error on the scored ones is an honest one."""
    cutoff = lowest_cutoff(Confidences(observations(fitting)).curve(), max_error)
    threshold = cutoff.confidence if cutoff else math.inf
    counted = []
    for verdict in scored:
        asked = observations([verdict])
        taken = [question for question in asked if (question.confidence or 0) >= threshold]
        wrong = sum(not question.top_correct for question in taken)
        counts = {"coverage": (len(taken), len(asked)), "error": (wrong, len(taken))}
        counted.append(replace(verdict, counts=counts))
    values = {"max_error": max_error, "threshold": threshold if cutoff else None}
    rates: dict[str, Any] = {}
    for name, clusters in clusters_of(counted, ("coverage", "error")).items():
        rates |= {name: rate(*pooled(counted, name)), f"{name}_ci": rate_interval(clusters)}
    return values | rates


def _cautions(fitting: _Rows, scored: _Rows, temperature: float, tuning: str | None) -> list[str]:
    runs = [rows.result.run for rows in (fitting, scored) if rows.result.run]
    notes = list(dict.fromkeys(note for run in runs for note in run.warnings))
    if len(models := {name_in(run.meta, "") for run in runs} - {""}) > 1:
        notes.append(
            f"The fit rows and the scored rows were answered by different models "
            f"({some(sorted(models))}). A temperature holds only for the model it was fitted on."
        )
    for name, rows in {"fit": fitting, "scored": scored}.items():
        if lost := sum(v.problem is not None or not v.answered for v in rows.verdicts):
            notes.append(
                f"{lost:,} of the {len(rows.references):,} {name} rows are unanswered or have a "
                "malformed answer. Calibration leaves such answers out."
            )
    if shared := {r["id"] for r in fitting.references} & {r["id"] for r in scored.references}:
        other = f"the `{tuning}` split" if tuning else "other rows"
        notes.append(
            f"{len(shared):,} of the scored rows are also the fit rows, so the figures after are "
            f"too good. Fit on predictions for {other} (fit=, --fit), and score others."
        )
    if not scaling.LOWEST * 1.01 < temperature < scaling.HIGHEST / 1.01:
        notes.append(
            f"The temperature is at an end of its range, {scaling.LOWEST:g} to "
            f"{scaling.HIGHEST:g}. One temperature does not mend these probabilities."
        )
    for note in notes:
        warn(note)
    return notes
