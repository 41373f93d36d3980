"""Steps fully right, accuracy by kind and calibration: the scoring of labelled records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nevkit.core.faults import GUESSED_TARGET, OUTSIDE_STEP, Fault
from nevkit.core.info import Metric, TaskInfo
from nevkit.core.options import Options
from nevkit.core.prediction import Prediction
from nevkit.core.row import Reference, Row
from nevkit.core.task import Figures, Task
from nevkit.core.verdict import Count, Graded, Verdict, pooled, rate
from nevkit.core.views import Mistake, Part
from nevkit.systemone.calibration import (
    CALIBRATION_METRICS,
    N_BINS,
    calibration_figures,
    has_choice,
)
from nevkit.systemone.grading import grade
from nevkit.systemone.targets import stands_apart, target_name, targets_of
from nevkit.systemone.view import question_mistakes, view_step

KINDS = ("operation", "target", "value", "done")
_DONE = frozenset({"DONE", "Done", "done"})
_RIGHT, _WRONG = (1, 1), (0, 1)


@dataclass(frozen=True, slots=True)
class StepVerdict(Verdict):
    step_right: bool | None
    """None for a record that asks no operation, and so is not a step."""
    has_target: bool

    def outcome(self) -> dict[str, Any]:
        return {
            "fully_right": self.step_right,
            "questions_right": sum(question.correct for question in self.questions),
            "questions": len(self.questions),
            "wrong": [question.name for question in self.questions if not question.correct],
        }


def judge_step(reference: Reference, prediction: Prediction) -> StepVerdict:
    answered, problem, questions, faults = grade(reference, prediction.value)
    counts: dict[str, Count] = {}
    right, operation, others = 0, None, []
    for question in questions:
        right += question.correct
        key = "accuracy_" + question.kind
        if key in counts:
            counts[key] = (counts[key][0] + question.correct, counts[key][1] + 1)
        else:
            counts[key] = _RIGHT if question.correct else _WRONG
        if question.name == "operation":
            operation = question
        elif not stands_apart(question.name, question.kind):
            others.append(question)
    counts["accuracy"] = (right, len(questions))

    step_right, has_target = None, False
    if operation is not None:
        step_right, has_target, found = _step(reference["questions"], operation, questions, others)
        faults += found
    else:
        faults += tuple(Fault(OUTSIDE_STEP, question.name) for question in others)
    if (early := _done_too_early(reference["questions"], questions)) is not None:
        counts["done_too_early"] = (1, 1) if early else (0, 1)
    if step_right is not None:
        counts["steps_fully_right"] = _RIGHT if step_right else _WRONG
        if answered:
            counts["steps_fully_right_answered"] = counts["steps_fully_right"]
    id: str = reference["id"]
    return StepVerdict(
        id, reference.get("cluster", id), answered, problem, counts, questions,
        step_right, has_target, faults=faults,
    )  # fmt: skip


def _step(
    asked: Mapping[str, Any],
    operation: Graded,
    questions: Sequence[Graded],
    others: Sequence[Graded],
) -> tuple[bool | None, bool, tuple[Fault, ...]]:
    """Whether it is fully right, whether it has a target, and what of it is not counted."""
    # The target that counts is that of the labelled operation, not of the chosen one.
    names, guessed = targets_of(
        asked, operation.chosen if operation.correct else operation.accept[0]
    )
    targets = [question for question in questions if question.name in names]
    faults = [Fault(GUESSED_TARGET, name) for name in names] if guessed else []
    if len(targets) < len(others):
        counted = {*names, *map(target_name, operation.accept)}
        faults += [Fault(OUTSIDE_STEP, q.name) for q in others if q.name not in counted]
    if len(targets) < len(names):
        # Its target has no label, and the operation alone would score too well.
        return None, False, (*faults, Fault(OUTSIDE_STEP, operation.name))
    is_right = operation.correct and all(target.correct for target in targets)
    return is_right, bool(targets), tuple(faults)


def _done_too_early(asked: Mapping[str, Any], questions: Sequence[Graded]) -> bool | None:
    """None unless the step could be called done, and is not."""
    early = None
    for question in questions:
        if question.name == "done" and asked["done"]["type"] == "noul":
            word: str | bool | None = True
        elif question.name == "operation":
            word = next(filter(_DONE.__contains__, asked["operation"].get("options", ())), None)
        else:
            continue
        if word in question.accept:
            return None
        if word is not None:
            early = early or question.chosen == word
    return early


def step_figures(verdicts: Sequence[Verdict]) -> Figures:
    kinds = Counter(
        [(v.step_right, v.answered, v.has_target) for v in verdicts if isinstance(v, StepVerdict)]
    )
    steps = [(*kind, n) for kind, n in kinds.items() if kind[0] is not None]
    total = sum(n for *_, n in steps)
    right = sum(n for is_right, _, _, n in steps if is_right)
    answered = sum(n for _, is_answered, _, n in steps if is_answered)
    early, unfinished = pooled(verdicts, "done_too_early")
    return {
        "steps_fully_right": rate(right, total),
        "steps": total,
        "steps_fully_right_answered": rate(right, answered),
        "steps_answered": answered,
        "steps_without_target": sum(n for _, _, has_target, n in steps if not has_target),
        "n_not_steps": len(verdicts) - total,
        "done_too_early": rate(early, unfinished),
        "steps_unfinished": unfinished,
    }


def accuracy_figures(verdicts: Sequence[Verdict]) -> Figures:
    outcomes = Counter([(q.kind, q.status, q.correct) for v in verdicts for q in v.questions])
    asked, right, statuses = Counter[str](), Counter[str](), Counter[str]()
    for (kind, status, correct), n in outcomes.items():
        asked[kind] += n
        right[kind] += n * correct
        statuses[status] += n
    answered = asked.total() - statuses["missing"]
    figures: Figures = {
        "accuracy": rate(right.total(), asked.total()),
        "questions": asked.total(),
        "accuracy_answered": rate(right.total(), answered),
        "questions_answered": answered,
        "questions_invalid": statuses["invalid"],
    }
    for kind in [kind for kind in KINDS if kind in asked] + sorted(asked.keys() - KINDS):
        figures.setdefault(f"accuracy_{kind}", right[kind] / asked[kind])
        figures.setdefault(f"questions_{kind}", asked[kind])
    return figures


def confidence_figures(verdicts: Sequence[Verdict], n_bins: int = N_BINS) -> Figures:
    observed, forced, not_argmax, halves = [], 0, 0, 0
    for verdict in verdicts:
        for question in verdict.questions:
            if not has_choice(question):
                forced += 1
            elif question.confidence is not None:
                observed.append(question)
                not_argmax += question.correct != question.top_correct
                halves += question.confidence == 0.5 and type(question.chosen) is bool
    return calibration_figures(observed, n_bins) | {
        "n_one_option": forced,
        # The two places where other scorers follow another convention.
        "n_choice_not_argmax": not_argmax,
        "n_noul_half": halves,
    }


STEP_METRICS = (
    Metric("steps_fully_right", "Steps fully right", "Operation and target both right"),
    Metric("steps_fully_right_answered", "Answered steps fully right", "Unanswered steps left out"),
    Metric("done_too_early", "Done too early", "Unfinished steps that were called done", False),
)
ACCURACY_METRICS = (
    Metric("accuracy", "Question accuracy", "Labelled questions answered right"),
    Metric("accuracy_operation", "Operation accuracy", "The right thing to do", brief=True),
    Metric("accuracy_target", "Target accuracy", "The right element to do it on", brief=True),
    Metric("accuracy_value", "Value accuracy", "The right input to type or select"),
    Metric("accuracy_done", "Done accuracy", "Right about whether a condition holds"),
)
STEP_INFO = TaskInfo(
    rule="steps-1",
    metrics=(*STEP_METRICS, *ACCURACY_METRICS, *CALIBRATION_METRICS),
    breakdowns=("source", "website", "kind"),
)


class StepTask(Task):
    """The scoring half of a task whose rows are labelled records."""

    info = STEP_INFO

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Prediction], options: Options
    ) -> Sequence[Verdict]:
        return list(map(judge_step, references, predictions))

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return step_figures(verdicts) | accuracy_figures(verdicts) | confidence_figures(verdicts)

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        return view_step(row, verdict)

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        return question_mistakes(row, verdict, str(row.columns.get("website") or ""))
