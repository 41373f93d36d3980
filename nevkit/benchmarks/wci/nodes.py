"""The nodes that `annotated.html` declares, and their single-shot view."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nevkit.benchmarks.javascript import SPACE, parse_json, stringify
from nevkit.benchmarks.wci.listings import Shown
from nevkit.benchmarks.wci.protocol import fixed
from nevkit.pages.html import Element

_INTEGER = re.compile(SPACE + "*([+-]?[0-9]{1,15})")
_ABSENT = object()


@dataclass(frozen=True)
class Node:
    id: str
    role: str | None
    desc: str | None
    action: str
    required: bool
    precondition: str
    options: object
    scope: str
    state: Mapping[str, Any]
    priority: int
    primary: bool
    competitor: bool
    hidden: bool

    @property
    def actionable(self) -> bool:
        if self.role == "nav":
            return self.action == "navigate"
        return bool(self.action) and self.role in ("action", "form")

    @property
    def disabled(self) -> bool:
        return self.state.get("disabled") is True


def read_nodes(root: Element) -> list[Node]:
    return [_node(element) for element in root.iter() if element.get("data-wci-id") is not None]


def patched(nodes: Sequence[Node], scenario: str) -> list[Node]:
    """With the forms filled in that upstream takes as filled in."""
    patches = fixed()["state_patches"].get(scenario, {})
    return [
        replace(node, state={**node.state, **patches[node.id]}) if node.id in patches else node
        for node in nodes
    ]


def page_title(root: Element) -> str:
    titles = (
        title for title in root.iter("title") if not any(True for _ in title.iterancestors("svg"))
    )
    text = next((title.text or "" for title in titles), "")
    return re.sub(r"[ \t\n\f\r]+", " ", text).strip(" ") or "(untitled)"


def json_view(nodes: Sequence[Node], title: str, approach: str, target: str) -> Shown:
    is_full = approach == "wci-full"
    listed = [node for node in nodes if is_full or (node.actionable and not node.disabled)]
    listed.sort(key=lambda node: node.priority)
    states = {node.id: node.state for node in nodes}
    view = {
        "wci_version": "1.0",
        "page_title": title,
        "view": approach.removeprefix("wci-"),
        "node_count": len(listed),
        "grounding_hint": fixed()["approaches"][approach]["view_hint"],
        "nodes": [
            _json_node(node, states.get(node.scope) if node.scope else None) for node in listed
        ],
    }
    return Shown(stringify(view, indent=2), any(node.id == target for node in listed))


def _node(element: Element) -> Node:
    def text(name: str) -> str:
        return element.get(f"data-wci-{name}") or ""

    state, priority = _parsed(text("state")), _INTEGER.match(text("priority"))
    return Node(
        id=text("id"),
        role=element.get("data-wci-role"),
        desc=element.get("data-wci-desc"),
        action=text("action"),
        required=text("required") == "true",
        precondition=text("precondition"),
        options=_parsed(text("options")),
        scope=text("scope"),
        state=state if isinstance(state, dict) else {},
        priority=int(priority[1]) if priority else 3,
        primary=text("primary") == "true",
        competitor=text("competitor") == "true",
        hidden=text("hidden") == "true",
    )


def _parsed(text: str) -> object:
    try:
        return parse_json(text) if text else _ABSENT
    except ValueError:
        return _ABSENT


def _json_node(node: Node, scope_state: Mapping[str, Any] | None) -> dict[str, object]:
    fields = {
        "id": node.id,
        "role": node.role,
        "desc": node.desc,
        "action": node.action or _ABSENT,
        "required": node.required or _ABSENT,
        "precondition": node.precondition or _ABSENT,
        "options": node.options,
        "scope": node.scope or _ABSENT,
        "state": node.state,
        "priority": node.priority,
        "primary": node.primary or _ABSENT,
        "competitor": node.competitor or _ABSENT,
        "scope_context": scope_state or _ABSENT,
    }
    return {name: value for name, value in fields.items() if value is not _ABSENT}
