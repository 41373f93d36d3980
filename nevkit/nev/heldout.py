"""The `heldout` config: upstream's own labelled steps, or the user's."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from nevkit import jsontext
from nevkit.errors import BenchError, some, warn
from nevkit.nev.source import open_nev, upstream
from nevkit.rows import Origin, Row
from nevkit.sources.jsonfiles import read_objects
from nevkit.systemone.labelled import Labelled, read_record
from nevkit.systemone.records import (
    check_unique,
    columns_of,
    record_digests,
    record_ids,
    record_row,
    source_digest,
)
from nevkit.systemone.steps import StepTask
from nevkit.task import Source, Standing, Where


class HeldoutTask(StepTask):
    benchmark = "nev-bench"
    config = "heldout"
    description = "Browser steps on sites that Nev was not trained on."
    keywords = ("data_dir", "records", "revision")
    tuning_split = "calibration"

    def splits(self, where: Where) -> tuple[str, ...]:
        return ("test",) if where.records is not None else tuple(upstream()["heldout"])

    def open(self, where: Where) -> Source:
        if where.records is None:
            records = _upstream_records(where)
        elif where.data_dir is None:
            records = {"test": _own_records(where.records)}
        else:
            raise BenchError("`records` and `data_dir` both name a source. Pass only one.")
        ids = {split: _ids(found, where) for split, found in records.items()}
        data = {split: _data(split, found, where) for split, found in records.items()}
        digests = {split: record_digests(found) for split, found in records.items()}
        columns = columns_of(record for found in records.values() for record in found)

        def rows(split: str) -> Iterator[Row]:
            source = source_digest(digests[split])
            origin = Origin(
                self.benchmark, self.config, split, source, data[split], len(ids[split])
            )
            for record, id in zip(records[split], ids[split], strict=True):
                yield record_row(record, origin, id, columns)

        return Source(jsontext.digest(jsontext.dumps([data, digests])), columns, rows)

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


def _upstream_records(where: Where) -> dict[str, list[Labelled]]:
    folder = open_nev(where)
    names = {split: f"heldout/{split}.jsonl" for split in upstream()["heldout"]}
    return {split: _read(folder.read(name), folder.place(name)) for split, name in names.items()}


def _own_records(records: str | Sequence[Mapping[str, Any]]) -> list[Labelled]:
    if isinstance(records, str):
        return _read(Path(records), records)
    found = []
    for index, record in enumerate(records):
        place = f"records[{index}]"
        try:
            # A round trip gives the record what a file would: string keys, lists, plain numbers.
            value = jsontext.loads(record if isinstance(record, str) else jsontext.dumps(record))
        except (TypeError, ValueError, RecursionError) as error:
            raise BenchError(f"{place}: not JSON ({error}). Pass a list of dicts.") from None
        if not isinstance(value, dict):
            raise BenchError(f"{place}: not a record. Pass a list of dicts, or a file's path.")
        found.append(read_record(value, place))
    return _checked(found, "records")


def _read(source: Path | bytes, place: str) -> list[Labelled]:
    return _checked([read_record(record, at) for at, record in read_objects(source, place)], place)


def _checked(records: list[Labelled], place: str) -> list[Labelled]:
    if not records:
        raise BenchError(f"{place}: there is no record in it. Write one record on each line.")
    ungraded = [name for r in records for name, q in r.questions.items() if "accept" not in q]
    if ungraded:
        warn(
            f"{place}: {len(ungraded):,} questions have no label or an unknown type "
            f"({some(sorted(set(ungraded)))}). They are asked, but not scored."
        )
    return records


def _ids(records: Sequence[Labelled], where: Where) -> list[str]:
    ids = record_ids(records)
    try:
        check_unique(records, ids)
    except BenchError as error:
        # Users can mend their own records, but not upstream's.
        if where.records is not None:
            raise
        warn(f"{error} Until then, ids are derived from the requests.")
        return record_ids(records, own=False)
    return ids


def _data(split: str, records: Sequence[Labelled], where: Where) -> str:
    if where.demo or where.records is not None:
        return "demo" if where.demo else "custom"
    card = upstream()["heldout"][split]
    questions = sum(len(record.questions) for record in records)
    if (len(records), questions) == (card["records"], card["questions"]):
        return "official"
    warn(
        f"heldout/{split}.jsonl has {len(records):,} records and {questions:,} questions, where "
        f"the dataset card gives {card['records']:,} and {card['questions']:,}. Its scores may "
        "not be comparable with the published ones."
    )
    return "changed"
