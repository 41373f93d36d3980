"""WCI for tests: upstream's data and expected outputs, and made-up scenarios of any shape."""

import gzip
import json
from functools import cache

from nevkit.benchmarks.wci.benchmark import BENCHMARK
from nevkit.benchmarks.wci.tree import Tree
from nevkit.core import registry
from nevkit.core.errors import emitting
from nevkit.pages.html import parse_html
from nevkit.predictions.selection import Selection
from tests.support.scoring import judge_values

DEMO = registry.demo_folder("wci")
TASK = BENCHMARK.task("all")
REPORTS = {
    "gpt5": "eval-multistep-report-gpt5.json",
    "gpt5Nano": "eval-multistep-report-gpt5nano.json",
    "qwen25_7b": "eval-multistep-report-qwen-gptoss.json",
    "gptoss20B": "eval-multistep-report-qwen-gptoss.json",
    "heuristic": "eval-multistep-report.json",
}


def upstream(reference):
    return str(reference / "wci/upstream")


def report_path(reference, model):
    return reference / "wci/upstream/demo/public" / REPORTS[model]


@cache
def expected(reference, name):
    with gzip.open(reference / f"wci/expected/{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def load_rows(data_dir, split="test", protocol="paper", config="all"):
    """The rows by their ids."""
    chosen = {"data_dir": data_dir, "protocol": protocol, "config": config, "split": split}
    selection = Selection.of("wci", chosen)
    with emitting(selection.warnings):
        return {row.id: row for row in selection.rows()}


cached_rows = cache(load_rows)


def real_row(reference, case, protocol="paper"):
    """The row that a line of an expected file is about."""
    if case.get("task_kind") == "single-shot":
        split, task_id = "single_shot", f"{case['scenario']}.single-shot"
    else:
        task_id = case.get("task_id") or f"{case['scenario']}.multi-step.primary"
        split = "test" if task_id.endswith(".primary") else "extended"
    return cached_rows(upstream(reference), split, protocol)[f"{task_id}/{case['approach']}"]


def judge(row, reply, **options):
    return judge_values(TASK, [row.reference], [reply], options)[0]


def plan(final_action, types=("observe", "reason", "act", "verify")):
    return json.dumps({"actions": [{"type": kind} for kind in types], "final_action": final_action})


def tree_of(html):
    return Tree(parse_html(html))


def number_at(tree, path):
    element = tree.elements[0]
    for position in path:
        element = element[position]
    return tree.numbers[element]


def shop(name, *, target=0, before="", priorities=(2, 2, 2), **changes):
    """A scenario with three buttons. It has no flaw until it is given one."""
    goods = [f"{name}-{kind}" for kind in ("apples", "pears", "plums")]

    def page(annotated):
        buttons = ""
        for good, priority in zip(goods, priorities, strict=True):
            node = (
                f' data-wci-id="buy-{good}" data-wci-role="action" data-wci-action="click"'
                f' data-wci-desc="Buy {good}" data-wci-priority="{priority}"'
            )
            buttons += f'\n<button class="buy {good}"{node * annotated}>Buy {good}</button>'
        return f"<!DOCTYPE html>\n<title>{name}</title>\n<body>{before}<main>{buttons}</main>"

    goal = f"Order fruit number {target + 1} at {name}."
    flow = [{"type": kind, "step": "Go on"} for kind in ("observe", "reason", "act", "verify")]
    task = {"id": f"{name}.multi-step.primary", "goal": goal, "standardFlow": flow, "wciFlow": flow}
    return {
        "id": name,
        "raw": page(annotated=False),
        "annotated": page(annotated=True),
        "meta": {"task": {"goal": goal + " Once."}, "tasks": {"multiStep": [task]}},
        "wciNodeId": f"buy-{goods[target]}",
        "rawSelectors": [f".{goods[target]}"],
    } | changes


def write_scenarios(folder, *scenarios):
    """A source in upstream's layout."""
    files = {"manifest.json": json.dumps({"scenarios": [s["id"] for s in scenarios]})}
    truths = {}
    for scenario in map(dict, scenarios):
        id = scenario.pop("id")
        files[f"{id}/raw.html"] = scenario.pop("raw")
        files[f"{id}/annotated.html"] = scenario.pop("annotated")
        files[f"{id}/meta.json"] = json.dumps(scenario.pop("meta"))
        truths[id] = scenario
    files["ground-truth.generated.json"] = json.dumps(truths)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return str(folder)
