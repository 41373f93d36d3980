"""A teacher's answers to the exported rows, averaged over its repeats."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from nevkit.core.cuts import ceiling_of, is_cut
from nevkit.core.errors import BenchError, quoted, some
from nevkit.core.faults import MORE_CONTEXT
from nevkit.core.prediction import Prediction, Run
from nevkit.core.row import Reference
from nevkit.core.spool import Spool, fetched
from nevkit.predictions.datatable import DataTable
from nevkit.predictions.join import answers_other_data, rows_name
from nevkit.predictions.listed import Listed, run_of
from nevkit.predictions.read import runs_of
from nevkit.predictions.resolve import locate
from nevkit.predictions.selection import Selection
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scorable
from nevkit.systemone.answers import Answer, MalformedError, read_answer, repeats_of
from nevkit.systemone.protocol import GRADED_TYPES

MIN_ANSWERED = 0.5
"""Below this share of the rows, the wrong file is likelier than a weak teacher."""


class Taught(NamedTuple):
    answer: str | int | bool
    """In the form of a label."""
    probabilities: dict[str, float]


Lesson = dict[str, Taught]
"""One row's, by question name."""


@dataclass
class _Gaps:
    """What could not be used of a teacher's answers."""

    lacking_repeat: int = 0
    no_distribution: int = 0
    malformed: int = 0
    first_malformed: str = ""

    def add_malformed(self, id: str, error: MalformedError, name: str | None = None) -> None:
        if not self.malformed:
            question = "" if name is None else f", question {quoted(name)}"
            self.first_malformed = f"The first is {quoted(id, 120)}{question}: {error}."
        self.malformed += 1


def lessons(
    teacher: Scorable | None, selection: Selection, references: Sequence[Reference]
) -> tuple[Iterable[Lesson], list[str]]:
    """A lesson for each row, and warnings. A teacher of other rows is refused."""
    if teacher is None:
        return [{} for _ in references], []
    run = teacher_run(teacher, selection)
    # It refuses a run of another benchmark, or of the demo data.
    locate(run, selection)
    return lessons_in(run, references)


def lessons_in(run: Run, references: Sequence[Reference]) -> tuple[Iterable[Lesson], list[str]]:
    _check_origin(run, references)
    gaps = _Gaps()
    given = (run.predictions.get(ref["id"], Prediction()).value for ref in references)
    made, spool = (_lesson(*pair, gaps) for pair in zip(references, given, strict=True)), Spool()
    found = [lesson and spool.put(lesson) for lesson in made]
    silent = [ref["id"] for ref, lesson in zip(references, found, strict=True) if not lesson]
    missing = f"{len(silent):,} of {len(references):,} rows ({some(silent)})"
    if len(silent) > len(references) * (1 - MIN_ANSWERED):
        cause = f" {gaps.malformed:,} answers are malformed. {gaps.first_malformed}"
        raise BenchError(
            f"{run.location} has no usable answer for {missing}.{cause if gaps.malformed else ''} "
            "Finish or fix that run, check that it is of this data, or export only its rows "
            "with --sample or --ids."
        )
    notes = list(run.warnings)
    if silent:
        notes.append(
            f"{run.location} has no usable answer for {missing}. They keep their own labels."
        )
    if gaps.malformed:
        notes.append(
            f"{run.location} has {gaps.malformed:,} malformed answers, which are left out. "
            f"{gaps.first_malformed}"
        )
    if cut := _cut_rows(run, references):
        notes.append(
            f"{run.location}: the teacher's server cut the requests of {len(cut):,} rows short "
            f"({some(cut)}). Their answers are exported all the same. {MORE_CONTEXT}"
        )
    if gaps.lacking_repeat:
        notes.append(
            f"{run.location} lacks a repeat for {gaps.lacking_repeat:,} rows. Their other repeats "
            "are averaged."
        )
    if gaps.no_distribution:
        notes.append(
            f"{run.location} has {gaps.no_distribution:,} answers whose probabilities cannot be "
            "read, and are left out, or do not sum to 1, and are scaled. Check that they are no "
            "logits."
        )
    return map(fetched, found), notes


def _cut_rows(run: Run, references: Sequence[Reference]) -> list[str]:
    ceiling, ids = ceiling_of(run.predictions.values()), (ref["id"] for ref in references)
    details = {id: run.predictions.get(id, Prediction()).details for id in ids}
    return [id for id, repeats in details.items() if any(is_cut(its, ceiling) for its in repeats)]


