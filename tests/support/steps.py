"""Made-up labelled records, and answers to them."""

import json
import random

OPERATIONS = ("CLICK", "FILL", "SELECT", "BLOCKED")


def choice(options, label=None, **more):
    question = {"type": "choice", "criteria": {str(o): f"option {o}" for o in options}, **more}
    return question if label is None else question | {"label": label}


def record(id=None, operation="CLICK", target="2", done=None, options=3, **meta):
    questions = {}
    if done is not None:
        questions["done"] = {"type": "noul", "instructions": {"condition": "Saved"}, "label": done}
    if operation:
        questions["operation"] = choice(OPERATIONS, operation, instructions={"step": f"Do {id}"})
    if operation and target:
        questions[f"{operation.lower()}_target"] = choice(range(1, options + 1), target)
    meta = meta if id is None else {"id": id, **meta}
    return {"state": {"page": {"title": f"Page {id}"}}, "questions": questions, "_meta": meta}


def wire(**probabilities):
    return {"type": "choice", "probabilities": probabilities}


def noisy(question, draw: random.Random, skill=2.0):
    """A wire answer that leans towards the label."""
    if question["type"] == "noul":
        p = draw.betavariate(1 + skill, 1)
        return {"type": "noul", "noul": round(p if question["label"] else 1 - p, 4)}
    lean = {question["label"]: skill * len(question["criteria"]) ** 0.5}
    weights = {o: draw.expovariate(1) * (1 + lean.get(o, 0)) for o in question["criteria"]}
    total = sum(weights.values())
    return {
        "type": "choice",
        "choice": max(weights, key=weights.get),
        "probabilities": {option: round(weight / total, 4) for option, weight in weights.items()},
    }


def answered(records, seed=0, skill=2.0):
    draw = random.Random(seed)
    return [{name: noisy(q, draw, skill) for name, q in r["questions"].items()} for r in records]


def mixed_records(n, seed=0):
    draw = random.Random(seed)
    records = []
    for number in range(n):
        options, operation = draw.randint(2, 12), draw.choice(OPERATIONS)
        target = None if operation == "BLOCKED" else str(draw.randint(1, options))
        done = draw.choice([None, True, False])
        meta = {"source": draw.choice("ab"), "website": f"site{number % 3}.example"}
        records.append(record(f"r{number}", operation, target, done, options, **meta))
    return records


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def write_lines(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lines(values).encode())
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
