"""A made-up benchmark with no flaw in it, and scores to rank and report."""

import json
import random
from dataclasses import replace

from nevkit.core import registry
from nevkit.core.row import Row
from nevkit.predictions.selection import Selection
from tests.support.scoring import score_pairs

OPERATIONS = ("CLICK", "FILL", "SELECT")


def fair_records(n, split="test", seed=0):
    """Steps whose words, order and labels are all drawn independently."""
    draw = random.Random(f"{split} {seed}")

    def word():
        return "".join(draw.choices("bdfgklmnprstvz", k=7))

    records = []
    for number in range(n):
        step = {"step": f"{word()} {word()}"}
        names = {str(index): word() for index in range(1, draw.randint(4, 9))}
        operation = draw.choice(OPERATIONS)
        elements = [{"index": index, "role": "link", "name": name} for index, name in names.items()]
        questions = {
            "done": {"type": "noul", "instructions": word(), "label": draw.random() < 0.5},
            "operation": {
                "type": "choice",
                "instructions": step,
                "criteria": {name: word() for name in OPERATIONS},
                "label": operation,
            },
            f"{operation.lower()}_target": {
                "type": "choice",
                "instructions": step,
                "criteria": {index: f'[{index}] link "{name}"' for index, name in names.items()},
                "label": draw.choice(list(names)),
            },
        }
        site = f"{split}{number % 5}.example"
        state = {"page": {"url": f"https://{site}/{word()}"}, "elements": elements}
        meta = {"id": f"{split}{number}", "website": site}
        records.append({"state": state, "questions": questions, "_meta": meta})
    return records


def target_of(record):
    return record["questions"][f"{record['questions']['operation']['label'].lower()}_target"]


def write_records(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(json.dumps(record) + "\n" for record in records).encode())
    return path


def demo(benchmark):
    return {"data_dir": registry.demo_folder(benchmark)}


def rows_of(benchmark, **keywords):
    given = keywords if keywords.keys() & {"records", "data_dir"} else demo(benchmark) | keywords
    return list(Selection.of(benchmark, given).rows())


def restated(rows, **origin):
    """The same rows as if they came from elsewhere, such as the official data."""
    return [replace(row, reference=row.reference | origin) for row in rows]


def scored(rows: list[Row], engine, run=None, **options):
    """`engine` is a baseline's name, or a function of a row."""
    task = registry.task_of(rows[0].reference)
    answer = (
        registry.benchmark(task.benchmark).baselines(task)[engine]
        if isinstance(engine, str)
        else engine
    )
    references = [row.reference for row in rows]
    return score_pairs(
        task, references, list(map(answer, rows)), options, run=run, rows=lambda: rows
    )


def labels_of(row):
    """A prediction that is right in every question."""
    return {name: q["accept"][0] for name, q in row.reference["questions"].items() if "accept" in q}