def teacher_run(teacher: Scorable, selection: Selection) -> Run:
    if isinstance(teacher, Result):
        paired = _paired(teacher.references, teacher.predictions)
        return replace(paired, warnings=teacher.run.warnings)
    if isinstance(teacher, Listed):
        if teacher.lines:
            return run_of(teacher.lines)
        raise BenchError(
            "The teacher's answers need ids. Pass a predictions file, what `predict` returned, "
            "or an {id: prediction} mapping."
        )
    if isinstance(teacher, DataTable):
        teacher = teacher.of_split(selection.splits[:1])
        if "reference" in teacher.names:
            return _paired(teacher.references, teacher.predictions())
    return runs_of(teacher, selection.benchmark, selection.references_of)[0]


def _paired(references: Sequence[Reference], predictions: Sequence[Prediction]) -> Run:
    meta = {key: sorted({ref[key] for ref in references}) for key in ("split", "source")}
    by_id = {ref["id"]: given for ref, given in zip(references, predictions, strict=True)}
    return Run("teacher", "The teacher", by_id, meta)


def _check_origin(run: Run, references: Sequence[Reference]) -> None:
    first, rows = references[0], rows_name(references)
    if not any(reference["id"] in run.predictions for reference in references):
        raise BenchError(
            f"{run.location} answers no row of {rows}: its ids are like "
            f"{some(list(run.predictions)[:1])}, and theirs like {quoted(first['id'], 120)}. "
            f"Run the teacher on this data, with --split {first['split']}."
        )
    # Two configs may share their ids.
    if run.meta.get("config") not in (None, first["config"]):
        raise BenchError(
            f"{run.location} answers the config {quoted(run.meta['config'])}, not {rows}. "
            "Export that one, with --config."
        )
    if answers_other_data(run, references):
        raise BenchError(
            f"{run.location} answers other data than this copy of {rows}. Export the data that "
            "it was run on, or run it again on this."
        )


def _lesson(reference: Reference, prediction: Any, gaps: _Gaps) -> Lesson:
    half_is_true = reference.get("half_is_true", False)
    repeats = _repeats(reference, prediction, gaps)
    lesson = {}
    for name, question in reference["questions"].items():
        if question["type"] not in GRADED_TYPES:
            continue
        answers = []
        for repeat in repeats:
            try:
                answers.append(read_answer(question, repeat.get(name), half_is_true))
            except MalformedError as error:
                gaps.add_malformed(reference["id"], error, name)
        if valid := [answer for answer in answers if answer is not None]:
            gaps.no_distribution += sum(answer.fault is not None for answer in valid)
            lesson[name] = _averaged(question, valid, half_is_true)
    return lesson


def _repeats(reference: Reference, prediction: Any, gaps: _Gaps) -> list[Mapping[str, Any]]:
    given = [answers for _, answers in repeats_of(prediction, reference["questions"])]
    for answers in given:
        if isinstance(answers, MalformedError):
            gaps.add_malformed(reference["id"], answers)
    repeats = [answers for answers in given if answers and isinstance(answers, Mapping)]
    gaps.lacking_repeat += 0 < len(repeats) < len(given)
    return repeats


def _averaged(question: Mapping[str, Any], answers: Sequence[Answer], half_is_true: bool) -> Taught:
    options = question.get("options", ["false", "true"])
    vectors = [_vector(answer, len(options)) for answer in answers]
    mean = [math.fsum(column) / len(vectors) for column in zip(*vectors, strict=True)]
    chosen = {answer.position for answer in answers}
    # A server chooses before it rounds, so its own choice beats the argmax of what it reports.
    position = chosen.pop() if len(chosen) == 1 else mean.index(max(mean))
    probabilities = dict(zip(options, mean, strict=True))
    if question["type"] == "noul":
        return Taught(bool(position) or (half_is_true and mean[1] == 0.5), probabilities)
    return Taught(options[position] if question["type"] == "choice" else position, probabilities)


def _vector(answer: Answer, n_options: int) -> list[float]:
    if answer.weights is None:
        return [float(position == answer.position) for position in range(n_options)]
    return [weight / answer.total for weight in answer.weights]
