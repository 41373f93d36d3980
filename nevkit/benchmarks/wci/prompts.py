"""The two messages that a model is sent for a task and an approach."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from nevkit.benchmarks.javascript import length
from nevkit.benchmarks.wci import listings
from nevkit.benchmarks.wci.listings import Shown
from nevkit.benchmarks.wci.nodes import Node, json_view, page_title, patched, read_nodes
from nevkit.benchmarks.wci.page import JudgedPage, judged_page
from nevkit.benchmarks.wci.pipes import Focus, pipe_view
from nevkit.benchmarks.wci.protocol import SINGLE_SHOT, WCI_APPROACHES, fixed
from nevkit.benchmarks.wci.scenario import MultiStepTask, Scenario, Step
from nevkit.pages.html import Element, parse_html


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    has_target: bool

    @property
    def token_estimate(self) -> int:
        """Upstream's: a quarter of the user message's length."""
        return math.ceil(length(self.user) / 4)


class Prompter:
    """A scenario's prompts. It parses each of its two pages once, and only if needed."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    @cached_property
    def annotated(self) -> Element:
        return parse_html(self.scenario.annotated, f"{self.scenario.location}/annotated.html")

    @cached_property
    def nodes(self) -> list[Node]:
        return read_nodes(self.annotated)

    @cached_property
    def page(self) -> JudgedPage:
        return judged_page(self.scenario, self.annotated)

    def multi_step(self, task: MultiStepTask, approach: str, protocol: str) -> Prompt:
        wording, closing = fixed()["approaches"][approach], fixed()["closing_rule"]
        limit = fixed()["limits"][protocol][approach]
        task = replace(task, goal=task.goal.replace(closing["current"], closing[protocol]))
        system = wording["system"]
        if approach in WCI_APPROACHES:
            id, target = self.scenario.id, self.scenario.truth.node_id
            shown = pipe_view(patched(self.nodes, id), Focus.of(task), approach, limit, id, target)
        else:
            shown = self._listing(approach, limit)
            if protocol == "paper":
                system = f"{wording['single_shot_system']} {fixed()['paper_system_ending']}"
        hint = f"<{wording['hint']}>" if protocol == "paper" else wording["hint"]
        types = dict.fromkeys(step.type.lower() for step in reference_flow(task, approach))
        lines = [
            f"GOAL: {task.goal}",
            f"FLOW: {' → '.join(types)}",
            *(f"PREREQ: {prerequisite}" for prerequisite in task.prerequisites[:3]),
            *(f"RULE: {rule}" for rule in (*_rules(task, approach), closing[protocol])),
            wording["heading"],
            shown.text,
            fixed()["reply_line"].replace("<hint>", hint),
        ]
        return Prompt(system, "\n".join(lines), shown.has_target)

    def single_shot(self, approach: str) -> Prompt:
        scenario, wording = self.scenario, fixed()["approaches"][approach]
        if approach in WCI_APPROACHES:
            nodes = self.nodes if approach == "wci-full" else patched(self.nodes, scenario.id)
            shown = json_view(nodes, page_title(self.annotated), approach, scenario.truth.node_id)
        else:
            shown = self._listing(approach, fixed()["limits"][SINGLE_SHOT][approach])
        user = f"GOAL: {scenario.goal}\n\n{wording['single_shot_heading']}\n{shown.text}"
        return Prompt(wording["single_shot_system"], user, shown.has_target)

    def _listing(self, approach: str, limit: int) -> Shown:
        tree, target = self.page.parsed, self.page.parsed_target
        if approach == "raw-html":
            return listings.raw_html(self.scenario.raw, tree, target, limit)
        if approach == "dom-outline":
            return listings.dom_outline(tree, target, limit)
        return listings.candidate_list(tree, target, limit)


def reference_flow(task: MultiStepTask, approach: str) -> tuple[Step, ...]:
    return task.wci_flow if approach in WCI_APPROACHES else task.standard_flow


def _rules(task: MultiStepTask, approach: str) -> list[str]:
    """The completion criteria, without the answer that they name."""
    is_wci = approach in WCI_APPROACHES
    stand_ins = fixed()["rules"]["wci" if is_wci else "baseline"]
    telling = ("selector", "#", "[") if is_wci else ("selector:", "#", "[data-")

    def rules() -> Iterator[str | None]:
        for criterion in task.criteria:
            text = criterion.lower()
            kinds = ("ground-truth selector", "primary wci action id", "no decoy")
            if kind := next((kind for kind in kinds if kind in text), None):
                yield stand_ins.get(kind)
            elif not any(sign in text for sign in telling):
                yield criterion

    return list(filter(None, rules())) or [stand_ins["otherwise"]]
