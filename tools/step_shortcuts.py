"""How far generated steps can be answered blindly: `python -m tools.step_shortcuts DIR`.

Each logistic regression is fitted on `train` and scored on `test`, where it may only give a label
that is on offer. It stands beside the commonest such label of `train`.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import nev_bench

OPERATIONS = ("CLICK", "FILL", "SELECT")


def read(folder, split):
    return list(map(json.loads, Path(folder, f"{split}.jsonl").read_bytes().splitlines()))


def surface(record, name):
    """The length of the history, the operations on offer and the number of elements."""
    state, question = record["state"], record["questions"][name]
    length, count = len(state["recent_actions"]), len(state["elements"])
    roles = {element["role"] for element in state["elements"]}
    offered = [its for its in OPERATIONS if its in question["criteria"]]
    offered = offered or sorted(roles & {"textbox", "searchbox", "combobox"})
    flags = [f"history {length}", *offered, "+".join(offered)]
    return dict.fromkeys(flags, 1) | {"n": length / 6, "m": count / 120, "log": np.log1p(count) / 5}


def wording(record, name):
    instructions = record["questions"][name]["instructions"]
    text = instructions.get("step") or instructions["condition"]
    return dict.fromkeys(re.findall(r"\w+", text.lower()), 1)


def label_of(record, name):
    return str(record["questions"][name]["label"])


def is_blocked(record, name):
    return str(label_of(record, name) == "BLOCKED")


def regression(train, test, name, features, label=label_of):
    """The accuracy of the regression, and that of the commonest label on offer."""
    train, test = ([its for its in split if name in its["questions"]] for split in (train, test))
    labels = [its for its, _ in Counter(label(its, name) for its in train).most_common()]
    keys = Counter(key for record in train for key in features(record, name))
    columns = {key: at for at, key in enumerate((key for key in keys if keys[key] > 2), 1)}

    def arrays(records):
        x, closed = (
            np.zeros((len(records), len(columns) + 1)),
            np.zeros((len(records), len(labels))),
        )
        for row, record in enumerate(records):
            for key, value in features(record, name).items():
                x[row, columns.get(key, 0)] = value
            criteria = record["questions"][name]["criteria"]
            closed[row] = [-1e9 * (its in OPERATIONS and its not in criteria) for its in labels]
        x[:, 0] = 1
        return x, closed, np.array([labels.index(label(its, name)) for its in records])

    x, closed, y = arrays(train)
    weights = np.zeros((x.shape[1], len(labels)))
    for _ in range(1500):
        odds = np.exp(x @ weights + closed)
        errors = odds / odds.sum(1, keepdims=True) - np.eye(len(labels))[y]
        weights -= 0.7 * (x.T @ errors + weights) / len(y)
    x, closed, y = arrays(test)
    return np.mean((x @ weights + closed).argmax(1) == y), np.mean(closed.argmax(1) == y)


def lexical(folder):
    """Its shares of the test steps that are not blocked, and of their targets with a choice."""
    ds = nev_bench.load(split="test", records=folder)
    ds = ds.filter(lambda operation: operation in OPERATIONS, input_columns="operation")
    run = nev_bench.predict(ds, "lexical")
    open_ = run.filter(lambda n: n > 1, input_columns="n_options")
    return nev_bench.score(run), nev_bench.score(open_)["accuracy_target"]


def main(folder):
    train, test = read(folder, "train"), read(folder, "test")
    result, targets = lexical(folder)
    print(f"lexical: {result['steps_fully_right']:.1%} of {result['steps']:,} steps")
    print(f"lexical: {targets:.1%} of the targets that have several options")
    for kind, figures in result["by_kind"].items():
        rates = (
            f"steps {figures['steps_fully_right']:.0%}, targets {figures['accuracy_target']:.0%}"
        )
        print(f"  {kind} ({figures['steps']}): {rates}")
    for title, *how in [
        ("operation by surface", "operation", surface),
        ("done by surface", "done", surface),
        ("BLOCKED by wording", "operation", wording, is_blocked),
        ("done by wording", "done", wording),
    ]:
        fitted, commonest = regression(train, test, *how)
        print(f"{title}: {fitted:.1%}, and the commonest label {commonest:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
