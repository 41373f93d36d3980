"""What a run will ask, known from one pass over the rows and without keeping them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any

from nevkit.core import registry
from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Row, request_digest
from nevkit.core.task import Task
from nevkit.scoring.signature import Signature

Rows = Callable[[], Iterable[Row]]
"""Gives the same rows each time that it is called."""

_ORIGIN = ("id", "benchmark", "config", "split", "protocol", "data", "source")
_SHARED = ("benchmark", "config", "protocol")
_SHAPES: dict[str, dict[str, type]] = {
    "chat": {"messages": list},
    "episode": {},
    "systemone": {"state": object, "questions": dict},
}


@dataclass(frozen=True)
class Plan:
    task: Task
    rows: Rows
    first: Row
    digests: Mapping[str, str]
    """Of each row's request, by id."""
    repeats: int
    private: str | None
    """The source of its rows, if some must stay off the web."""
    meta: Mapping[str, Any]
    """What the meta line says of the rows."""

    @property
    def n_requests(self) -> int:
        return len(self.digests) * self.repeats


def make_plan(rows: Rows, repeats: int = 1, part: Mapping[str, Any] | None = None) -> Plan:
    """`part` is the meta line's `sample` or `ids`. None lists the ids unless the split is whole."""
    waiting = iter(rows())
    if (first := next(waiting, None)) is None:
        raise BenchError("There are no rows to ask. Check the split and the filter.")
    task = registry.task_of(first.reference)
    _check_repeats(task, repeats)
    digests: dict[str, str] = {}
    origins: dict[str, dict[str, Any]] = {}
    edited: dict[str, str] = {}
    private = False
    for row in chain([first], waiting):
        _check_fits(row, first, task)
        digest = request_digest(row.request)
        if digests.setdefault(row.id, digest) != digest:
            raise BenchError(
                f"Two different rows have the id {quoted(row.id, 120)}. Run each split on its own."
            )
        origins[row.id] = {key: row.reference[key] for key in _ORIGIN}
        if row.reference.get("request", digest) != digest:
            edited[row.id] = digest
        private |= row.reference["private"]

    # Where splits make one entry, `n_rows` counts a part of a split and proves nothing.
    if part is None and (task.info.entry_splits or len(digests) != first.reference["n_rows"]):
        part = {"ids": list(digests)}
    splits = list(dict.fromkeys(origin["split"] for origin in origins.values()))
    signature = Signature.of(list(origins.values()), task.info.rule, {})
    meta = {
        "benchmark": first.reference["benchmark"],
        "config": first.reference["config"],
        "split": splits[0] if len(splits) == 1 else splits,
        "protocol": first.reference["protocol"],
        **{name: first.reference.get(name) for name in task.info.recorded},
        "data": signature.data,
        "source": sorted({origin["source"] for origin in origins.values()}),
        "signature": str(signature.with_edits(edited)),
        **(part or {}),
        "repeats": int(repeats),
    }
    source = registry.benchmark(task.benchmark).private_source
    return Plan(task, rows, first, digests, int(repeats), source if private else None, meta)


def _check_repeats(task: Task, repeats: object) -> None:
    most = task.info.max_repeats
    if not (isinstance(repeats, Integral) and 1 <= int(repeats) <= most):
        allowed = f"1 to {most} repeats" if most > 1 else "one answer a row"
        raise BenchError(
            f"{task.benchmark} takes {allowed}, not {quoted(repeats)}. Change --repeats (repeats=)."
        )


def _check_fits(row: Row, first: Row, task: Task) -> None:
    for key in _SHARED:
        if row.reference[key] != first.reference[key]:
            raise BenchError(
                f"The rows are of more than one {key} ({quoted(first.reference[key])} and "
                f"{quoted(row.reference[key])}). Run each on its own."
            )
    for key, kind in _SHAPES[task.info.request_format].items():
        if not (
            isinstance(row.request, dict)
            and key in row.request
            and isinstance(row.request[key], kind)
        ):
            raise BenchError(
                f"The request of {quoted(row.id, 120)} has no valid `{key}`. "
                "If you changed the `request` column, keep its shape."
            )
