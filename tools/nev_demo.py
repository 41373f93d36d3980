"""Write nev-bench's demo records from the made-up, model-labelled sites in `nev_demo.toml`."""

import json
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nevkit.core.registry import demo_folder
from nevkit.pages import wording
from nevkit.pages.elements import Element


def records(site: dict[str, Any]) -> Iterator[dict[str, Any]]:
    elements = [
        Element(str(index), *(part.strip() for part in line.split("|")))
        for index, line in enumerate(site["elements"], 1)
    ]
    actions: list[str] = []
    for step in site["steps"]:
        questions: dict[str, Any] = {}
        if "until" in step:
            questions |= wording.done_question(step["until"])
            questions["done"]["label"] = step.get("done", False)
        content = [*site["content"], *step.get("shows", ())]
        state = wording.state(elements, content, site["title"], site["url"], actions)
        if "do" in step:
            questions |= action_questions(step, elements, site["inputs"], actions)
        meta = {"source": site["source"], "website": site["url"].split("/")[2]}
        yield {"state": state, "questions": questions, "_meta": meta}


def action_questions(
    step: dict[str, Any], elements: list[Element], inputs: dict[str, str], actions: list[str]
) -> dict[str, Any]:
    """The labelled questions of a step that acts. Its action joins `actions`."""
    if "target" not in step:
        blocked = wording.operation_question(step["do"], elements)
        blocked["operation"]["label"] = wording.BLOCKED
        return blocked
    target = elements[step["target"] - 1]
    questions = wording.labelled_questions(step["do"], elements, [target])
    value = None
    if "input" in step:
        questions |= wording.value_question(step["do"], target, inputs)
        questions[wording.value_name(target)]["label"] = step["input"]
        value = target.value = inputs[step["input"]]
    actions.append(wording.action_line(target.operation, target.role, target.name, value))
    return questions


def main(folder: Path) -> None:
    sites = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    (folder / "heldout").mkdir(parents=True, exist_ok=True)
    for split, found in sites.items():
        lines = [json.dumps(r, ensure_ascii=False) + "\n" for site in found for r in records(site)]
        (folder / "heldout" / f"{split}.jsonl").write_bytes("".join(lines).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else demo_folder("nev")))
