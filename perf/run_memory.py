"""What each further row adds to the peak memory of `nev-bench run`, asking and scoring.

A row's verdict is the same whatever the size of its request. So a run that keeps only verdicts
grows alike for small and for large requests.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.timing import NEV_BENCH, peak_mib, report
from tools.fixtures.made_up_rows import write_records
from tools.fixtures.model_server import ModelServer

FEW, MANY = 500, 3000
LARGE_KIB = 40


def peak(rows: int, padding: int) -> float:
    with TemporaryDirectory() as folder, ModelServer() as server:
        records = write_records(Path(folder, "records.jsonl"), rows, padding)
        given = ["--records", records, "--engine", server.url, "--out", Path(folder, "out.jsonl")]
        return peak_mib([*NEV_BENCH, "run", "nev", *given])


def kib_a_row(padding: int) -> float:
    return (peak(MANY, padding) - peak(FEW, padding)) * 1024 / (MANY - FEW)


def main() -> bool:
    small, large = kib_a_row(0), kib_a_row(LARGE_KIB * 1024)
    print(f"KiB a row: {small:.1f} with small requests, {large:.1f} with {LARGE_KIB} KiB ones")
    return report(
        "share of a request that stays in memory", max(large - small, 0) / LARGE_KIB, at_most=0.05
    )


if __name__ == "__main__":
    sys.exit(not main())
