"""Scenarios as rows: a prompt, and a reference with all that its verdict needs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nevkit.benchmarks.wci.page import pack
from nevkit.benchmarks.wci.prompts import Prompter, reference_flow
from nevkit.benchmarks.wci.protocol import NAME, SINGLE_SHOT, WCI_APPROACHES, row_id
from nevkit.benchmarks.wci.scenario import MultiStepTask, Scenario, without_closing_rule
from nevkit.benchmarks.wci.source import Suite
from nevkit.core.row import Origin, Row, Scalar

COLUMNS: Mapping[str, type] = {
    "scenario": str,
    "approach": str,
    "task_id": str,
    "goal": str,
    "expected": str,
    "target_visible": bool,
    "token_estimate": int,
    "tier": str,
    "difficulty": str,
    "pinned": bool,
}
SCENARIO_COLUMNS: Mapping[str, type] = {
    "scenario": str,
    "title": str,
    "goal": str,
    "expected_node": str,
    "expected_selector": str,
    "tier": str,
    "difficulty": str,
    "pinned": bool,
    "description": str,
}


def prompt_rows(
    suite: Suite, config: str, approaches: Sequence[str], split: str, protocol: str
) -> Iterator[Row]:
    n_rows = len(approaches) * sum(len(tasks_of(scenario, split)) for scenario in suite.scenarios)
    origin = Origin(NAME, config, split, suite.digest, suite.data, n_rows, protocol)
    for scenario in suite.scenarios:
        prompter = Prompter(scenario)
        keys: dict[bool, Mapping[str, Any]] = {}
        for task in tasks_of(scenario, split):
            for approach in approaches:
                if (is_wci := approach in WCI_APPROACHES) not in keys:
                    keys[is_wci] = _node_key(prompter) if is_wci else _page_key(prompter)
                yield _row(origin, prompter, task, approach, keys[is_wci])


def scenario_rows(suite: Suite, config: str, split: str) -> Iterator[Row]:
    origin = Origin(NAME, config, split, suite.digest, suite.data, len(suite.scenarios))
    for scenario in suite.scenarios:
        columns = {
            "scenario": scenario.id,
            "title": scenario.title,
            "goal": scenario.plain_goal,
            "expected_node": scenario.truth.node_id,
            "expected_selector": scenario.truth.selectors[0],
            **_about(scenario),
            "description": scenario.description,
        }
        pages = {"raw_html": scenario.raw, "annotated_html": scenario.annotated}
        yield origin.row(scenario.id, columns, pages)


def tasks_of(scenario: Scenario, split: str) -> Sequence[MultiStepTask | None]:
    """None stands for the single-shot task."""
    if split == SINGLE_SHOT:
        return [None]
    return scenario.tasks[:1] if split == "test" else scenario.tasks[1:]


def _row(
    origin: Origin,
    prompter: Prompter,
    task: MultiStepTask | None,
    approach: str,
    key: Mapping[str, Any],
) -> Row:
    scenario = prompter.scenario
    if task is None:
        task_id, goal, flow = f"{scenario.id}.single-shot", scenario.goal, None
        prompt = prompter.single_shot(approach)
    else:
        task_id, goal = task.id, task.goal
        flow = [[step.type, step.text] for step in reference_flow(task, approach)]
        prompt = prompter.multi_step(task, approach, str(origin.protocol))
    truth = scenario.truth
    columns = {
        "scenario": scenario.id,
        "approach": approach,
        "task_id": task_id,
        "goal": without_closing_rule(goal),
        "expected": truth.node_id if approach in WCI_APPROACHES else truth.selectors[0],
        "target_visible": prompt.has_target,
        "token_estimate": prompt.token_estimate,
        **_about(scenario),
    }
    messages = [
        {"role": "system", "content": prompt.system},
        {"role": "user", "content": prompt.user},
    ]
    id = row_id(task_id, approach)
    return origin.row(id, columns, {"messages": messages}, cluster=scenario.id, flow=flow, **key)


def _about(scenario: Scenario) -> dict[str, Scalar]:
    return {"tier": scenario.tier, "difficulty": scenario.difficulty, "pinned": scenario.pinned}


def _node_key(prompter: Prompter) -> Mapping[str, Any]:
    truth = prompter.scenario.truth
    return {
        "nodes": list(dict.fromkeys(node.id for node in prompter.nodes if node.id)),
        "accept": [truth.node_id, *truth.acceptable],
        "decoys": list(truth.decoys),
        "competitors": [node.id for node in prompter.nodes if node.competitor],
    }


def _page_key(prompter: Prompter) -> Mapping[str, Any]:
    page = prompter.page
    return {
        "selectors": list(page.selectors),
        "target": page.parsed_target,
        "page": pack(prompter.scenario.raw, page.recording),
    }
