"""`export`: writing the rows that may be trained on as labelled records."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError
from nevkit.core.options import DataOptions
from nevkit.core.views import Table
from nevkit.predictions.selection import Selection
from nevkit.render.shown import ShownDict
from nevkit.scoring.score import Scorable
from nevkit.sources.atomic import check_replaceable
from nevkit.sources.jsonfiles import read_objects
from nevkit.sources.jsonlines import write_lines
from nevkit.systemone.record_splits import RecordSplits
from nevkit.training.context import DEFAULT_MAX_STATE, HIGHEST_MAX_STATE, needed_max_state
from nevkit.training.records import export_mark, labelled_record
from nevkit.training.splits import training_rows
from nevkit.training.teacher import Lesson, lessons

_OTHER_FORMATS = (".arrow", ".csv", ".parquet", ".tsv", ".xlsx", ".zip")
_COUNTS = {
    "records": "records",
    "questions": "questions",
    "questions_labelled": "  labelled by the data",
    "questions_from_teacher": "  labelled by a teacher",
    "questions_with_teacher": "  with a teacher's probabilities",
    "questions_with_several_answers": "  with several accepted answers",
    "questions_with_target": "  with a soft target",
    "questions_dropped": "questions dropped for want of a label",
    "records_dropped": "records dropped for want of a label",
    "max_state": "--max_state for Kev's trainer (a high estimate)",
    "records_too_long": f"  records that may need more than its highest, {HIGHEST_MAX_STATE}",
}


def export(
    asked: Selection, path: Path, teacher: Scorable | None, allow_test: bool, soft_targets: bool
) -> ShownDict:
    """Write labelled records as JSON Lines."""
    selection = training_rows(asked, "export", bool(allow_test))
    _check_output(path, selection.data_options)
    if not (references := selection.references()):
        raise BenchError(f"{selection.task} has no rows in {selection.splits[0]}. Check the data.")
    taught, warnings = lessons(teacher, selection, references)
    counts = Counter(max_state=DEFAULT_MAX_STATE)
    # ASCII survives any trainer's default encoding, and its `splitlines`.
    write_lines(path, _records(selection, taught, soft_targets, counts), ascii_only=True)
    if counts["private"]:
        source = selection.benchmark.private_source
        warnings.append(f"{path} holds {source} test text, which must not be published.")
    if too_long := counts["records_too_long"]:
        warnings.append(
            f"{too_long:,} of {counts['records']:,} records may need more than --max_state "
            f"{HIGHEST_MAX_STATE}, the highest that Kev's trainer takes. It drops those that do "
            f"not fit: pass {HIGHEST_MAX_STATE}, and check how many it keeps."
        )
    values = {
        "path": str(path),
        "split": "+".join(selection.splits),
        "data": references[0]["data"],
        **{name: counts[name] for name in _COUNTS},
    }
    own = f"{values['split']}, " * selection.data_options.has_own_splits + "your own records"
    about = {"demo": f"{values['split']}, demo data", "custom": own}
    title = f"Wrote {path} ({about.get(values['data'], values['split'])})"
    # `max_state` is copied into a flag, so it has no comma.
    lines = [
        (words, format(values[name], "" if name == "max_state" else ","))
        for name, words in _COUNTS.items()
    ]
    return ShownDict(values, [Table(title, (), lines)], warnings)


def _check_output(path: Path, options: DataOptions) -> None:
    if path.name.lower().removesuffix(".gz").endswith(_OTHER_FORMATS):
        raise BenchError(
            f"{path}: records are written as JSON Lines, because a table would reorder and pad "
            "their keys. Choose a name that ends in .jsonl or .jsonl.gz."
        )
    records = options.records
    inputs = RecordSplits.of(records).given.values() if options.has_own_splits else [records]
    if os.path.realpath(path) in (os.path.realpath(its) for its in inputs if isinstance(its, str)):
        raise BenchError(f"{path} is both the records and the output. Choose another name.")
    check_replaceable(path, _is_export, "an earlier export")


def _is_export(path: Path) -> bool:
    """Every line is checked, because people add records of their own to an export."""
    return all(export_mark(record.get("_meta")) for _, record in read_objects(path, str(path)))


def _records(
    selection: Selection, taught: Iterable[Lesson], soft_targets: bool, counts: Counter[str]
) -> Iterator[Mapping[str, Any]]:
    for row, lesson in zip(selection.rows(), taught, strict=True):
        record = labelled_record(row, lesson, selection.task.info.breakdowns, soft_targets)
        questions = record["questions"].values() if record else ()
        counts["questions_dropped"] += len(row.reference["questions"]) - len(questions)
        counts["records" if record else "records_dropped"] += 1
        for question in questions:
            is_taught = question.get("labelled_by") == "teacher"
            counts.update(
                ["questions", "questions_from_teacher" if is_taught else "questions_labelled"]
            )
            counts["questions_with_teacher"] += "teacher" in question
            counts["questions_with_several_answers"] += "accept" in question
            counts["questions_with_target"] += "target" in question
        if record:
            needed = needed_max_state(record)
            counts["max_state"] = max(counts["max_state"], needed)
            counts["records_too_long"] += needed > HIGHEST_MAX_STATE
            counts["private"] += bool(record["_meta"]["export"].get("private"))
            yield record
    if not counts["records"]:
        raise BenchError("None of these rows has a label. Choose more rows, or pass --teacher.")
