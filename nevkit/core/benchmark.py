"""A benchmark: its configs, and the optional parts that commands use where it has them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.core.info import TaskInfo
from nevkit.core.options import DataOptions, Option, Options
from nevkit.core.prediction import Run
from nevkit.core.probe import Probe
from nevkit.core.row import Reference, Row
from nevkit.core.task import Config, Scored, Task
from nevkit.core.views import Table

ReferencesOf = Callable[[str, str], Sequence[Reference]]
"""Gives the references of a config and a split, loading them only once."""


@dataclass(frozen=True)
class Baseline:
    """An engine that needs no model. It sees requests, never labels."""

    answer: Callable[..., Any]
    briefing: Callable[[Reference], Any] | None = None
    """Picks from the reference what else the engine may know: its second argument."""
    is_blind: bool = False
    """It never reads the instruction."""

    def __call__(self, row: Row) -> Any:
        if self.briefing is None:
            return self.answer(row.request)
        return self.answer(row.request, self.briefing(row.reference))


@dataclass(frozen=True)
class LeaderboardRow:
    """A published result, or a user's run."""

    id: str
    """What follows `published:`, such as `nev-0.8b`."""
    name: str
    split: str
    figures: Mapping[str, Any]
    """Shaped like the task's result, with as many of its keys as are known."""
    counts: Mapping[str, int]
    """The denominator of each rate in `figures`, where it is known."""
    protocol: str | None = None
    options: Options = field(default_factory=dict)
    credit: str | None = None
    """Who published it. None for a user's run."""
    caveat: str | None = None
    """Why it cannot be compared with the published rows."""


@dataclass(frozen=True)
class Finding:
    """The outcome of one audit check."""

    check: str
    raised: bool
    """Whether it found a fault, and not just a figure."""
    summary: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    ids: Sequence[str] = ()


@dataclass(frozen=True)
class UpstreamFormat:
    """The files that upstream's own tools read and write."""

    recognises: Callable[[Sequence[str]], bool]
    """Whether a file that starts with these non-blank lines is one."""
    read: Callable[[Path, ReferencesOf], list[Run]]
    """A run for each model in the file."""
    write: Callable[[Sequence[Scored]], object]
    """Upstream's own score object, for the scores of one file."""


@dataclass(frozen=True)
class Submission:
    """How an entry for upstream's leaderboard is made."""

    facts: Sequence[Option]
    write: Callable[[Scored, Path, Options], Any]
    """Writes the files into a folder. Returns something to print that has `warnings`."""


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """What a benchmark's package offers, as `BENCHMARK` in its `benchmark.py`."""

    name: str
    description: str
    """What a model must do, in a few words."""
    homepage: str
    license: str
    licenses: Mapping[str, str] = field(default_factory=dict)
    """Of the configs whose data has another."""
    citation: str
    configs: Sequence[Config]
    """The first is the default, and must be a task."""
    overview: str | None = None
    """The config that an audit or a leaderboard covers by default, if not the first."""
    caveat: str = ""
    """What a newcomer must know to read its scores."""
    baselines: Callable[[Task], Mapping[str, Baseline]] = lambda task: {}
    published: Callable[[Task], Sequence[LeaderboardRow]] = lambda task: ()
    board: Callable[[Task, Sequence[LeaderboardRow]], Table | None] = lambda task, rows: None
    """Its own leaderboard layout, where a line for each run is not it."""
    audit: Callable[[Task, DataOptions], Iterable[Finding]] = lambda task, options: ()
    """The checks that only this benchmark has."""
    probes: Callable[[Task, DataOptions], Sequence[Probe]] = lambda task, options: ()
    """The changes to its rows that `probe` tries. It must not open the data before one is made."""
    upstream_format: UpstreamFormat | None = None
    submission: Submission | None = None
    private_configs: Sequence[str] = ()
    """Those that must not be published."""
    private_source: str = "private"
    """What messages call the source of their rows."""
    is_private: Callable[[Reference], bool] = lambda reference: False
    """Tells such rows among a user's own records, where they carry no mark of ours."""

    def __post_init__(self) -> None:
        names, tasks = [config.config for config in self.configs], self.tasks
        named = {self.overview, *self.private_configs} - {None}
        firsts = [task.info.metrics[0] for task in tasks if isinstance(task.info, TaskInfo)]
        faults = {
            "it needs a description and a citation": not (self.description and self.citation),
            "its first config must be a task": not tasks or tasks[0] is not self.configs[0],
            "each task needs a TaskInfo": len(firsts) < len(tasks),
            "a task's first metric must be a rate": any(its.kind != "rate" for its in firsts),
            "each config needs its own name": len(set(names)) < len(names),
            "it names a config that it lacks": not named <= set(names),
            "a config names another benchmark": any(c.benchmark != self.name for c in self.configs),
            "each config needs a description": not all(c.description for c in self.configs),
        }
        if found := [fault for fault, is_there in faults.items() if is_there]:
            raise TypeError(f"The benchmark {self.name}: {found[0]}.")

    @property
    def tasks(self) -> list[Task]:
        return [config for config in self.configs if isinstance(config, Task)]

    @property
    def public_configs(self) -> list[Config]:
        """Those that `build` writes."""
        shared = (config for config in self.configs if not config.info.is_local)
        return [config for config in shared if config.config not in self.private_configs]

    @property
    def data_options(self) -> list[Option]:
        return list({o.name: o for c in self.configs for o in c.info.all_data_options}.values())

    @property
    def scoring_options(self) -> list[Option]:
        return list({o.name: o for task in self.tasks for o in task.info.scoring_options}.values())

    def config(self, name: str | None = None) -> Config:
        for config in self.configs:
            if name is None or config.config == name.replace("_", "-"):
                return config
        names = ", ".join(config.config for config in self.configs)
        raise BenchError(f"{self.name} has no config {quoted(name)}. Choose from: {names}.")

    def task(self, name: str | None = None) -> Task:
        if not isinstance(config := self.config(name), Task):
            raise BenchError(
                f"{config} is for browsing: it has no requests to ask and no score. "
                "Choose another config."
            )
        return config
