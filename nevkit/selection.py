"""Choosing rows: a config, its splits, and a sample or a list of ids."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nevkit import catalog
from nevkit.errors import BenchError, quoted, some, warn
from nevkit.jsontext import digest
from nevkit.rows import Reference, Row
from nevkit.task import Benchmark, Source, Task, Where

Ids = str | os.PathLike[str] | Iterable[str]
_ROW_KEYWORDS = ("config", "split", "sample", "ids")
SELECTION_KEYWORDS = (*_ROW_KEYWORDS, *catalog.DATASET_KEYWORDS)


@dataclass(frozen=True)
class Selection:
    """What the user asked for. None leaves the choice to a file's meta line or to the default."""

    benchmark: Benchmark
    config: str | None = None
    split: str | Sequence[str] | None = None
    sample: int | None = None
    ids: Ids | None = None
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """The dataset keywords."""
    unlabelled: bool = False
    """Whether the user's records may lack labels, as when a teacher is to give them."""
    _sources: dict[object, Source] = field(default_factory=dict, repr=False, compare=False)
    _rows: dict[object, list[Row]] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, benchmark: str, given: Mapping[str, Any]) -> "Selection":
        """From those of a function's or a command's keywords that choose rows."""
        keywords = {name: given.get(name) for name in catalog.DATASET_KEYWORDS}
        rows: dict[str, Any] = {name: given.get(name) for name in _ROW_KEYWORDS}
        stated = {name: value for name, value in keywords.items() if value is not None}
        return cls(catalog.benchmark(benchmark), keywords=stated, **rows)

    @property
    def task(self) -> Task:
        return self.benchmark.task(self.config)

    @property
    def where(self) -> Where:
        """With `mind2web_splits` narrowed to what was asked for: each costs gigabytes."""
        keywords = dict(self.keywords)
        if self.split is not None and "mind2web_splits" in self.task.keywords:
            keywords["mind2web_splits"] = self.split
        return replace(catalog.where(self.task, keywords), unlabelled=self.unlabelled)

    @property
    def splits(self) -> tuple[str, ...]:
        """Those asked for; else those that make an entry; else `test`; else the first."""
        task, where = self.task, self.where
        if self.split is None:
            offered = task.splits(where)
            return task.run_splits or ("test" if "test" in offered else offered[0],)
        splits = (self.split,) if isinstance(self.split, str) else tuple(self.split)
        for split in splits:
            task.check_split(where, split)
        return splits

    def source(self) -> Source:
        key = self._key()
        if key not in self._sources:
            self._sources[key] = self.task.open(self.where)
        return self._sources[key]

    def filled_splits(self) -> list[str]:
        """All the config's splits that this data has rows for."""
        return [split for split in self.task.splits(self.where) if split not in self.source().empty]

    def all_rows(self) -> list[Row]:
        """The whole splits. Selections made from this one with `replace` load each only once."""
        rows = []
        for split in self.splits:
            key = (self._key(), split)
            if key not in self._rows:
                self._rows[key] = list(self.source().rows(split))
            rows += self._rows[key]
        return rows

    def rows(self) -> list[Row]:
        rows = self.all_rows()
        places = list_places(self.task, (row.reference for row in rows))
        positions = choose([row.id for row in rows], places, self.sample, self.ids)
        return [rows[position] for position in positions]

    def part(self, config: str, split: str) -> list[Row]:
        return replace(self, config=config, split=split).all_rows()

    def _key(self) -> object:
        where = self.where
        return self.task.config, where.protocol, where.mind2web_splits


def list_places(task: Task, references: Iterable[Reference]) -> list[int] | None:
    """Where each row stands in its ID list, from 0. Some listed steps may have no row."""
    if not task.listed:
        return None
    return [reference.get("list_place", n) for n, reference in enumerate(references)]


def choose(
    available: Sequence[str], places: Sequence[int] | None, sample: int | None, ids: Ids | None
) -> list[int]:
    """The positions of the chosen rows: in the order of `ids` if given, else in row order."""
    if sample is not None and (not hasattr(sample, "__index__") or sample is True or sample < 1):
        raise BenchError(f"sample is {quoted(sample)}. Pass a whole number of rows, from 1.")
    if ids is not None:
        return _listed(available, ids, sample, gaps=places is not None)
    positions = range(len(available))
    if sample is None:
        return list(positions)
    if places is None:
        return sorted(sorted(positions, key=lambda position: digest(available[position]))[:sample])
    if not (chosen := [position for position in positions if places[position] < sample]):
        raise BenchError(f"None of the first {sample:,} listed steps has a row. Sample more.")
    return chosen


def _listed(available: Sequence[str], ids: Ids, sample: int | None, gaps: bool) -> list[int]:
    place = "ids"
    if isinstance(ids, str | os.PathLike):
        from nevkit.sources.idlists import read_ids

        place = os.fspath(ids)
        ids = read_ids(Path(place).expanduser(), place)
    wanted = list(dict.fromkeys(map(str, ids)))[:sample]
    positions = {id: position for position, id in enumerate(available)}
    unknown = [id for id in wanted if id not in positions]
    if len(unknown) == len(wanted):
        raise BenchError(
            f"{place}: no id matches a row. Rows have ids such as {some(available[:1])}; "
            "check the config and the split."
        )
    if unknown and gaps:
        warn(f"{place}: {len(unknown):,} of its steps have no row: {some(unknown)}.")
    elif unknown:
        raise BenchError(
            f"{place}: no row has the id {some(unknown)}. Check the config and the split, or "
            "take them off the list."
        )
    return [positions[id] for id in wanted if id in positions]
