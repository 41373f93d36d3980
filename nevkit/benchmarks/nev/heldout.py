"""The `heldout` config: upstream's own labelled steps, or the user's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from nevkit.benchmarks.nev.source import REVISION, open_nev, upstream
from nevkit.core import jsontext
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.errors import BenchError, some
from nevkit.core.options import RECORDS, DataOptions
from nevkit.core.row import Origin, Row
from nevkit.core.task import Source
from nevkit.sources.jsonfiles import as_json, read_objects
from nevkit.systemone.labelled import Labelled, read_record
from nevkit.systemone.records import record_row
from nevkit.systemone.steps import STEP_INFO, StepTask
from nevkit.systemone.survey import Survey, columns_of

Records = Callable[[], Iterator[Labelled]]
"""Reads them afresh each time, so that a large file is never held in memory."""


class HeldoutTask(StepTask):
    benchmark = "nev-bench"
    config = "heldout"
    description = "Browser steps on sites that Nev was not trained on."
    info = replace(STEP_INFO, data_options=[RECORDS, REVISION], tuning_split="calibration")

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return ("test",) if options.records is not None else tuple(upstream()["heldout"])

    def open(self, options: DataOptions) -> Source:
        warnings: list[str] = []
        files = _files(options, warnings)
        surveys = {split: _surveyed(*file, warnings) for split, file in files.items()}
        ids = {split: _ids(survey, options, warnings) for split, survey in surveys.items()}
        data = {split: _data(split, survey, options, warnings) for split, survey in surveys.items()}
        columns = columns_of(*surveys.values())

        def rows(split: str) -> Iterator[Row]:
            if split not in files:
                raise BenchError(f"The data has no heldout/{split}.jsonl. Download that file too.")
            source, count = surveys[split].source, len(ids[split])
            origin = Origin(self.benchmark, self.config, split, source, data[split], count)
            for record, id in zip(files[split][0](), ids[split], strict=True):
                yield record_row(record, origin, id, columns)

        digests = {split: survey.digests for split, survey in surveys.items()}
        absent = tuple(split for split in self.splits(options) if split not in files)
        fingerprint = jsontext.digest(jsontext.dumps([data, digests]))
        return Source(fingerprint, columns, rows, absent, warnings)


def published_rows() -> list[LeaderboardRow]:
    key, credit = "steps_fully_right_answered", "nev-bench's authors, on a sample of 300 records"
    return [
        LeaderboardRow(
            row["id"],
            row["name"],
            "test",
            {key: row["steps_fully_right"]},
            {key: row["steps"]},
            credit=credit,
        )
        for row in upstream()["published"]
    ]


def _files(options: DataOptions, warnings: list[str]) -> dict[str, tuple[Records, str]]:
    """Each split's records, and what messages call them."""
    if options.records is None:
        folder = open_nev(options)
        files: dict[str, tuple[Records, str]] = {}
        for split in upstream()["heldout"]:
            location = folder.location(name := f"heldout/{split}.jsonl")
            # Users who only want a score often fetch the test file alone.
            if (
                data := (folder.read if split == "test" else folder.read_if_present)(name)
            ) is not None:
                files[split] = (partial(_read, data, location), location)
        warnings += folder.warnings
        return files
    if options.data_dir is not None:
        raise BenchError("`records` and `data_dir` both name a source. Pass only one.")
    if isinstance(options.records, str):
        path = Path(options.records).absolute()
        read = partial(_read, path, options.records, options.unlabelled)
        return {"test": (partial(_unchanged, read, path, _stamp(path)), options.records)}
    return {"test": (partial(iter, list(_listed(options.records, options.unlabelled))), "records")}


def _listed(records: Sequence[Mapping[str, Any]], unlabelled: bool) -> Iterator[Labelled]:
    for index, record in enumerate(records):
        location = f"records[{index}]"
        if not isinstance(value := as_json(record, location), dict):
            raise BenchError(f"{location}: not a record. Pass a list of dicts, or a file's path.")
        yield read_record(value, location, unlabelled=unlabelled)


def _read(source: Path | bytes, location: str, unlabelled: bool = False) -> Iterator[Labelled]:
    for at, record in read_objects(source, location):
        yield read_record(record, at, unlabelled=unlabelled)


def _unchanged(read: Records, path: Path, stamp: object) -> Iterator[Labelled]:
    """Ids come from the first reading, so a later one must not meet other records."""
    for record in chain(read(), [None]):
        if _stamp(path) != stamp:
            raise BenchError(f"{path} changed while it was in use. Load it again.")
        if record is not None:
            yield record


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _surveyed(records: Records, location: str, warnings: list[str]) -> Survey:
    survey = Survey(records())
    if not survey.ids:
        raise BenchError(f"{location}: there is no record in it. Write one record on each line.")
    if survey.ungraded:
        warnings.append(
            f"{location}: {survey.ungraded.total():,} questions have no label or an unknown type "
            f"({some(sorted(survey.ungraded))}). They are asked, but not scored."
        )
    return survey


def _ids(survey: Survey, options: DataOptions, warnings: list[str]) -> list[str]:
    if survey.clash is None:
        return survey.ids
    # Users can fix their own records, but not upstream's.
    if options.records is not None:
        raise BenchError(f"{survey.clash}. Give each record its own id, or none.")
    warnings.append(f"{survey.clash}. All ids are therefore derived from the requests.")
    return survey.hashed_ids


def _data(split: str, survey: Survey, options: DataOptions, warnings: list[str]) -> str:
    if options.demo or options.records is not None:
        return "demo" if options.demo else "custom"
    card = upstream()["heldout"][split]
    records, questions = len(survey.ids), survey.n_questions
    if (records, questions) == (card["records"], card["questions"]):
        return "official"
    warnings.append(
        f"heldout/{split}.jsonl has {records:,} records and {questions:,} questions, where "
        f"the dataset card gives {card['records']:,} and {card['questions']:,}. Its scores may "
        "not be comparable with the published ones."
    )
    return "changed"
