"""Memory over 640 episodes of `miniwob`: the command's and its browser's.

It reads /proc, so it needs Linux.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from nevkit.benchmarks.nev.miniwob.facts import families
from perf.timing import NEV_BENCH, report
from tools.fixtures.processes import descendants

TASKS = list(families())


def proportional_mib(pid):
    """Shared pages are divided among the processes that share them."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                return int(line.split()[1]) / 2**10
    return 0.0


def main() -> int:
    samples = []
    with TemporaryDirectory() as folder:
        out = Path(folder, "run.jsonl")
        # Seed by seed, so that an early and a late stretch hold the same tasks.
        ids = Path(folder, "ids.txt")
        ids.write_text("".join(f"{task}/{seed}\n" for seed in range(10) for task in TASKS))
        flags = ["run", "nev", "--seeds", "0-9", "--engine", "scripted"]
        flags += ["--ids", ids, "--out", out]
        start = time.perf_counter()
        with subprocess.Popen([*NEV_BENCH, *flags], stdout=subprocess.DEVNULL) as command:
            while command.poll() is None:
                time.sleep(1)
                n_played = out.read_bytes().count(b"\n") - 1 if out.exists() else 0
                others = sum(map(proportional_mib, descendants(command.pid)))
                samples.append((n_played, proportional_mib(command.pid), others))
        print(f"{samples[-1][0]} episodes in {time.perf_counter() - start:.0f} s")
    # Tabs are replaced every hundred episodes or so, and a stretch must be longer than that.
    met = [command.returncode == 0]
    for column, name in ((1, "the command"), (2, "Playwright and Chromium")):
        early, late = (
            median(sample[column] for sample in samples if sample[0] // len(TASKS) in seeds)
            for seeds in ((2, 3), (8, 9))
        )
        print(f"{name}: {early:.0f} MiB on seeds 2 and 3, {late:.0f} MiB on 8 and 9")
        met.append(report("growth", late / early, at_most=1.1))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
