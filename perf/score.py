"""`nev_bench.score` with intervals, against only parsing the same references and predictions."""

import json
import sys
from collections import deque
from collections.abc import Iterator

import nev_bench
from perf.timing import best_times, report
from tools.fixtures.steps import answered, mixed_records

ROWS = 100_000


def main() -> int:
    records = mixed_records(ROWS)
    large = nev_bench.load(records=records, split="test", keep_in_memory=True)
    large = large.add_column("prediction", [json.dumps(found) for found in answered(records)])
    small = large.select(range(ROWS // 10))
    del records

    def parsed() -> Iterator[object]:
        return (json.loads(text) for name in ("reference", "prediction") for text in large[name][:])

    floor, bare, ours, tenth = best_times(
        lambda: list(parsed()),
        lambda: deque(parsed(), maxlen=0),
        lambda: nev_bench.score(large),
        # Ten times over, as a short job would slip between a machine's busy spells.
        lambda: [len(nev_bench.score(small)) for _ in range(10)],
    )
    tenth /= 10
    print(f"parsing only: {floor:.2f} s, or {bare:.2f} s if nothing is kept")
    print(f"scoring {ROWS:,} rows: {ours:.2f} s; a tenth of them: {tenth:.2f} s")
    fast = report("time, as a multiple of parsing only", ours / floor, at_most=4)
    linear = report("time, as a multiple of a tenth of the rows", ours / tenth, at_most=12)
    return 0 if fast and linear else 1


if __name__ == "__main__":
    sys.exit(main())
