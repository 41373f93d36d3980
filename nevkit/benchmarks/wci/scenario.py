"""A scenario: one page in two forms, its tasks and its ground truth."""

import hashlib
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, TypeVar

from nevkit.benchmarks.wci.protocol import data_file, fixed
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted

T = TypeVar("T")
_KINDS: Mapping[type, str] = {str: "a string", list: "a list", dict: "an object"}


@dataclass(frozen=True)
class Step:
    type: str
    text: str


@dataclass(frozen=True)
class MultiStepTask:
    id: str
    goal: str
    prerequisites: tuple[str, ...]
    criteria: tuple[str, ...]
    """They name the answer, so a prompt never shows them as they are."""
    standard_flow: tuple[Step, ...]
    wci_flow: tuple[Step, ...]


@dataclass(frozen=True)
class Truth:
    node_id: str
    acceptable: tuple[str, ...]
    decoys: tuple[str, ...]
    selectors: tuple[str, ...]


@dataclass(frozen=True)
class Scenario:
    id: str
    title: str
    description: str
    difficulty: str
    goal: str
    """The single-shot goal, with upstream's closing rule."""
    tasks: tuple[MultiStepTask, ...]
    """The primary task comes first."""
    truth: Truth
    raw: str
    annotated: str
    location: str
    """What messages call its folder."""

    @property
    def plain_goal(self) -> str:
        return without_closing_rule(self.goal)

    @property
    def tier(self) -> str:
        if self.id not in data_file("pins.json")["scenarios"]:
            return "custom"
        return "handmade" if self.id in fixed()["handmade"] else "synthetic"

    @cached_property
    def page_digest(self) -> str:
        return hashlib.sha256(self.raw.encode()).hexdigest()

    @cached_property
    def digest(self) -> str:
        """Of all that prompts and verdicts depend on, however the files were saved."""
        facts = [self.id, self.goal, [astuple(task) for task in self.tasks], astuple(self.truth)]
        return jsontext.digest(jsontext.dumps(facts), self.raw, self.annotated)[:32]

    @property
    def pinned(self) -> bool:
        """Whether this is the very scenario of upstream's pinned commit."""
        return bool(data_file("pins.json")["scenarios"].get(self.id) == self.digest)


def without_closing_rule(goal: str) -> str:
    for rule in fixed()["closing_rule"].values():
        goal = goal.removesuffix(rule)
    return goal.rstrip()


def read_truth(entry: object, location: str) -> Truth:
    selectors = _texts(entry, "rawSelectors", location)
    if not selectors:
        raise BenchError(
            f"{location}: `rawSelectors` is missing or empty. Give the target's selector."
        )
    return Truth(
        field(entry, "wciNodeId", str, location),
        _texts(entry, "acceptableNodeIds", location),
        _texts(entry, "decoyNodeIds", location),
        selectors,
    )


def read_tasks(meta: object, location: str) -> tuple[MultiStepTask, ...]:
    listed = field(field(meta, "tasks", dict, location, {}), "multiStep", list, location, [])
    if not listed:
        raise BenchError(
            f"{location}: there is no task in `tasks.multiStep`. Upstream's first generation of "
            "scenarios had none: use the pinned commit, or add a task."
        )
    tasks = [
        _read_task(task, f"{location}, tasks.multiStep[{index}]")
        for index, task in enumerate(listed)
    ]
    return tuple(sorted(tasks, key=lambda task: not task.id.endswith(".primary")))


def field(holder: object, name: str, kind: type[T], location: str, default: T | None = None) -> T:
    """A key of a JSON object, checked. Without a default it is required."""
    if not isinstance(holder, Mapping):
        raise BenchError(f"{location}: expected a JSON object, found {quoted(holder, 40)}. Fix it.")
    value: Any = default if holder.get(name) is None else holder[name]
    if not isinstance(value, kind):
        found = "missing" if value is None else quoted(value, 40)
        raise BenchError(f"{location}: `{name}` is {found}. Make it {_KINDS[kind]}.")
    return value


def _read_task(task: object, location: str) -> MultiStepTask:
    def flow(name: str) -> tuple[Step, ...]:
        at = f"{location}.{name}"
        return tuple(
            Step(field(step, "type", str, at), field(step, "step", str, at, ""))
            for step in field(task, name, list, location, [])
        )

    return MultiStepTask(
        field(task, "id", str, location),
        field(task, "goal", str, location),
        _texts(task, "prerequisites", location),
        _texts(task, "completionCriteria", location),
        flow("standardFlow"),
        flow("wciFlow"),
    )


def _texts(holder: object, name: str, location: str) -> tuple[str, ...]:
    values = field(holder, name, list, location, [])
    if not all(isinstance(value, str) for value in values):
        raise BenchError(
            f"{location}: `{name}` is {quoted(values, 60)}. Make it a list of strings."
        )
    return tuple(values)
