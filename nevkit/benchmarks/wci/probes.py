"""The probes of WCI's prompts."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from nevkit.benchmarks.javascript import parse_json, stringify
from nevkit.benchmarks.wci.listed import Parts, split_prompt
from nevkit.benchmarks.wci.protocol import WCI_APPROACHES
from nevkit.benchmarks.wci.scenario import without_closing_rule
from nevkit.benchmarks.wci.unmarked import Descriptions
from nevkit.core import probe
from nevkit.core.draws import Draws
from nevkit.core.options import DataOptions
from nevkit.core.probe import Changed, Choices, Expected, Probe
from nevkit.core.row import Row

_CANDIDATE = re.compile(r"(?:\A|\n)\[[0-9]+\] ")
_ACTION_CODE = re.compile("[A-Za-z]")
_NAMING_NODES = ("nodes", "accept", "decoys", "competitors")


def prompt_probes(options: DataOptions) -> list[Probe]:
    return [
        probe.shuffled(_shuffled),
        probe.no_instruction(_without_goal),
        Probe(
            "no_marks",
            partial(_without_marks, Descriptions(options)),
            opening="Without what gives the target away",
            expected=Expected.SAME_SCORE,
            fault="that much of the score rests on the prompt's marks, ids and descriptions",
            is_random=True,
        ),
    ]


def _parts(row: Row) -> Parts:
    return split_prompt(row.request["messages"][-1]["content"])


def _asking(row: Row, parts: Parts, **judged: object) -> Row:
    *others, last = row.request["messages"]
    messages = [*others, {**last, "content": parts.text()}]
    return Row({**row.request, "messages": messages}, {**row.reference, **judged})


def _without_goal(row: Row, _: Draws) -> Changed:
    parts = _parts(row)
    before = "\n".join(parts.before)
    goal = before.partition("\nFLOW: ")[0] if parts.flow else before.rpartition("\n\n")[0]
    before = "GOAL:" + before.removeprefix(without_closing_rule(goal))
    return Changed(_asking(row, parts._replace(before=[before])))


def _shuffled(row: Row, draws: Draws) -> Changed | None:
    """HTML and an outline are left alone: their order is the page's structure."""
    parts = _parts(row)
    if parts.approach in WCI_APPROACHES:
        view, key = _view(parts)
        view[key] = draws.shuffled(view[key])
        return Changed(_asking(row, _showing(parts, view)))
    if parts.approach != "interactive-candidates":
        return None
    lines = _CANDIDATE.split(parts.shown)[1:]
    order = draws.shuffled(range(len(lines)))
    shown = "\n".join(f"[{new}] {lines[old]}" for new, old in enumerate(order))
    return Changed(_asking(row, parts._replace(shown=shown), order=order))


def _without_marks(descriptions: Descriptions, row: Row, draws: Draws) -> Changed | None:
    """The same nodes in a new order, each with only a numbered id, its action and its text."""
    if (parts := _parts(row)).approach not in WCI_APPROACHES:
        return None
    described, (view, key) = descriptions.of(row.reference), _view(parts)
    ids: dict[str, str] = {}
    nodes: list[Any] = []
    for node in draws.shuffled(view[key]):
        old, *rest = node.split("|") if key == "N" else [node["id"]]
        if old in described and old not in ids:
            ids[old] = new = f"node-{len(ids) + 1}"
            if key == "N":
                nodes.append(
                    "|".join([new, *filter(_ACTION_CODE.fullmatch, rest[:1]), described[old]])
                )
            else:
                action = {"action": node["action"]} if "action" in node else {}
                nodes.append({"id": new, "role": node["role"], "desc": described[old], **action})
    view |= {key: nodes} | ({} if key == "N" else {"node_count": len(nodes)})
    judged = {name: [ids[id] for id in row.reference[name] if id in ids] for name in _NAMING_NODES}
    restore = partial(_restore, {new: old for old, new in ids.items()})
    return Changed(_asking(row, _showing(parts, view), **judged), restore)


def _restore(ids: Mapping[str, str], choices: Choices) -> Choices:
    return {name: ids.get(chosen, chosen) for name, chosen in choices.items()}


def _view(parts: Parts) -> tuple[dict[str, Any], str]:
    """A WCI view, and the key of its nodes."""
    view: Any = parse_json(parts.shown)
    return view, "nodes" if parts.flow is None else "N"


def _showing(parts: Parts, view: Mapping[str, Any]) -> Parts:
    return parts._replace(
        shown=stringify(view, indent=2) if parts.flow is None else stringify(view)
    )
