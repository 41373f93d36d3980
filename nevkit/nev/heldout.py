"""The `heldout` config: upstream's own labelled steps, or the user's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from nevkit import jsontext
from nevkit.errors import BenchError, some, warn
from nevkit.nev.source import open_nev, upstream
from nevkit.rows import Origin, Row
from nevkit.sources.jsonfiles import read_objects
from nevkit.systemone.labelled import Labelled, read_record
from nevkit.systemone.records import record_row
from nevkit.systemone.steps import StepTask
from nevkit.systemone.survey import Survey, columns_of
from nevkit.task import Source, Standing, Where

Records = Callable[[], Iterator[Labelled]]
"""Reads them afresh each time, so that a large file is never held in memory."""


class HeldoutTask(StepTask):
    benchmark = "nev-bench"
    config = "heldout"
    description = "Browser steps on sites that Nev was not trained on."
    keywords = ("data_dir", "records", "revision")
    tuning_split = "calibration"

    def splits(self, where: Where) -> tuple[str, ...]:
        return ("test",) if where.records is not None else tuple(upstream()["heldout"])

    def open(self, where: Where) -> Source:
        files = _files(where)
        surveys = {split: _surveyed(*file) for split, file in files.items()}
        ids = {split: _ids(survey, where) for split, survey in surveys.items()}
        data = {split: _data(split, survey, where) for split, survey in surveys.items()}
        columns = columns_of(*surveys.values())

        def rows(split: str) -> Iterator[Row]:
            if split not in files:
                raise BenchError(f"The data has no heldout/{split}.jsonl. Download that file too.")
            source, count = surveys[split].source, len(ids[split])
            origin = Origin(self.benchmark, self.config, split, source, data[split], count)
            for record, id in zip(files[split][0](), ids[split], strict=True):
                yield record_row(record, origin, id, columns)

        digests = {split: survey.digests for split, survey in surveys.items()}
        absent = tuple(split for split in self.splits(where) if split not in files)
        return Source(jsontext.digest(jsontext.dumps([data, digests])), columns, rows, absent)

    def published(self) -> Sequence[Standing]:
        return [
            Standing(
                row["id"],
                row["name"],
                "test",
                {"steps_fully_right_answered": row["steps_fully_right"]},
                {"steps_fully_right_answered": row["steps"]},
                credit="nev-bench's authors, on a sample of 300 records",
            )
            for row in upstream()["published"]
        ]


def _files(where: Where) -> dict[str, tuple[Records, str]]:
    """Each split's records, and what messages call them."""
    if where.records is None:
        folder = open_nev(where)
        files: dict[str, tuple[Records, str]] = {}
        for split in upstream()["heldout"]:
            place = folder.place(name := f"heldout/{split}.jsonl")
            # Users who only want a score often fetch the test file alone.
            if (
                data := (folder.read if split == "test" else folder.read_if_present)(name)
            ) is not None:
                files[split] = (partial(_read, data, place), place)
        return files
    if where.data_dir is not None:
        raise BenchError("`records` and `data_dir` both name a source. Pass only one.")
    if isinstance(where.records, str):
        path = Path(where.records).absolute()
        read = partial(_read, path, where.records, where.unlabelled)
        return {"test": (partial(_unchanged, read, path, _stamp(path)), where.records)}
    return {"test": (partial(iter, list(_listed(where.records, where.unlabelled))), "records")}


def _listed(records: Sequence[Mapping[str, Any]], unlabelled: bool) -> Iterator[Labelled]:
    for index, record in enumerate(records):
        place = f"records[{index}]"
        try:
            # A round trip gives the record what a file would: string keys, lists, plain numbers.
            value = jsontext.loads(record if isinstance(record, str) else jsontext.dumps(record))
        except (TypeError, ValueError, RecursionError) as error:
            raise BenchError(f"{place}: not JSON ({error}). Pass a list of dicts.") from None
        if not isinstance(value, dict):
            raise BenchError(f"{place}: not a record. Pass a list of dicts, or a file's path.")
        yield read_record(value, place, unlabelled=unlabelled)


def _read(source: Path | bytes, place: str, unlabelled: bool = False) -> Iterator[Labelled]:
    for at, record in read_objects(source, place):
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


def _surveyed(records: Records, place: str) -> Survey:
    survey = Survey(records())
    if not survey.ids:
        raise BenchError(f"{place}: there is no record in it. Write one record on each line.")
    if survey.ungraded:
        warn(
            f"{place}: {survey.ungraded.total():,} questions have no label or an unknown type "
            f"({some(sorted(survey.ungraded))}). They are asked, but not scored."
        )
    return survey


def _ids(survey: Survey, where: Where) -> list[str]:
    if survey.clash is None:
        return survey.ids
    # Users can mend their own records, but not upstream's.
    if where.records is not None:
        raise BenchError(f"{survey.clash}. Give each record its own id, or none.")
    warn(f"{survey.clash}. All ids are therefore derived from the requests.")
    return survey.hashed_ids


def _data(split: str, survey: Survey, where: Where) -> str:
    if where.demo or where.records is not None:
        return "demo" if where.demo else "custom"
    card = upstream()["heldout"][split]
    records, questions = len(survey.ids), survey.n_questions
    if (records, questions) == (card["records"], card["questions"]):
        return "official"
    warn(
        f"heldout/{split}.jsonl has {records:,} records and {questions:,} questions, where "
        f"the dataset card gives {card['records']:,} and {card['questions']:,}. Its scores may "
        "not be comparable with the published ones."
    )
    return "changed"
