"""The `heldout` config: upstream's own labelled steps, or the user's."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial

from nevkit.benchmarks.nev.source import REVISION, open_nev, upstream
from nevkit.core import jsontext
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.errors import BenchError
from nevkit.core.options import RECORDS, DataOptions
from nevkit.core.row import Origin, Row
from nevkit.core.task import Index, Source
from nevkit.sources.jsonfiles import read_objects
from nevkit.systemone.record_sets import RecordSet, record_set
from nevkit.systemone.record_splits import RecordSplits
from nevkit.systemone.records import record_row
from nevkit.systemone.steps import STEP_INFO, StepTask
from nevkit.systemone.survey import Survey, columns_of


class HeldoutTask(StepTask):
    benchmark = "nev-bench"
    config = "heldout"
    description = "Browser steps on sites that Nev was not trained on."
    info = replace(STEP_INFO, data_options=[RECORDS, REVISION], tuning_split="calibration")

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        if options.records is None:
            return tuple(upstream()["heldout"])
        own = _own_splits(options)
        # `test` stays the default even where it is absent, so that none scores `train` unasked.
        return tuple(dict.fromkeys([*(own.given if own else ()), "test"]))

    def check_splits(self, options: DataOptions) -> None:
        if own := _own_splits(options):
            for split in options.splits:
                own.check_has(split)
        super().check_splits(options)

    def open(self, options: DataOptions) -> Source:
        warnings: list[str] = []
        own = _own_splits(options)
        files = _files(options, own, warnings)
        surveys = {split: _surveyed(file, warnings) for split, file in files.items()}
        ids = {split: _ids(survey, options, warnings) for split, survey in surveys.items()}
        if own:
            ids, renamed = own.distinct_ids(surveys)
            warnings += [*own.warnings, *renamed]
        data = {split: _data(split, survey, options, warnings) for split, survey in surveys.items()}
        columns = columns_of(*surveys.values())

        def rows(split: str, wanted: Container[int] | None = None) -> Iterator[Row]:
            if own:
                own.check_has(split)
            if split not in files:
                raise BenchError(f"The data has no heldout/{split}.jsonl. Download that file too.")
            source, count = surveys[split].source, len(ids[split])
            origin = Origin(self.benchmark, self.config, split, source, data[split], count)
            positions = (at for at in range(count) if wanted is None or at in wanted)
            for record, at in zip(files[split].read(wanted), positions, strict=True):
                digest = surveys[split].request_digest(at)
                yield record_row(record, origin, ids[split][at], columns, digest)

        digests = {split: survey.fingerprint for split, survey in surveys.items()}
        absent = tuple(split for split in self.splits(options) if split not in files)
        fingerprint = jsontext.digest(jsontext.dumps([data, digests]))
        indexes = {split: Index(ids[split], partial(rows, split)) for split in files}
        return Source(fingerprint, columns, rows, absent, warnings, indexes)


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


def _own_splits(options: DataOptions) -> RecordSplits | None:
    return RecordSplits.of(options.records) if options.has_own_splits else None


def _files(
    options: DataOptions, own: RecordSplits | None, warnings: list[str]
) -> dict[str, RecordSet]:
    """Each split's records."""
    if options.records is None:
        folder = open_nev(options)
        files = {}
        for split in upstream()["heldout"]:
            location = folder.location(name := f"heldout/{split}.jsonl")
            # Users who only want a score often fetch the test file alone.
            if (
                data := (folder.read if split == "test" else folder.read_if_present)(name)
            ) is not None:
                files[split] = RecordSet(partial(read_objects, data, location), location)
        warnings += folder.warnings
        return files
    if options.data_dir is not None:
        raise BenchError("`records` and `data_dir` both name a source. Pass only one.")
    if own:
        return own.record_sets(options.unlabelled)
    return {"test": record_set(options.records, RECORDS.name, options.unlabelled)}


def _surveyed(records: RecordSet, warnings: list[str]) -> Survey:
    survey = records.survey()
    if not survey.ids:
        raise BenchError(
            f"{records.location}: there is no record in it. Write one record on each line."
        )
    warnings += [*records.warnings, *survey.warnings(records.location)]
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
