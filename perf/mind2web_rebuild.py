"""A rebuild against its floor, its memory at ten times the steps, and its time on a larger page.

The pages are WCI's raw ones in Mind2Web's dialect, joined to 300 to 900 controls.
"""

import json
import os
import random
import sys
import tempfile
from contextlib import redirect_stderr
from io import StringIO
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from lxml import etree

from nevkit.benchmarks.nev.mind2web.rule import rebuild_step
from nevkit.benchmarks.nev.mind2web.steps import COLUMNS
from nevkit.benchmarks.nev.mind2web.tasks import TASKS
from nevkit.core.options import DataOptions
from perf.timing import best_times, peak_mib, reference_folder, report
from tools.fixtures.mind2web import SCHEMA, make_row, to_dialect, uid
from tools.fixtures.mind2web_cut import big_page, drawn_rows

_REBUILD = """
import os, sys
from nevkit.benchmarks.nev.mind2web.tasks import TASKS
from nevkit.core.options import DataOptions
os.environ["NEV_BENCH_CACHE"] = sys.argv[1] + "-cache"
source = TASKS[1].open(DataOptions(values={"mind2web": sys.argv[1]}, splits=("train",)))
assert sum(bool(row.stored()) for row in source.rows("train")) == int(sys.argv[2])
"""


def write(folder: Path, rows) -> Path:
    """One shard, in row groups of 100 as on the Hub."""
    folder.mkdir()
    with pq.ParquetWriter(folder / "train.parquet", SCHEMA) as writer:
        while group := list(islice(rows, 100)):
            writer.write_table(
                pa.Table.from_pylist([r | {"raw_html": None} for r in group], SCHEMA)
            )
    return folder


def floor(folder: Path) -> None:
    parser = etree.XMLParser(huge_tree=True)
    file = pq.ParquetFile(folder / "train.parquet")
    for batch in file.iter_batches(8, columns=list(COLUMNS), use_threads=False):
        for row in batch.to_pylist():
            etree.fromstring(row["cleaned_html"], parser)
            for candidate in row["pos_candidates"] + row["neg_candidates"]:
                json.loads(json.loads(candidate)["attributes"])


def rebuild(folder: Path) -> None:
    """From an empty cache to the rows as a dataset stores them."""
    with tempfile.TemporaryDirectory() as cache, redirect_stderr(StringIO()):
        os.environ["NEV_BENCH_CACHE"] = cache
        options = DataOptions(values={"mind2web": str(folder)}, splits=("train",))
        for row in TASKS[1].open(options).rows("train"):
            row.stored()


def one_step(trees: list, controls: int) -> dict:
    page, candidates, found = big_page(trees, random.Random(0), controls, controls)
    node = next(node for node, action in reversed(found) if action == "CLICK")
    return make_row(page, candidates, [node], id=uid(controls), reprs=["[a]  x -> CLICK"])


def main() -> int:
    files = sorted(reference_folder().glob("wci/upstream/demo/scenarios/*/raw.html"))
    trees = [to_dialect(file.read_text(encoding="utf-8")) for file in files]
    with tempfile.TemporaryDirectory() as scratch:
        timed = write(Path(scratch, "timed"), drawn_rows(trees, 100, per_page=1))
        base, ours = best_times(lambda: floor(timed), lambda: rebuild(timed))
        print(f"per step: floor {base * 10:.1f} ms, rebuild {ours * 10:.1f} ms")
        met = [report("rebuild / floor", ours / base, at_most=3)]

        peaks = []
        for steps in (400, 4000):
            rows = drawn_rows(trees, steps, per_page=4, least=150, most=150)
            folder = write(Path(scratch, str(steps)), rows)
            peaks.append(peak_mib([sys.executable, "-c", _REBUILD, folder, str(steps)]))
        print(f"peak memory: {peaks[0]:.0f} MiB at 400 steps, {peaks[1]:.0f} MiB at 4,000")
        met.append(report("memory at 4,000 steps / at 400", peaks[1] / peaks[0], at_most=1.5))

    small, large = one_step(trees, 1500), one_step(trees, 15000)
    sizes = [len(row["cleaned_html"]) for row in (small, large)]
    # The small page goes ten times, as a short job would slip between a machine's busy spells.
    times = best_times(
        lambda: [rebuild_step(small, "goal") for _ in range(10)],
        lambda: rebuild_step(large, "goal"),
    )
    print(f"pages of {sizes[0]:,} and {sizes[1]:,} characters")
    tenfold = times[1] / (times[0] / 10) * 10 * sizes[0] / sizes[1]
    met.append(report("time for a page ten times larger", tenfold, at_most=12))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
