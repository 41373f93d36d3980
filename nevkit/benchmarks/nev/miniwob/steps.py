"""The config `miniwob-steps`: the episodes that `scripted` wins, as labelled steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nevkit.benchmarks.nev.live import check_no_data_dir
from nevkit.benchmarks.nev.miniwob import facts
from nevkit.benchmarks.nev.miniwob.task import COLUMNS
from nevkit.core import jsontext
from nevkit.core.options import DataOptions
from nevkit.core.row import Origin, Row
from nevkit.core.task import Source
from nevkit.sources.cache import code_digest
from nevkit.sources.rebuilt import Add, rebuilt
from nevkit.systemone.labelled import read_record
from nevkit.systemone.records import STEP_COLUMNS, record_row
from nevkit.systemone.steps import STEP_INFO, StepTask

RULE = "miniwob-steps-1"
SPLIT_SEEDS = {"train": range(1000, 1020), "calibration": range(500, 505), "test": range(5)}
_MADE_BY = ("pages", "browser", "benchmarks/nev/miniwob", "benchmarks/nev/scripted")
_COLUMNS = {**STEP_COLUMNS, **COLUMNS}


class MiniwobSteps(StepTask):
    benchmark = "nev-bench"
    config = "miniwob-steps"
    description = "The steps of solved MiniWoB++ episodes, labelled by a script on your machine."
    info = replace(
        STEP_INFO, breakdowns=["seen", "family"], tuning_split="calibration", is_local=True
    )

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        check_no_data_dir(self, options)
        # `datasets` prepares every split that is offered, and each takes minutes.
        is_known = options.splits and SPLIT_SEEDS.keys() >= set(options.splits)
        return tuple(dict.fromkeys(options.splits if is_known else SPLIT_SEEDS))

    def is_costly(self, options: DataOptions) -> bool:
        return True

    def open(self, options: DataOptions) -> Source:
        def rows(split: str) -> Iterator[Row]:
            found = rebuilt(_key(split), lambda add: _build(split, add))
            n_rows = len(found.offsets)
            origin = Origin(self.benchmark, self.config, split, found.summary, RULE, n_rows)
            for id, record in found.records():
                yield record_row(read_record(record, id), origin, id, _COLUMNS)

        return Source(jsontext.digest(*map(_key, self.splits(options))), _COLUMNS, rows)


def _episodes(split: str) -> list[tuple[str, int]]:
    families = facts.families()
    tasks = [task for task in families if split == "test" or families[task].seen == facts.SEEN]
    return [(task, seed) for task in tasks for seed in SPLIT_SEEDS[split]]


def _key(split: str) -> str:
    return jsontext.dumps([RULE, code_digest(*_MADE_BY), _episodes(split)])


def _build(split: str, add: Add) -> tuple[Sequence[str], str]:
    from nevkit.benchmarks.nev.miniwob.solved import solved_steps

    digests = {id: add(id, record) for id, record in solved_steps(_episodes(split), split, RULE)}
    return list(digests), jsontext.digest(*digests.values())[:16]
