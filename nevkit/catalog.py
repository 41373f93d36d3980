"""The benchmarks by name. This is the only shared module that lists them."""

import importlib
import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from nevkit.errors import BenchError, quoted
from nevkit.rows import Reference
from nevkit.task import Benchmark, Task, Where

ROOMS = {"nev-bench": "nev", "web4-bench": "web4", "wci-bench": "wci"}
RECORDS = "nev-bench"
"""The benchmark whose default config reads labelled records."""
DATASET_KEYWORDS = tuple(
    field.name for field in fields(Where) if field.name not in ("demo", "unlabelled")
)


def full_name(name: str) -> str:
    wanted = name.lower().replace("_", "-")
    for full, room in ROOMS.items():
        if wanted in (full, room):
            return full
    raise BenchError(
        f"There is no benchmark {quoted(name)}. Choose from: {', '.join(ROOMS.values())}."
    )


def benchmark(name: str) -> Benchmark:
    module = importlib.import_module(f"nevkit.{ROOMS[full_name(name)]}.benchmark")
    found: Benchmark = module.BENCHMARK
    return found


def task_of(reference: Reference) -> Task:
    return benchmark(reference["benchmark"]).task(reference["config"])


def demo_folder(name: str) -> str:
    return str(Path(__file__).resolve().parent / ROOMS[full_name(name)] / "demo")


def where(task: Task, keywords: Mapping[str, Any]) -> Where:
    """Check a user's dataset keywords against a task. None means not given."""
    given: dict[str, Any] = {
        name: os.path.expanduser(value) if isinstance(value, str | os.PathLike) else value
        for name, value in keywords.items()
        if value is not None
    }
    for name in given:
        # `datasets` hands a token to every builder.
        if name not in task.keywords and name != "token":
            raise BenchError(
                f"{task.benchmark} ({task.config}) does not take `{name}`. "
                f"It takes: {', '.join(task.keywords)}."
            )
    if task.protocols and given.setdefault("protocol", task.protocols[0]) not in task.protocols:
        raise BenchError(
            f"There is no protocol {quoted(given['protocol'])}. "
            f"Choose from: {', '.join(task.protocols)}."
        )
    if splits := given.get("mind2web_splits"):
        given["mind2web_splits"] = (splits,) if isinstance(splits, str) else tuple(splits)
    # One benchmark's DEMO stands for any other's.
    if "data_dir" in given and os.path.realpath(given["data_dir"]) in map(demo_folder, ROOMS):
        given |= {"data_dir": demo_folder(task.benchmark), "demo": True}
    return Where(**given)
