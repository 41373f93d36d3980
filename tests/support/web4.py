"""web4's rows and reference cases, and answers whose worth is known."""

import gzip
import json
from functools import cache
from pathlib import Path

from nevkit.benchmarks.web4.benchmark import BENCHMARK
from nevkit.benchmarks.web4.rules import RULES
from nevkit.core import registry
from nevkit.core.options import DataOptions
from nevkit.systemone.grading import accepted_positions
from nevkit.systemone.protocol import build_answer, options_of
from tests.support.scoring import judge_values

TASK = BENCHMARK.task()
DEMO = registry.demo_folder("web4")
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
    source = TASK.open(DataOptions(data_dir=str(folder), demo=folder == DEMO))
    return [row for split in ("dev", "test") for row in source.rows(split)]


def read_submission(path, rows):
    def of_split(_, split):
        return [row.reference for row in rows if row.reference["split"] == split]

    (run,) = BENCHMARK.upstream_format.read(Path(path), of_split)
    return run


def judged(rows, predictions, meta=None):
    references = [row.reference for row in rows]
    return judge_values(TASK, references, predictions, {"meta": meta})


def judged_case(reference, name):
    rows = rows_of(reference / "web4/data/v1")
    run = read_submission(reference / f"web4/cases/{name}.submission.jsonl.gz", rows)
    return run, judged(rows, [run.predictions[row.id] for row in rows], run.options["meta"])


def json_lines(path):
    return [
        json.loads(line) for line in gzip.decompress(path.read_bytes()).split(b"\n") if line.strip()
    ]


def answers_to(row, *, right=True, sure=1.0):
    """The rules' answers, with a right or a wrong one wherever there is a label."""
    answers = RULES(row)
    for name, question in row.request["questions"].items():
        if "accept" in (judged := row.reference["questions"][name]):
            n, accepted = len(options_of(question)), accepted_positions(judged)
            chosen = next(position for position in range(n) if (position in accepted) == right)
            others = round((1 - sure) / (n - 1), 9)
            answers[name] = build_answer(
                question, [sure if p == chosen else others for p in range(n)]
            )
    return answers


def submission_lines(rows, engine=answers_to, repeats=1, **meta):
    first = {"meta": {"engine": "mine", "dataset": "demo", "repeats": repeats} | meta}
    return [first] + [
        {"item": row.id, "repeat": repeat, "answers": engine(row)}
        for row in rows
        for repeat in range(repeats)
    ]


def write_lines(path, lines):
    """A line that is text already is written as it is."""
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    data = "".join(f"{text}\n" for text in texts).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path
