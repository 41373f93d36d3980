"""Choosing rows: a config, its splits, and a sample or a list of ids."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from nevkit.core import registry
from nevkit.core.benchmark import Benchmark
from nevkit.core.errors import BenchError, check_keywords, quoted, some
from nevkit.core.jsontext import digest
from nevkit.core.options import DataOptions, Option, Options, as_names, checked
from nevkit.core.row import Reference, Row
from nevkit.core.task import Config, Source, Task
from nevkit.predictions.split import Split
from nevkit.sources.idlists import read_ids


def check_sample(given: Any) -> int:
    if not hasattr(given, "__index__") or given is True or given < 1:
        raise BenchError(f"sample is {quoted(given)}. Pass a whole number of rows, from 1.")
    return int(given)


def _ids(given: Any) -> Path | tuple[str, ...]:
    return Path(given).expanduser() if isinstance(given, str | os.PathLike) else as_names(given)


ROW_OPTIONS = (
    Option("config", help="the config; by default that of any predictions, else the first"),
    Option(
        "split",
        help="the split; by default that of any predictions, else test, or train to learn from",
        convert=as_names,
        annotation="str | Sequence[str]",
    ),
    Option("sample", int, help="only this many rows, always the same ones", convert=check_sample),
    Option(
        "ids",
        Path,
        help="only the rows with these ids; a file has one on each line",
        convert=_ids,
        annotation="PathLike | Iterable[str]",
    ),
)


@dataclass(frozen=True)
class Selection:
    """What the user asked for. What is left out falls to a file's meta line or to the default.

    Selections made from this one with `replace` share its opened data and its warnings.
    """

    benchmark: Benchmark
    config: str | None = None
    split: tuple[str, ...] = ()
    sample: int | None = None
    ids: Path | Sequence[str] | None = None
    given: Options = field(default_factory=dict, repr=False)
    """The data options that the user gave."""
    unlabelled: bool = False
    skips_broken: bool = False
    warnings: list[str] = field(default_factory=list, compare=False)
    """What opening the data and choosing the rows have had to say so far."""
    _sources: dict[object, Source] = field(default_factory=dict, repr=False, compare=False)
    _splits: dict[object, Split] = field(default_factory=dict, repr=False, compare=False)
    _lists: dict[Path, Sequence[str]] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, name: str, keywords: Mapping[str, object], others: Sequence[Option] = ()) -> Self:
        """Check a function's or a command's keywords. It touches no file and no network.

        `others` are options that the caller reads for itself.
        """
        benchmark = registry.benchmark(name)
        stated = [keyword for keyword, value in keywords.items() if value is not None]
        taken = (*ROW_OPTIONS, *benchmark.data_options, *others)
        check_keywords(benchmark.name, stated, (option.name for option in taken))
        rows = checked(ROW_OPTIONS, keywords)
        if "config" in rows:
            rows["config"] = benchmark.config(rows["config"]).config
        given = checked(benchmark.data_options, keywords)
        takers = [
            c for c in benchmark.configs if given.keys() & {o.name for o in c.info.data_options}
        ]
        # An option that only one config takes names that config.
        if len(takers) == 1 and takers[0].info.is_local:
            rows.setdefault("config", takers[0].config)
        option = benchmark.config(rows.get("config")).info.sample_option
        if option and "sample" in rows and "ids" not in rows:
            given.setdefault(option, rows["sample"])
        return cls(benchmark, given=given, **rows)

    @property
    def chosen(self) -> Config:
        return self.benchmark.config(self.config)

    @property
    def task(self) -> Task:
        return self.benchmark.task(self.config)

    @property
    def data_options(self) -> DataOptions:
        info, data_dir = self.chosen.info, self.given.get("data_dir")
        check_keywords(str(self.chosen), self.given, (o.name for o in info.all_data_options))
        # One benchmark's DEMO stands for any other's.
        demos = map(registry.demo_folder, registry.BENCHMARKS)
        if demo := data_dir is not None and os.path.realpath(data_dir) in demos:
            data_dir = registry.demo_folder(self.benchmark.name)
        values = {o.name: self.given.get(o.name, o.default) for o in info.data_options}
        token = self.given.get("token")
        return DataOptions(
            data_dir, values, token, demo, self.unlabelled, self.split, self.skips_broken
        )

    @property
    def names_data(self) -> bool:
        """Whether an option says where the data is."""
        recorded = (option.name for option in self.benchmark.data_options if option.recorded)
        return bool(self.given.keys() - {"token", *recorded})

    @property
    def splits(self) -> tuple[str, ...]:
        """Those asked for; else those that make an entry; else `test`; else the first."""
        config, options = self.chosen, self.data_options
        config.check_splits(options)
        entry = config.info.entry_splits if isinstance(config, Task) else ()
        offered = config.splits(options)
        return self.split or entry or ("test" if "test" in offered else offered[0],)

    def source(self) -> Source:
        if (key := self._key()) not in self._sources:
            self._sources[key] = self.chosen.open(self.data_options)
            self.warnings.extend(self._sources[key].warnings)
        return self._sources[key]

    def filled_splits(self) -> tuple[str, ...]:
        """All the config's splits that this data has rows for."""
        empty = self.source().empty
        return tuple(split for split in self.chosen.splits(self.data_options) if split not in empty)

    def all_ids(self) -> list[str]:
        """Of the whole splits."""
        return [id for split in self._opened() for id in split.ids]

    def chosen_ids(self) -> list[str]:
        return [split.ids[at] for split, positions in self._positions for at in positions]

    def references(self) -> list[Reference]:
        return [ref for split, positions in self._positions for ref in split.references(positions)]

    def rows(self) -> Iterator[Row]:
        """With their requests, one at a time."""
        for split, positions in self._positions:
            yield from split.rows(positions)

    def references_of(self, config: str, split: str) -> list[Reference]:
        """Of a whole split."""
        return replace(self, config=config, split=(split,), sample=None, ids=None).references()

    def choose(self, available: Sequence[str], references: Iterable[Reference]) -> list[int]:
        """The positions of the chosen rows: in the order of `ids` if given, else in row order."""
        positions = range(len(available))
        if self.ids is not None:
            return self._listed(available, self.ids)
        if self.sample is None:
            return list(positions)
        if not self.chosen.info.follows_id_list:
            return sorted(sorted(positions, key=lambda at: digest(available[at]))[: self.sample])
        chosen = [n for n, ref in enumerate(references) if ref.get("list_place", n) < self.sample]
        if not chosen:
            raise BenchError(
                f"None of the first {self.sample:,} listed steps has a row. Sample more."
            )
        return chosen

    def _listed(self, available: Sequence[str], ids: Path | Sequence[str]) -> list[int]:
        location = str(ids) if isinstance(ids, Path) else "ids"
        # A file is read once: it may be a pipe, or change while a run goes on.
        if isinstance(ids, Path) and ids not in self._lists:
            self._lists[ids] = read_ids(ids, location)
        listed = self._lists[ids] if isinstance(ids, Path) else ids
        wanted = list(dict.fromkeys(listed))[: self.sample]
        positions = {id: position for position, id in enumerate(available)}
        unknown = [id for id in wanted if id not in positions]
        if len(unknown) == len(wanted):
            raise BenchError(
                f"{location}: no id matches a row. Rows have ids such as {some(available[:1])}; "
                "check the config and the split."
            )
        if unknown and not self.chosen.info.follows_id_list:
            raise BenchError(
                f"{location}: no row has the id {some(unknown)}. Check the config and the split, "
                "or take them off the list."
            )
        if unknown:
            note = f"{location}: {len(unknown):,} of its steps have no row: {some(unknown)}."
            self.warnings.append(note)
        return [positions[id] for id in wanted if id in positions]

    def _opened(self) -> list[Split]:
        return [
            self._splits.setdefault((self._key(), name), Split(self.source(), name))
            for name in self.splits
        ]

    @cached_property
    def _positions(self) -> list[tuple[Split, list[int]]]:
        """The chosen rows, as runs of positions within one split."""
        splits = self._opened()
        places = [(split, at) for split in splits for at in range(len(split.ids))]
        references = (ref for split in splits for ref in split.references(range(len(split.ids))))
        chosen = (places[at] for at in self.choose(self.all_ids(), references))
        return [(split, [at for _, at in run]) for split, run in groupby(chosen, itemgetter(0))]

    def _key(self) -> object:
        config, options = self.chosen, self.data_options
        return config.config, config.splits(options), *map(options.values.get, config.info.recorded)
