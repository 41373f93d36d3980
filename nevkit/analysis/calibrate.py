"""Fitting a temperature on one split and showing what it does on another."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.prediction import Prediction, Run, name_in
from nevkit.core.row import Reference
from nevkit.core.spool import Spool
from nevkit.core.verdict import Graded, Verdict, pooled, rate
from nevkit.core.views import Part, Table, Text
from nevkit.predictions.datatable import DataTable
from nevkit.predictions.selection import Selection
from nevkit.predictions.write import write_derived
from nevkit.render.numbers import interval, number, percent
from nevkit.render.shown import ShownDict
from nevkit.scoring.judging import collector_paused
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scorable, Scoring, score
from nevkit.scoring.statistics.intervals import clusters_of, rate_interval
from nevkit.scoring.tables import title
from nevkit.systemone import temperature as scaling
from nevkit.systemone.calibration import (
    Confidences,
    calibration_figures,
    lowest_cutoff,
    observations,
)

_FIGURES = ("ece", "brier", "nll")


@dataclass(frozen=True)
class _Rows:
    result: Result
    positions: Sequence[int]

    @classmethod
    def of(cls, result: Result, split: str | None, inside: bool) -> "_Rows":
        """The rows that were asked, inside or outside a split; all, if that leaves none."""
        asked = [at for at, ref in enumerate(result.references) if result.was_asked(ref["id"])]
        kept = [at for at in asked if (result.references[at]["split"] == split) == inside]
        return cls(result, kept or asked)

    @cached_property
    def references(self) -> list[Reference]:
        return [self.result.references[at] for at in self.positions]

    @cached_property
    def verdicts(self) -> Sequence[Verdict]:
        return self.judged([self.result.predictions[at] for at in self.positions])

    def judged(self, predictions: Sequence[Prediction]) -> Sequence[Verdict]:
        return self.result.task.judge(self.references, predictions, self.result.options)

    def observed(self) -> list[scaling.Observation]:
        return [found for row in self._each() for found in scaling.observe(*row)]

    def tempered(self, temperature: float) -> list[Prediction]:
        spool = Spool()
        return [
            self.result.predictions[at]._replace(
                held=spool.put(scaling.tempered(*row, temperature))
            )
            for at, row in zip(self.positions, self._each(), strict=True)
        ]

    def _each(self) -> Iterator[tuple[Reference, Any, scaling.Rejected]]:
        for at, reference in zip(self.positions, self.references, strict=True):
            rejected = self.result.verdicts[at].rejected_answers()
            yield reference, self.result.predictions[at].value, rejected


class Calibration(ShownDict):
    _tempered: Mapping[str, Prediction]

    @cached_property
    def predictions(self) -> dict[str, Any]:
        """The tempered ones, by id."""
        return {id: prediction.value for id, prediction in self._tempered.items()}


def _parts(values: Mapping[str, Any], heading: str) -> list[Part]:
    moments = [(name, when) for name in _FIGURES for when in ("before", "after")]
    lines = [
        (kind, f"{line['questions']:,}", *(number(line[when][name]) for name, when in moments))
        for kind, line in {"all": values, **values["by_kind"]}.items()
    ]
    fitted = (
        f"Temperature {values['temperature']:.3f}, fitted on {values['fit_questions']:,} "
        f"questions of {values['fit_split']}."
    )
    header = ("kind", "questions", *(f"{name} {when}" for name, when in moments))
    return [Text(heading, fitted), Table("", header, lines), Text("", _acting(values))]


def _acting(values: Mapping[str, Any]) -> str:
    budget = percent(values["max_error"])
    if values["threshold"] is None:
        return f"No confidence keeps errors within {budget} on the fit rows."
    said = (
        f"For errors within {budget}, let the model act alone at a tempered confidence of "
        f"{math.floor(values['threshold'] * 1e4) / 1e4} or more.\nOn the scored rows that covers "
        f"{percent(values['coverage'])} of the questions ({interval(values['coverage_ci'])})"
    )
    if values["error"] is None:
        return f"{said}."
    return f"{said}, with {percent(values['error'])} errors ({interval(values['error_ci'])})."


@collector_paused()
def calibrate(
    given: Scorable, scoring: Scoring, fit: Scorable | None, max_error: float, out: Path | None
) -> Calibration:
    """What the official score of these rows is worth is beside the point, and is not warned of."""
    if not 0 <= max_error < 1:
        raise BenchError(
            f"max_error is {quoted(max_error)}. Pass a rate from 0 to 1, such as 0.05."
        )
    scoring = replace(scoring, absent_is_wrong=False)
    result = score(given, scoring)
    tuning = result.task.info.tuning_split
    if result.task.info.request_format == "episode":
        raise BenchError(
            f"The episodes of {result.task} have no labelled questions, so there is nothing to "
            "calibrate. Fit the temperature on labelled steps."
        )
    if result.task.info.request_format != "systemone":
        raise BenchError(
            f"{result.task} has replies without probabilities, so there is nothing to calibrate. "
            "Only System One answers have them."
        )
    if fit is None and isinstance(given, DataTable):
        fit = given.splits.get(str(tuning))
    data = replace(scoring.selection, config=None, split=(), sample=None, ids=None)
    if fit is not None:
        fitted = _with_tuning_rows(score(fit, Scoring(data, absent_is_wrong=False)), fit, data)
    else:
        fitted = _with_tuning_rows(result, given, data) if scoring.ds is None else result
    fitting, scored = _Rows.of(fitted, tuning, True), _Rows.of(result, tuning, False)

    observed = fitting.observed()
    if not observed:
        why = " ".join(entry.warning for entry in fitted.accounted)
        raise BenchError(
            "No answer of the fit rows has probabilities, so no temperature can be fitted. Give "
            f"answers with their probabilities, not bare values. {why}".rstrip()
        )
    temperature, n_observed = scaling.fit_temperature(observed), len(observed)
    del observed
    every = _Rows(result, range(len(result.references))).tempered(temperature)
    after = scored.judged([every[at] for at in scored.positions])
    refitted = [every[at] for at in fitting.positions] if fitted is result else None
    values = {
        "temperature": temperature,
        "fit_split": "+".join(sorted({reference["split"] for reference in fitting.references})),
        "fit_questions": n_observed,
        **_before_and_after(observations(scored.verdicts), observations(after)),
        **_acting_alone(
            fitting.judged(refitted or fitting.tempered(temperature)), after, max_error
        ),
        "data": result.signature.data,
        "warnings": _warnings(fitting, scored, temperature, tuning),
    }
    pairs = zip(result.references, every, strict=True)
    by_id = {ref["id"]: found for ref, found in pairs if result.was_asked(ref["id"])}
    if out is not None:
        write_derived(out, result, by_id, "temperature", temperature)
    split = "+".join(sorted({reference["split"] for reference in scored.references}))
    heading = title(replace(result.signature, split=split))
    calibration = Calibration(values, _parts(values, heading), values["warnings"])
    calibration._tempered = by_id
    return calibration


def _with_tuning_rows(result: Result, given: Scorable, data: Selection) -> Result:
    """A file or a mapping may answer the tuning split beside the one that it is scored on."""
    tuning, run = result.task.info.tuning_split, result.run
    if (
        isinstance(given, Path | Run)
        and tuning not in {None, *(reference["split"] for reference in result.references)}
        and run.stored is None
        and run.predictions.keys() - {verdict.id for verdict in result.verdicts}
    ):
        with suppress(BenchError):
            return score(run, Scoring(replace(data, split=(str(tuning),))))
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


def _identities(rows: _Rows) -> set[tuple[str, str]]:
    """Two files may number their rows alike."""
    return {(ref["id"], ref.get("request") or ref["source"]) for ref in rows.references}


def _warnings(fitting: _Rows, scored: _Rows, temperature: float, tuning: str | None) -> list[str]:
    runs = [fitting.result.run, scored.result.run]
    notes = list(dict.fromkeys(note for run in runs for note in run.warnings))
    if len(models := {name_in(run.meta, "") for run in runs} - {""}) > 1:
        notes.append(
            f"The fit rows and the scored rows were answered by different models "
            f"({some(sorted(models))}). A temperature holds only for the model it was fitted on."
        )
    of_fit = [] if fitting.result is scored.result else fitting.result.accounted
    notes += [f"In the fit rows: {entry.warning}" for entry in of_fit]
    notes += [entry.warning for entry in scored.result.accounted]
    if shared := _identities(fitting) & _identities(scored):
        other = f"the `{tuning}` split" if tuning else "other rows"
        notes.append(
            f"{len(shared):,} of the scored rows are also the fit rows, so the figures after are "
            f"too good. Fit on predictions for {other} (fit=, --fit), and score others."
        )
    if not scaling.LOWEST * 1.01 < temperature < scaling.HIGHEST / 1.01:
        notes.append(
            f"The temperature is at an end of its range, {scaling.LOWEST:g} to "
            f"{scaling.HIGHEST:g}. Temperature scaling does not suit these probabilities."
        )
    return notes
