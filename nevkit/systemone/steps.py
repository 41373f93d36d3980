"""Steps fully right, accuracy by kind and calibration: the scoring of labelled records."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from nevkit.rows import Reference, Request, Row
from nevkit.systemone.calibration import calibration_figures, has_choice
from nevkit.systemone.grading import grade
from nevkit.systemone.labelled import target_name
from nevkit.task import Baseline, Figures, Options, Task
from nevkit.verdicts import Count, Verdict, rate
from nevkit.views import Mistake, Part

KINDS = ("operation", "target", "value", "done")
_RIGHT, _WRONG = (1, 1), (0, 1)


@dataclass(frozen=True, slots=True)
class StepVerdict(Verdict):
    step_right: bool | None
    """None for a record that asks no operation, and so is not a step."""
    has_target: bool
    stray: bool
    repeated: bool

    def line(self) -> dict[str, Any]:
        return Verdict.line(self) | {
            "fully_right": self.step_right,
            "questions_right": sum(question.correct for question in self.questions),
            "questions": len(self.questions),
            "wrong": [question.name for question in self.questions if not question.correct],
        }


def judge_step(reference: Reference, prediction: Any) -> StepVerdict:
    answered, problem, questions, stray, repeated = grade(reference, prediction)
    counts: dict[str, Count] = {}
    right, operation = 0, None
    for question in questions:
        right += question.correct
        key = "accuracy_" + question.kind
        if key in counts:
            counts[key] = (counts[key][0] + question.correct, counts[key][1] + 1)
        else:
            counts[key] = _RIGHT if question.correct else _WRONG
        if question.name == "operation":
            operation = question
    counts["accuracy"] = (right, len(questions))

    step_right, has_target = None, False
    if operation is not None:
        # The target that counts is that of the labelled operation, not of the chosen one.
        name = target_name(operation.chosen if operation.correct else operation.accept[0])
        step_right = operation.correct
        for question in questions:
            if question.name == name:
                step_right, has_target = step_right and question.correct, True
        if not has_target and name in reference["questions"]:
            # Its target has no label, and the operation alone would score too well.
            step_right = None
    if step_right is not None:
        counts["steps_fully_right"] = _RIGHT if step_right else _WRONG
        if answered:
            counts["steps_fully_right_answered"] = counts["steps_fully_right"]
    id: str = reference["id"]
    return StepVerdict(
        id, reference.get("cluster", id), answered, problem, counts, questions,
        step_right, has_target, stray, repeated,
    )  # fmt: skip


def step_figures(verdicts: Sequence[Verdict]) -> Figures:
    kinds = Counter(
        [(v.step_right, v.answered, v.has_target) for v in verdicts if isinstance(v, StepVerdict)]
    )
    steps = [(*kind, n) for kind, n in kinds.items() if kind[0] is not None]
    total = sum(n for *_, n in steps)
    right = sum(n for is_right, _, _, n in steps if is_right)
    answered = sum(n for _, is_answered, _, n in steps if is_answered)
    return {
        "steps_fully_right": rate(right, total),
        "steps": total,
        "steps_fully_right_answered": rate(right, answered),
        "steps_answered": answered,
        "steps_without_target": sum(n for _, _, has_target, n in steps if not has_target),
        "n_not_steps": len(verdicts) - total,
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


def confidence_figures(verdicts: Sequence[Verdict]) -> Figures:
    observed, forced, not_argmax, halves = [], 0, 0, 0
    for verdict in verdicts:
        for question in verdict.questions:
            if not has_choice(question):
                forced += 1
            elif question.confidence is not None:
                observed.append(question)
                not_argmax += question.correct != question.top_correct
                halves += question.confidence == 0.5 and type(question.chosen) is bool
    return calibration_figures(observed) | {
        "n_one_option": forced,
        # The two places where other scorers follow another convention.
        "n_choice_not_argmax": not_argmax,
        "n_noul_half": halves,
    }


class StepTask(Task):
    """The scoring half of a task whose rows are labelled records."""

    rule = "steps-1"
    headline: ClassVar[tuple[str, ...]] = (
        "steps_fully_right",
        "steps_fully_right_answered",
        "accuracy",
        *(f"accuracy_{kind}" for kind in KINDS),
    )
    brief = ("steps_fully_right", "accuracy_operation", "accuracy_target")
    shown: ClassVar[tuple[str, ...]] = ("ece", "brier", "nll", "aurc")
    breakdowns: ClassVar[tuple[str, ...]] = ("source", "website")

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Any], options: Options
    ) -> Sequence[Verdict]:
        return list(map(judge_step, references, predictions))

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return step_figures(verdicts) | accuracy_figures(verdicts) | confidence_figures(verdicts)

    def cautions(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        steps = [verdict for verdict in verdicts if isinstance(verdict, StepVerdict)]
        if (stray := sum(step.stray for step in steps)) > len(steps) / 10:
            yield (
                f"{stray:,} of {len(steps):,} predictions answer questions that their row does "
                "not ask. If they were paired by position, check that both are in the same order."
            )
        if repeated := sum(step.repeated for step in steps):
            yield f"{repeated:,} predictions hold several repeats; only the first is graded."

    def baselines(self) -> Mapping[str, Baseline]:
        from nevkit.systemone.baselines import BASELINES

        return BASELINES

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        from nevkit.systemone.view import view_step

        return view_step(row, verdict)

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        from nevkit.systemone.view import question_mistakes

        return question_mistakes(row, verdict, str(row.columns.get("website") or ""))

    def comparable_request(self, request: Request) -> object:
        # The same step on the same page is a duplicate, whichever questions were kept.
        said = (question.get("instructions") for question in request["questions"].values())
        steps = sorted(
            {str(part["step"]) for part in said if isinstance(part, dict) and "step" in part}
        )
        return [request.get("state"), steps] if steps else request
