"""A teacher's answers to the exported rows, averaged over its repeats."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from nevkit.errors import BenchError, quoted, some, warn
from nevkit.predictions.join import locate
from nevkit.rows import Reference
from nevkit.runs import Run
from nevkit.scoring.result import Result
from nevkit.scoring.score import runs_of
from nevkit.scoring.sheet import Sheet, is_splits, is_table
from nevkit.selection import Selection
from nevkit.systemone.answers import Answer, MalformedError, answers_of, decoded, read_answer
from nevkit.systemone.wire import GRADED_TYPES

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
    malformed: int = 0
    first_malformed: str = ""

    def add_malformed(self, id: str, error: MalformedError, name: str | None = None) -> None:
        if not self.malformed:
            question = "" if name is None else f", question {quoted(name)}"
            self.first_malformed = f"The first is {quoted(id, 120)}{question}: {error}."
        self.malformed += 1


def lessons(teacher: Any, selection: Selection, references: Sequence[Reference]) -> list[Lesson]:
    """A lesson for each row. A teacher that does not belong to these rows is refused."""
    run = _run(teacher, selection)
    # It refuses a run of another benchmark, or of the demo data.
    locate(run, selection)
    _check_origin(run, references)
    gaps = _Gaps()
    found = [_lesson(ref, run.predictions.get(ref["id"]), gaps) for ref in references]
    silent = [ref["id"] for ref, lesson in zip(references, found, strict=True) if not lesson]
    missing = f"{len(silent):,} of {len(references):,} rows ({some(silent)})"
    if len(silent) > len(references) * (1 - MIN_ANSWERED):
        cause = f" {gaps.malformed:,} answers are malformed. {gaps.first_malformed}"
        raise BenchError(
            f"{run.place} has no usable answer for {missing}.{cause if gaps.malformed else ''} "
            "Finish or mend that run, check that it is of this data, or export only its rows "
            "with --sample or --ids."
        )
    notes = list(run.warnings)
    if silent:
        notes.append(f"{run.place} has no usable answer for {missing}. They keep their own labels.")
    if gaps.malformed:
        notes.append(
            f"{run.place} has {gaps.malformed:,} malformed answers, which are left out. "
            f"{gaps.first_malformed}"
        )
    if gaps.lacking_repeat:
        notes.append(
            f"{run.place} lacks a repeat for {gaps.lacking_repeat:,} rows. Their other repeats "
            "are averaged."
        )
    for note in notes:
        warn(note)
    return found


def _run(teacher: Any, selection: Selection) -> Run:
    if isinstance(teacher, Result):
        warnings = teacher.run.warnings if teacher.run else ()
        return replace(_paired(teacher.references, teacher.predictions), warnings=warnings)
    if is_splits(teacher) and selection.splits[0] in teacher:
        teacher = teacher[selection.splits[0]]
    if is_table(teacher) and (sheet := Sheet(teacher)).has("reference"):
        return _paired(sheet.references, sheet.predictions())
    runs = runs_of(teacher, selection, selection.part)
    if runs is None:
        raise BenchError(
            "The teacher's answers need ids. Pass a predictions file, what `predict` returned, "
            "or an {id: prediction} mapping."
        )
    return runs[0]


def _paired(references: Sequence[Reference], predictions: Sequence[Any]) -> Run:
    meta = {key: sorted({ref[key] for ref in references}) for key in ("split", "source")}
    by_id = {ref["id"]: given for ref, given in zip(references, predictions, strict=True)}
    return Run("teacher", "The teacher", by_id, meta)


def _check_origin(run: Run, references: Sequence[Reference]) -> None:
    first = references[0]
    rows = f"{first['benchmark']} ({first['config']}, {first['split']})"
    if not any(reference["id"] in run.predictions for reference in references):
        raise BenchError(
            f"{run.place} answers no row of {rows}: its ids are like "
            f"{some(list(run.predictions)[:1])}, and theirs like {quoted(first['id'], 120)}. "
            f"Run the teacher on this data, with --split {first['split']}."
        )
    # Mind2Web's two wordings share their ids.
    if run.meta.get("config") not in (None, first["config"]):
        raise BenchError(
            f"{run.place} answers the config {quoted(run.meta['config'])}, not {rows}. "
            "Export that one, with --config."
        )
    stated = run.meta.get("source")
    if isinstance(stated, list) and not any(ref["source"] in stated for ref in references):
        raise BenchError(
            f"{run.place} answers other data than this copy of {rows}. Export the data that it "
            "was run on, or run it again on this."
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
            lesson[name] = _averaged(question, valid, half_is_true)
    return lesson


def _repeats(reference: Reference, prediction: Any, gaps: _Gaps) -> list[Mapping[str, Any]]:
    try:
        prediction = decoded(prediction)
    except MalformedError as error:
        gaps.add_malformed(reference["id"], error)
        return []
    given = prediction if isinstance(prediction, list | tuple) else [prediction]
    repeats = []
    for repeat in given:
        try:
            if answers := answers_of(repeat, reference["questions"]):
                repeats.append(answers)
        except MalformedError as error:
            gaps.add_malformed(reference["id"], error)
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
