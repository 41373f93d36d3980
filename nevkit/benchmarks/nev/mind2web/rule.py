"""The rebuild rule: one Mind2Web step as a labelled nev-bench record, or why it cannot be one."""

from collections.abc import Sequence
from typing import Any

from lxml.etree import _Element as Node

from nevkit.benchmarks.nev.mind2web.facts import EXPLICIT, FIRST_RULE, RULE
from nevkit.benchmarks.nev.mind2web.steps import Step, Stored, candidates_of, read_step
from nevkit.pages import wording
from nevkit.pages.cut import cut_page
from nevkit.pages.dialects import NODE_ID, Mind2Web
from nevkit.pages.elements import Element
from nevkit.pages.given import numbered_inputs
from nevkit.pages.reader import read_state
from nevkit.pages.snapshot import PageError, parse_snapshot
from nevkit.pages.targets import find_target

_SENTENCES = {
    "CLICK": 'Click the {role} "{name}".',
    "FILL": 'Type "{value}" into the {role} "{name}".',
    "SELECT": 'Select "{value}" in the {role} "{name}".',
}


class SkippedError(Exception):
    """The message is the reason. It never holds a step's content."""


def rebuild_step(row: Stored, variant: str, rule: str = RULE) -> dict[str, Any]:
    step, page = _read(row, rule)
    positives = _nodes(page.root, step.positives)
    target = find_target(page, positives, step.operation)
    if target is None:
        if not positives:
            raise SkippedError("target not in the page")
        listed = find_target(page, positives) is not None
        raise SkippedError("operation mismatch" if listed else "target not interactive")

    elements, targets = cut_page(page, [target, *positives], step.id)
    chosen = targets[0]
    instruction = step.goal
    if variant == EXPLICIT:
        if not chosen.name:
            raise SkippedError("target has no name")
        sentence = _SENTENCES[step.operation]
        instruction = sentence.format(role=chosen.role, name=chosen.name, value=step.value)
    twins = [e for e in elements if e.name == chosen.name and e.role == chosen.role]
    return {
        "state": read_state(page, elements, untitled=step.website, recent_actions=step.history),
        "questions": wording.labelled_questions(instruction, elements, targets)
        | _value_questions(instruction, elements, chosen, step),
        "_meta": {
            "id": step.id,
            "source": "mind2web",
            "website": step.website,
            "domain": step.domain,
            "annotation_id": step.annotation_id,
            "rule": rule,
            "variant": variant,
            "ambiguous": any(twin not in targets for twin in twins),
            "n_controls": len(page.listed),
        },
    }


def _read(row: Stored, rule: str) -> tuple[Step, Mind2Web]:
    markup = row["cleaned_html"]
    if not isinstance(markup, str) or not markup or markup.isspace():
        raise SkippedError("no page")
    try:
        step = read_step(row)
        rendered = None if rule == FIRST_RULE else candidates_of(row)
    except ValueError:
        raise SkippedError("malformed labels") from None
    if step.original_operation in ("HOVER", "ENTER"):
        raise SkippedError("HOVER or ENTER")
    if not step.positives:
        raise SkippedError("no positive candidate")
    try:
        page = Mind2Web(parse_snapshot(markup), step.marks, any_role_token=rule == FIRST_RULE)
    except PageError as error:
        raise SkippedError(str(error)) from None
    if rendered is not None:
        page.list_only(rendered)
    return step, page


def _nodes(root: Node, ids: Sequence[str]) -> list[Node]:
    wanted, found = set(ids), {}
    for node in root.iter():
        if (id := node.get(NODE_ID)) in wanted:
            found[id] = node
            if len(found) == len(wanted):
                break
    return [found[id] for id in ids if id in found]


def _value_questions(
    instruction: str, elements: Sequence[Element], target: Element, step: Step
) -> dict[str, wording.Question]:
    """One for each field of the operation, since a lone `value_7` would name the target."""
    if not step.value or len(values := step.values) < 2:
        return {}
    inputs = numbered_inputs(values)
    questions: dict[str, wording.Question] = {}
    for element in elements:
        if element.operation == target.operation:
            questions |= wording.value_question(instruction, element, inputs)
    questions[wording.value_name(target)]["label"] = list(inputs)[values.index(step.value)]
    return questions
