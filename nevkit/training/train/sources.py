"""For each config or set of records in a training, the rows to learn from and those held out."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nevkit.core import jsontext, registry
from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import RECORDS, as_names
from nevkit.core.row import Reference, Row, site_column
from nevkit.core.task import Task
from nevkit.predictions.selection import Selection
from nevkit.scoring.score import Scorable
from nevkit.scoring.signature import Signature
from nevkit.training.records import labelled_record
from nevkit.training.splits import check_is_no_test_file, check_is_no_test_row, training_rows
from nevkit.training.teacher import lessons

_LEAST_HELD_OUT, _MOST_HELD_OUT = 0.15, 0.5


@dataclass(frozen=True)
class Part:
    """Some of a selection's rows."""

    selection: Selection
    references: Sequence[Reference]

    def rows(self) -> Iterator[Row]:
        ids = {reference["id"] for reference in self.references}
        return (row for row in self.selection.rows() if row.id in ids)

    def sample(self, most: int) -> "Part":
        ids = set(sorted((its["id"] for its in self.references), key=jsontext.digest)[:most])
        return Part(self.selection, [its for its in self.references if its["id"] in ids])

    def signature(self) -> str:
        return str(Signature.of(self.references, self.selection.task.info.rule, {}))


@dataclass(frozen=True)
class Source:
    learnt: Part
    held_out: Part
    held_out_as: str
    """In words."""

    @property
    def task(self) -> Task:
        return self.learnt.selection.task

    @property
    def is_own(self) -> bool:
        return self.learnt.selection.data_options.records is not None

    @property
    def name(self) -> str:
        """Without any path, since it is published."""
        return "own records" if self.is_own else str(self.task)

    @property
    def license(self) -> str | None:
        benchmark = self.learnt.selection.benchmark
        return None if self.is_own else benchmark.licenses.get(self.task.config, benchmark.license)

    def records(self, teacher: Scorable | None) -> Iterator[Mapping[str, Any]]:
        """The rows to learn from, with their labels."""
        selection, references = self.learnt.selection, self.learnt.references
        taught, warnings = lessons(teacher, selection, references)
        selection.warnings.extend(warnings)
        for row, lesson in zip(self.learnt.rows(), taught, strict=True):
            check_is_no_test_row(row.reference)
            if record := labelled_record(row, lesson, (), soft_targets=True):
                yield record


def selections_of(benchmark: str, keywords: Mapping[str, Any]) -> list[Selection]:
    """One for each config and each set of records. Each gets the options that it takes."""
    shared = {k: v for k, v in keywords.items() if k not in ("config", RECORDS.name)}
    Selection.of(benchmark, shared)
    known = registry.benchmark(benchmark)
    configs = [known.config(name) for name in as_names(keywords.get("config") or ())]
    sets = _sets_of(keywords.get(RECORDS.name))
    # The config that reads records is named along with them, and is no source of its own.
    asked: list[dict[str, Any]] = [{RECORDS.name: its} for its in sets]
    asked += [
        {"config": config.config}
        for config in dict.fromkeys(configs)
        if not (sets and RECORDS in config.info.data_options)
    ]
    if len(asked) > 1:
        takers = [known.config(its.get("config")).info.all_data_options for its in asked]
        taken = [{option.name for option in options} for options in takers]
        others = [set().union(*taken) - own for own in taken]
    else:
        asked, others = asked or [{}], [set()]
    return [
        Selection.of(benchmark, {k: v for k, v in shared.items() if k not in skipped} | its)
        for its, skipped in zip(asked, others, strict=True)
    ]


def _sets_of(records: Any) -> Sequence[Any]:
    def is_path(item: object) -> bool:
        is_text = isinstance(item, str) and not item.lstrip().startswith("{")
        return is_text or isinstance(item, os.PathLike)

    if isinstance(records, list | tuple) and records and all(map(is_path, records)):
        return list(dict.fromkeys(map(os.fspath, records)))
    return [] if records is None else [records]


def sources_of(selections: Sequence[Selection]) -> list[Source]:
    # Every refusal that needs no data comes before any is read.
    chosen = [training_rows(its, "train on", allow_test=None) for its in selections]
    for selection in chosen:
        check_is_no_test_file(selection.data_options.records)
    return list(map(_source, chosen))


def _source(selection: Selection) -> Source:
    if not (references := selection.references()):
        raise BenchError(f"{selection.task} has no rows in {selection.splits[0]}. Check the data.")
    tuning = selection.task.info.tuning_split
    if tuning and tuning not in selection.splits:
        other = replace(selection, split=(tuning,), ids=None, unlabelled=False)
        is_offered = tuning in other.task.splits(other.data_options)
        if is_offered and (held := list(filter(_has_label, other.references()))):
            return Source(Part(selection, references), Part(other, held), f"the split {tuning}")
    labelled = list(filter(_has_label, references))
    ways: dict[str, Callable[[Reference], object]] = {
        "whole sites": lambda its: its["columns"].get(site_column(its["columns"])),
        "groups of rows": lambda its: its.get("cluster", its["id"]),
        "single rows": lambda its: its["id"],
    }
    for way, group_of in ways.items():
        if groups := _held_out(Counter(map(group_of, labelled))):
            learnt = [its for its in references if group_of(its) not in groups]
            held = [its for its in labelled if group_of(its) in groups]
            return Source(Part(selection, learnt), Part(selection, held), way)
    raise BenchError(
        f"{quoted(selection.splits[0])} has {len(labelled)} rows with labels of their own. "
        "Training needs at least two: one to learn from, and one to pick the checkpoint by."
    )


def _has_label(reference: Reference) -> bool:
    return any("accept" in question for question in reference["questions"].values())


def _held_out(sizes: Counter[object]) -> set[object]:
    """Empty if no choice of groups leaves half of the rows to learn from."""
    chosen, count, total = set(), 0, sizes.total()
    for group in sorted(sizes, key=lambda its: jsontext.digest(str(its))):
        if count < _LEAST_HELD_OUT * total and count + sizes[group] <= _MOST_HELD_OUT * total:
            chosen.add(group)
            count += sizes[group]
    return chosen if count >= _LEAST_HELD_OUT * total / 2 else set()
