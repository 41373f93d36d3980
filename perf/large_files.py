"""The commands on a training set's worth of large records: their memory, and their time.

Each is a whole process. The floor is a process that parses both files and keeps nothing.
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.timing import NEV_BENCH, best_times, peak_mib, report, run
from tools.fixtures.large_records import write_large

RECORDS = 55_000
_PARSE = """import json, sys
for path in sys.argv[1:]:
    for line in open(path, encoding="utf-8"):
        json.loads(line)
"""
_LOAD = """import sys, datasets, nev_bench
datasets.load_dataset("nev-bench", records=sys.argv[1], split="test")
"""


def main(folder: Path, count: int) -> bool:
    records, a, b, cache = (folder / name for name in ("records.jsonl", "a.jsonl", "b.jsonl", "c"))
    write_large(records, [a, b], count)
    print(f"{count:,} records of {records.stat().st_size / count / 1000:.1f} kB")
    os.environ |= {"NEV_BENCH_CACHE": str(cache), "HF_DATASETS_CACHE": str(folder / "datasets")}

    def afresh(command: str, *arguments: str | Path) -> list[str | Path]:
        """As on its first meeting with the file."""
        shutil.rmtree(cache, ignore_errors=True)
        return [*NEV_BENCH, command, "nev", *arguments, "--records", records]

    load = [sys.executable, "-c", _LOAD, records]
    sample = ["--engine", "random", "--sample", "10", "--overwrite", "--out", folder / "run.jsonl"]
    run(load)
    floor, loaded, sampled, score, first = best_times(
        lambda: run([sys.executable, "-c", _PARSE, records, a]),
        lambda: run(load),
        lambda: run([*NEV_BENCH, "run", "nev", *sample, "--records", records]),
        lambda: run(afresh("score", a)),
        lambda: run(afresh("run", *sample)),
        rounds=3,
    )
    print(f"parsing {floor:.1f} s, score {score:.1f} s, run {sampled:.1f} s, load {loaded:.1f} s")
    print(f"run --sample 10 on a file that it has not met: {first / floor:.2f} times parsing")
    met = [
        report("score, as a multiple of parsing", score / floor, at_most=5),
        report("a cached run --sample 10, as a multiple of parsing", sampled / floor, at_most=1.5),
        report("a cached load_dataset, as a multiple of parsing", loaded / floor, at_most=1.5),
    ]
    commands: dict[str, list[str | Path]] = {
        "score": [a],
        "compare": [a, b],
        "calibrate": [a, "--out", folder / "tempered.jsonl"],
        "report": [a, b, "--out", folder / "report.html"],
        "audit": [],
        "export": ["--teacher", b, "--out", folder / "export.jsonl"],
    }
    for command, arguments in commands.items():
        peak = peak_mib(afresh(command, *arguments))
        met.append(report(f"peak MiB of {command}", peak, at_most=1024))
    return all(met)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        sys.exit(not main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else RECORDS))
