"""`nev-bench score web4` on three repeats, against only unzipping and parsing the same files."""

import sys

from perf.timing import NEV_BENCH, best_times, peak_mib, reference_folder, report, run

FLOOR = """
import gzip, json, sys
kept = []
for path in sys.argv[1:]:
    with gzip.open(path, "rb") as lines:
        kept += [json.loads(line) for line in lines]
"""


def main() -> int:
    folder = reference_folder() / "web4"
    data, submission = folder / "data/v1", folder / "cases/flips-3.submission.jsonl.gz"
    floor = [sys.executable, "-c", FLOOR, *sorted(data.glob("*.gz")), submission]
    score = [*NEV_BENCH, "score", "web4", submission, "--data", data]
    bare, ours = best_times(lambda: run(floor), lambda: run(score), rounds=9)
    print(f"parsing only: {bare:.3f} s; nev-bench score: {ours:.3f} s")
    fast = report("time, as a multiple of parsing only", ours / bare, at_most=3)
    lean = report("peak memory in MiB", peak_mib(score), at_most=150)
    return 0 if fast and lean else 1


if __name__ == "__main__":
    sys.exit(main())
