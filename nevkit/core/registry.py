"""The benchmarks by name."""

import importlib
import os
from importlib import resources

from nevkit.core.benchmark import Benchmark
from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Reference
from nevkit.core.task import Task

BENCHMARKS: dict[str, str] = {}
"""Each one's package, which has `benchmark.py` and `demo/`. `nevkit.benchmarks` fills this."""


def short_name(name: str) -> str:
    """As on the command line."""
    return BENCHMARKS[name].rpartition(".")[2]


def full_name(name: str) -> str:
    for full in BENCHMARKS:
        if name.lower().replace("_", "-") in (full, short_name(full)):
            return full
    offered = ", ".join(map(short_name, BENCHMARKS))
    raise BenchError(f"There is no benchmark {quoted(name)}. Choose from: {offered}.")


def benchmark(name: str) -> Benchmark:
    found: Benchmark = importlib.import_module(f"{BENCHMARKS[full_name(name)]}.benchmark").BENCHMARK
    return found


def task_of(reference: Reference) -> Task:
    return benchmark(reference["benchmark"]).task(reference["config"])


def demo_folder(name: str) -> str:
    return os.path.realpath(str(resources.files(BENCHMARKS[full_name(name)]) / "demo"))
