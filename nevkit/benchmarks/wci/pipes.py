"""The multi-step WCI views: a choice of the nodes, one pipe row each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nevkit.benchmarks.javascript import code_units, cut, length, squeeze, stringify, to_text
from nevkit.benchmarks.wci.listings import Shown
from nevkit.benchmarks.wci.nodes import Node
from nevkit.benchmarks.wci.scenario import MultiStepTask

_WORD = re.compile("[a-z][a-z0-9]{2,}")
_STOP_WORDS = re.compile("the|and|for|with|from|are|this|that|your|you|target")
_READING_GOAL = re.compile(
    r"\b(?:find|read|compare|table|probability|state|highest|filter|locate|scan|inspect)\b",
    re.ASCII | re.IGNORECASE,
)
_BASE_RELEVANCE = {1: 100, 2: 60, 3: 20}
_MIN_RELEVANCE = 36
_ALWAYS_SHOWN = 2
# Any other action goes by its first letter.
_ACTION_CODES = {"check": "k", "submit": "S", "focus": "F", "clear": "C"}
_ROLE_CODES = {"landmark": "L", "display": "D"}
_STATE_KEYS = {
    "selected": "sel",
    "value": "v",
    "album": "alb",
    "targetAlbumId": "albId",
    "highestOpenProbabilityDeal": "top",
    "topOpenProbabilityDeal": "top",
    "stagedFileCount": "stg",
    "uploadEnabled": "up",
    "series": "ser",
    "time": "tm",
    "app": "app",
    "requiresAlbum": "reqAlb",
}


@dataclass(frozen=True)
class Focus:
    """What a task is about."""

    words: frozenset[str]
    is_reading: bool

    @classmethod
    def of(cls, task: MultiStepTask) -> "Focus":
        text = " ".join([task.goal, *task.prerequisites, *(step.text for step in task.wci_flow)])
        words = (word for word in _WORD.findall(text.lower()) if not _STOP_WORDS.fullmatch(word))
        return cls(frozenset(words), bool(_READING_GOAL.search(task.goal)))

    def hits(self, text: str) -> list[str]:
        text = text.lower()
        return [word for word in self.words if word in text]


def pipe_view(
    nodes: Sequence[Node], focus: Focus, approach: str, budget: int, scenario: str, target: str
) -> Shown:
    is_full = approach == "wci-full"
    eligible = (node for node in nodes if not node.hidden and _is_eligible(node, focus, is_full))
    rows = _chosen(eligible, focus, budget)
    order = sorted(rows, key=lambda id: _hash(f"{scenario}:{id}"))
    view = {"v": 2, "g": "f" if is_full else "g", "N": [rows[id] for id in order]}
    return Shown(stringify(view), target in rows)


def _is_eligible(node: Node, focus: Focus, is_full: bool) -> bool:
    if not is_full:
        enabled = node.primary or not node.disabled
        return node.actionable and enabled and (node.priority < 5 or node.competitor)
    if node.actionable:
        return node.priority < 5 and not node.disabled
    return focus.is_reading and node.role in _ROLE_CODES and node.priority <= 3


def _chosen(eligible: Iterable[Node], focus: Focus, budget: int) -> dict[str, str]:
    ranked = [(_relevance(node, focus), node) for node in eligible]
    ranked.sort(key=lambda pair: (pair[1].priority > _ALWAYS_SHOWN, -pair[0], pair[1].priority))
    rows: dict[str, str] = {}
    total = 20
    for relevance, node in ranked:
        always = node.priority <= _ALWAYS_SHOWN
        if node.id not in rows and (always or relevance >= _MIN_RELEVANCE):
            row = _row(node, focus)
            if always or total + length(row) + 3 <= budget:
                rows[node.id] = row
                total += length(row) + 3
    return rows


def _relevance(node: Node, focus: Focus) -> int:
    base = -120 if node.competitor else _BASE_RELEVANCE.get(node.priority, 0)
    hits = focus.hits(f"{node.id} {node.desc or ''} {node.action}")
    return base + 12 * len(hits) - 30 * node.disabled


def _hash(text: str) -> int:
    value = 0
    for unit in code_units(text):
        value = (value * 31 + unit) % 2**32
    return value


def _row(node: Node, focus: Focus) -> str:
    description = squeeze(node.desc or "")
    segments = [
        node.id,
        _ACTION_CODES.get(node.action, node.action[:1]) if node.actionable else "",
        "" if _echoes_goal(description, node.id, focus) else cut(description, 120),
        str(node.priority) if node.priority <= _ALWAYS_SHOWN else "",
        "x" if node.competitor else "",
        _state(node, focus),
        _ROLE_CODES.get(node.role or "", ""),
    ]
    return "|".join(filter(None, segments))


def _echoes_goal(description: str, id: str, focus: Focus) -> bool:
    parts = [part for part in re.split("[-_]", id.lower()) if length(part) >= 4]
    return (
        length(description) > 90
        and sum(len(word) >= 5 for word in focus.hits(description)) >= 6
        and sum(part in description.lower() for part in parts) >= min(2, len(parts))
    )


def _state(node: Node, focus: Focus) -> str:
    items = ["!"] if node.disabled else []
    for key, short in _STATE_KEYS.items():
        value = node.state.get(key)
        if value is None:
            continue
        is_nested = isinstance(value, dict | list)
        text = stringify(value) if is_nested else to_text(value)
        wanted = node.role == "display" or focus.hits(f"{key} {text}")
        if wanted and (not is_nested or length(text) <= 24):
            items.append(f"{short}{'=' if is_nested else ':'}{text}")
    if not items and node.role in _ROLE_CODES:
        keys = {"disabled": "!", **_STATE_KEYS}
        items = [f"{s}:{to_text(node.state[k])}" for k, s in keys.items() if k in node.state][:4]
    return ",".join(items if length(",".join(items)) <= 96 else items[:4])
