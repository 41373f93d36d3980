"""Made-up labelled records and chat prompts for the engines' and the runner's tests."""

import json

from nevkit.rows import Origin


def record(number, padding=0):
    """Its keys are out of order on purpose, and "10" follows "2"."""
    options = ["2", "10", "1", "7"]
    step = {"step": f"Open result {number}", "question": "Which?"}
    return {
        "state": {"page": {"url": "https://shop.test/", "title": f"Café {number}" + "x" * padding}},
        "questions": {
            "operation": {
                "type": "choice",
                "instructions": step,
                "criteria": {"FILL": "Type.", "CLICK": "Click.", "BLOCKED": None},
                "label": "CLICK",
            },
            "click_target": {
                "type": "choice",
                "instructions": step,
                "criteria": {option: f"link {option}" for option in options},
                "label": options[number % 4],
                "src": "made up",
            },
            "done": {"type": "noul", "instructions": "Done?", "label": number % 3 == 0},
        },
        "_meta": {"id": f"r{number}", "source": "made-up"},
    }


def write_records(path, count, padding=0):
    with path.open("w") as stream:
        for number in range(count):
            stream.write(json.dumps(record(number, padding)) + "\n")
    return path


def request_of(number, padding=0):
    labelled = record(number, padding)
    questions = {
        name: {key: value for key, value in question.items() if key not in ("label", "src")}
        for name, question in labelled["questions"].items()
    }
    return {"state": labelled["state"], "questions": questions}


def step_rows(count, padding=0, private=False):
    """Rows to ask. They have no labels, so they cannot be scored."""
    origin = Origin("nev-bench", "heldout", "test", "0" * 64, "custom", count, private=private)
    return (origin.row(f"r{n}", {}, request_of(n, padding)) for n in range(count))


def chat_rows(*texts):
    origin = Origin("wci-bench", "wci-grounding", "test", "0" * 64, "custom", len(texts), "paper")
    system = {"role": "system", "content": "Answer in a word."}
    return [
        origin.row(f"c{n}", {}, {"messages": [system, {"role": "user", "content": text}]}, flow=[])
        for n, text in enumerate(texts)
    ]


def read_lines(path):
    """A predictions file's meta, and its other whole lines."""
    meta, *lines = map(json.loads, path.read_text().split("\n")[:-1])
    return meta["meta"], lines
