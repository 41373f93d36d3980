"""web4's reference cases, and a small site that tests bend to their needs."""

import gzip
import json
from functools import cache
from pathlib import Path

from nevkit import catalog
from nevkit.task import Where
from nevkit.web4.benchmark import BENCHMARK

TASK = BENCHMARK.task()
DEMO = catalog.demo_folder("web4")
CASES = [
    "boundaries",
    "calibration-edges",
    "crowded",
    "flip-edges",
    "flips-3",
    "invalid-missing",
    "last-bit",
    "named-rules",
    "near-oracle",
    "noisy-informative",
    "noisy-uninformative",
    "rules",
    "threshold-rounding",
    "uniform",
    "unnormalised",
    "untidy-lines",
    "wrong-confident",
]


@cache
def rows_of(folder):
    """Both splits' rows. They are shared between tests, so leave them as they are."""
    source = TASK.open(Where(data_dir=str(folder), demo=folder == DEMO))
    return [row for split in ("dev", "test") for row in source.rows(split)]


def read_submission(path, rows):
    def of_split(_, split):
        return [row for row in rows if row.reference["split"] == split]

    (run,) = BENCHMARK.read_upstream(Path(path), of_split)
    return run


def judged(rows, predictions, meta=None):
    references = [row.reference for row in rows]
    return TASK.judge(references, predictions, TASK.settle(references, {"meta": meta}))


def judged_case(reference, name):
    rows = rows_of(reference / "web4/data/v1")
    run = read_submission(reference / f"web4/cases/{name}.submission.jsonl.gz", rows)
    return run, judged(rows, [run.predictions[row.id] for row in rows], run.options["meta"])


def json_lines(path):
    return [
        json.loads(line) for line in gzip.decompress(path.read_bytes()).split(b"\n") if line.strip()
    ]
