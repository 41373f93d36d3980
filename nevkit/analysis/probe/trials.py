"""Judging a probe's answers, and pairing each verdict with that on the unchanged row."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nevkit.analysis.probe.variants import UNCHANGED, Variants, id_of
from nevkit.core.options import Options
from nevkit.core.prediction import Prediction, Run
from nevkit.core.probe import Choices, Probe
from nevkit.core.row import Reference, Slimmer, request_digest
from nevkit.core.task import Task
from nevkit.core.verdict import Count, Verdict
from nevkit.predictions.join import Joined
from nevkit.scoring.judging import score_pairs
from nevkit.scoring.result import Result


class Pair(NamedTuple):
    after: Verdict
    before: Verdict
    changed: Count
    """How many of the row's answers are not those that the unchanged row got."""
    reference: Reference


@dataclass
class Trial:
    """One probe, over all its seeds."""

    probe: Probe
    pairs: list[Pair] = field(default_factory=list)
    n_failed: int = 0
    """Requests that failed for a reason that says nothing of the model. They are left out."""


class _Kept(NamedTuple):
    reference: Reference
    prediction: Prediction
    restore: Callable[[Choices], Choices]


def judge_trials(
    task: Task,
    variants: Variants,
    answers: Mapping[str, Prediction],
    options: Options,
    run: Run,
) -> tuple[Result, list[Trial]]:
    """The score of the unchanged rows, and a trial for each probe that applies to any."""
    slim, references, predictions = Slimmer(), list[Reference](), list[Prediction]()
    kept: defaultdict[tuple[str, int], dict[int, _Kept]] = defaultdict(dict)
    edited = {}
    for row in variants.rows():
        if row.reference.get("request") not in (None, digest := request_digest(row.request)):
            edited[row.id] = digest
        for its in variants.of(row):
            found = _Kept(
                slim(its.changed.row.reference), answers[its.asked_as], its.changed.restore
            )
            kept[its.probe.name, its.seed][len(references)] = found
        references.append(slim(row.reference))
        predictions.append(answers[id_of(UNCHANGED, row)])
    joined = Joined(edited=edited)
    unchanged = score_pairs(task, references, predictions, options, run=run, joined=joined)
    trials = {probe.name: Trial(probe) for probe in variants.probes}
    for (name, _), rows in kept.items():
        _add(trials[name], unchanged, rows)
    return unchanged, [trial for trial in trials.values() if trial.pairs or trial.n_failed]


def _add(trial: Trial, unchanged: Result, rows: Mapping[int, _Kept]) -> None:
    # A verdict may rest on the other rows, so those that the probe leaves alone are judged too.
    references, predictions = list(unchanged.references), list(unchanged.predictions)
    for at, its in rows.items():
        references[at], predictions[at] = its.reference, its.prediction
    verdicts = unchanged.task.judge(references, predictions, unchanged.options)
    for at, its in rows.items():
        if _was_lost([its.prediction, unchanged.predictions[at]]):
            trial.n_failed += 1
            continue
        after, before = verdicts[at], unchanged.verdicts[at]
        now, then = its.restore(after.choices()), before.choices()
        changed = sum(now.get(name) != chosen for name, chosen in then.items()), len(then)
        trial.pairs.append(Pair(after, before, changed, its.reference))


def _was_lost(predictions: Sequence[Prediction]) -> bool:
    """A refusal is the model's answer, and counts as wrong. A timeout is not."""
    errors = (details.error or "" for its in predictions for details in its.details)
    return any(error.startswith("failed") for error in errors)
