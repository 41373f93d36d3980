"""A Mind2Web step, from a row of either release."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from nevkit.benchmarks.nev.mind2web.actions import (
    OPERATIONS,
    Action,
    read_action,
    recent_actions,
    spelt_value,
)
from nevkit.pages.dialects import NODE_ID, Marks
from nevkit.pages.roles import CLICKABLE

ID = "action_uid"
REQUIRED = (
    *(ID, "annotation_id", "website", "confirmed_task", "action_reprs", "target_action_index"),
    *("operation", "cleaned_html", "pos_candidates", "neg_candidates"),
)
COLUMNS = (*REQUIRED, "domain")
"""`raw_html` is never read: it marks the answer."""

_STATED_ID = re.compile(rf'"{NODE_ID}": ?"(\d+)"')

Stored = Mapping[str, Any]
"""A row with those columns. Nested parts are JSON text in Parquet, and objects in JSON."""


@dataclass(frozen=True)
class Step:
    id: str
    annotation_id: str
    website: str
    domain: str | None
    goal: str
    operation: str
    original_operation: str
    value: str | None
    history: Sequence[str]
    values: Sequence[str]
    """What the whole task types or selects. Sorted, as their order would tell what comes next."""
    positives: Sequence[str]
    """Their `backend_node_id`s, the top-level ones first."""
    marks: Marks


def read_step(row: Stored) -> Step:
    """Raises `ValueError` for a row that is not as Mind2Web writes them."""
    try:
        stated, position = _object(row["operation"]), int(row["target_action_index"])
        entries = row["action_reprs"]
        actions = _actions(tuple(entries)) if isinstance(entries, list) else []
        if not 0 <= position < len(actions) or not row["confirmed_task"].strip():
            raise ValueError("no such step in the task")
        operation, value = OPERATIONS[stated["op"]], None
        if operation != "CLICK":
            value = spelt_value(str(stated.get("value") or ""), actions[position])
        others = (a.value for at, a in enumerate(actions) if a and at != position)
        positives = [_object(candidate) for candidate in row["pos_candidates"] or ()]
        positives.sort(key=lambda candidate: not candidate.get("is_top_level_target"))
        return Step(
            id=row[ID],
            annotation_id=str(row["annotation_id"] or row[ID]),
            website=str(row["website"] or ""),
            domain=row.get("domain"),
            goal=row["confirmed_task"],
            operation=operation,
            original_operation=stated.get("original_op") or stated["op"],
            value=value,
            history=recent_actions(actions, position),
            values=sorted(set(filter(None, (value, *others)))),
            positives=[str(candidate[NODE_ID]) for candidate in positives],
            marks=_marks(row["pos_candidates"] or (), row["neg_candidates"] or ()),
        )
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(type(error).__name__) from None


def candidates_of(row: Stored) -> set[str] | None:
    """The `backend_node_id`s of all candidates. None without negatives, as the positives alone
    would name the target. Raises `ValueError` as `read_step` does."""
    if not row["neg_candidates"]:
        return None
    try:
        return set(map(_node_id, (*(row["pos_candidates"] or ()), *row["neg_candidates"])))
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError(type(error).__name__) from None


def _node_id(candidate: Any) -> str:
    # A step has hundreds, and a search is cheaper than decoding each.
    if isinstance(candidate, str) and (found := _STATED_ID.search(candidate)):
        return found[1]
    return str(_object(candidate)[NODE_ID])


@lru_cache(maxsize=8)
def _actions(entries: tuple[str, ...]) -> list[Action | None]:
    return [read_action(entry) for entry in entries]


def _marks(positives: Sequence[Any], negatives: Sequence[Any]) -> Marks:
    roles, inputs = {}, set()
    for stored in (*positives, *negatives):
        # Most candidates say nothing new, and decoding them would be half of all the work.
        if isinstance(stored, str) and not (
            "is_clickable" in stored or '"input"' in stored or '"link' in stored
        ):
            continue
        candidate = _object(stored)
        id, attributes = str(candidate[NODE_ID]), _object(candidate.get("attributes") or {})
        if candidate.get("tag") == "input" and attributes.get("type") != "hidden":
            inputs.add(id)
        if attributes.get("role") == "link":
            roles[id] = "link"
        elif attributes.get("is_clickable") in ("true", True):
            roles[id] = CLICKABLE
    return Marks(roles, inputs if negatives else None)


def _object(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value
