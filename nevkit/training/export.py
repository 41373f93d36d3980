"""`export`: choosing the rows that may be trained on, and writing them as labelled records."""

import gzip
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from nevkit.errors import BenchError, warn
from nevkit.render.shown import ShownDict
from nevkit.selection import SELECTION_KEYWORDS, Selection
from nevkit.sources.atomic import check_replaceable, writing
from nevkit.sources.jsonfiles import read_objects
from nevkit.training.records import export_mark, labelled_record
from nevkit.training.teacher import lessons
from nevkit.views import Part, Table

_TRAIN = "train"
_OTHER_FORMATS = (".arrow", ".csv", ".parquet", ".tsv", ".xlsx", ".zip")
_COUNTS = {
    "records": "records",
    "questions": "questions",
    "questions_labelled": "  labelled by the data",
    "questions_from_teacher": "  labelled by a teacher",
    "questions_with_teacher": "  with a teacher's probabilities",
    "questions_dropped": "questions dropped for want of a label",
    "records_dropped": "records dropped for want of a label",
}


class Exported(ShownDict):
    """What was written: `path`, `split`, `data` and counts."""

    def parts(self) -> Sequence[Part]:
        rows = {"demo": f"{self['split']}, demo data", "custom": "your own records"}
        lines = [(words, f"{self[name]:,}") for name, words in _COUNTS.items()]
        return [Table(f"Wrote {self['path']} ({rows.get(self['data'], self['split'])})", (), lines)]


def export(
    benchmark: str,
    out: str | os.PathLike[str],
    *,
    teacher: Any = None,
    allow_test: bool = False,
    **keywords: Any,
) -> Exported:
    """Write labelled records as JSON Lines. The keywords choose the rows, as those of `load`."""
    if unknown := [name for name in keywords if name not in SELECTION_KEYWORDS]:
        takes = ", ".join(("teacher", "allow_test", *SELECTION_KEYWORDS))
        raise BenchError(f"export has no keyword `{unknown[0]}`. It has: {takes}.")
    selection = _training_rows(Selection.of(benchmark, keywords), allow_test)
    path = Path(out).expanduser()
    _check_place(path, selection.where.records)

    rows = selection.rows()
    if not rows:
        raise BenchError(f"{benchmark} has no rows in {selection.splits[0]}. Check the data.")
    references = [row.reference for row in rows]
    taught = [{} for _ in rows] if teacher is None else lessons(teacher, selection, references)
    records = [
        record
        for row, lesson in zip(rows, taught, strict=True)
        if (record := labelled_record(row, lesson, selection.task.breakdowns))
    ]
    if not records:
        raise BenchError("None of these rows has a label. Choose more rows, or pass --teacher.")
    _write(records, path)
    if any(record["_meta"]["export"].get("private") for record in records):
        warn(f"{path} holds Mind2Web test text, which its authors ask nobody to publish.")

    questions = [question for record in records for question in record["questions"].values()]
    from_teacher = sum(question.get("labelled_by") == "teacher" for question in questions)
    return Exported(
        path=str(path),
        split="+".join(selection.splits),
        data=references[0]["data"],
        records=len(records),
        questions=len(questions),
        questions_labelled=len(questions) - from_teacher,
        questions_from_teacher=from_teacher,
        questions_with_teacher=sum("teacher" in question for question in questions),
        questions_dropped=sum(len(ref["questions"]) for ref in references) - len(questions),
        records_dropped=len(rows) - len(records),
    )


def _training_rows(asked: Selection, allow_test: bool) -> Selection:
    """Settled before any data is read: a test split may be gigabytes away."""
    task = asked.task
    if task.wire != "systemone":
        tasks = asked.benchmark.tasks.values()
        raise BenchError(
            f"{task.benchmark} ({task.config}) has no System One questions to export. Choose a "
            f"config that has: {', '.join(t.config for t in tasks if t.wire == 'systemone')}."
        )
    asked = replace(asked, config=task.config, unlabelled=True)
    training = [
        split
        for split in dict.fromkeys((task.tuning_split or _TRAIN, _TRAIN))
        if split in task.splits(replace(asked, split=split).where)
    ]
    if asked.split is None:
        asked = replace(asked, split=training[:1] or asked.splits)
    tests = [split for split in asked.splits if split not in training]
    # The user's own records are called `test`, but belong to no benchmark.
    if tests and not allow_test and asked.where.records is None:
        instead = f"Export `{training[0]}` instead, or pass" if training else "Pass"
        raise BenchError(
            f"`{tests[0]}` is a test split of {task.benchmark}: training on it disqualifies an "
            f"entry and voids its score. {instead} --allow-test (allow_test=True) if the model "
            "will never be scored there."
        )
    return asked


def _check_place(path: Path, records: object) -> None:
    if path.name.lower().removesuffix(".gz").endswith(_OTHER_FORMATS):
        raise BenchError(
            f"{path}: records are written as JSON Lines, because a table would reorder and pad "
            "their keys. Choose a name that ends in .jsonl or .jsonl.gz."
        )
    if isinstance(records, str) and os.path.realpath(records) == os.path.realpath(path):
        raise BenchError(f"{path} is both the records and the output. Choose another name.")
    check_replaceable(path, _is_export, "an earlier export")


def _is_export(path: Path) -> bool:
    """Every line is checked, because people add records of their own to an export."""
    return all(export_mark(record.get("_meta")) for _, record in read_objects(path, str(path)))


def _write(records: Iterable[Mapping[str, Any]], path: Path) -> None:
    with writing(path) as file:
        packed = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else None
        with packed or nullcontext(file) as stream:
            for record in records:
                # ASCII survives any trainer's default encoding, and its `splitlines`.
                stream.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")
