"""What the speed scripts share: interleaved timing, whole processes, and the verdict."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

NEV_BENCH = [sys.executable, "-m", "nevkit"]

# A child starts with its parent's peak memory, so a small parent of its own measures it.
_PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def reference_folder() -> Path:
    folder = os.environ.get("NEV_BENCH_REFERENCE")
    if not folder:
        sys.exit("Set NEV_BENCH_REFERENCE to the folder of upstream's data.")
    return Path(folder)


def best_times(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each job's shortest time. They take turns, so a busy spell slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def run(command: Sequence[str | Path]) -> None:
    subprocess.run(command, check=True, capture_output=True)


def peak_mib(command: Sequence[str | Path]) -> float:
    done = subprocess.run([sys.executable, "-c", _PEAK, *command], check=True, capture_output=True)
    return int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)


def report(what: str, value: float, *, at_most: float = float("inf"), at_least: float = 0) -> bool:
    met = at_least <= value <= at_most
    target = f"at least {at_least:g}" if at_least else f"at most {at_most:g}"
    print(f"{what}: {value:.2f} ({target}) {'ok' if met else 'MISSED'}")
    return met
