"""Which of a step's questions is its target. Projects name that question in many ways."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_LIKE_A_TARGET = re.compile("target|element|candidate|node", re.IGNORECASE)
_WITHOUT_TARGET = re.compile("blocked|done|wait|scroll.*", re.IGNORECASE)


class Targets(NamedTuple):
    names: list[str]
    guessed: bool = False
    """Nothing in their names says so."""


def target_name(operation: object) -> str:
    return f"{str(operation).lower()}_target"


def stands_apart(name: str, kind: str) -> bool:
    """Whether by definition it is no part of a step's target."""
    return kind in ("operation", "done", "value") or name.startswith("next_")


def targets_of(questions: Mapping[str, Any], operation: object) -> Targets:
    """`questions` are a reference's. Without the usual name, its other labelled choices count."""
    if (usual := target_name(operation)) in questions:
        return Targets([usual])
    of_others = set(map(target_name, questions["operation"].get("options", ())))
    labelled = [name for name, q in questions.items() if q["type"] == "choice" and "accept" in q]
    choices = [
        name
        for name in labelled
        if name not in of_others and not stands_apart(name, questions[name]["kind"])
    ]
    named = list(filter(_LIKE_A_TARGET.search, choices))
    if named or _WITHOUT_TARGET.fullmatch(str(operation)):
        return Targets(named)
    if not choices and "next_operation" not in questions:
        # No following step is asked about, so `next_element` is the one to act on now.
        choices = [n for n in labelled if n.startswith("next_") and _LIKE_A_TARGET.search(n)]
    return Targets(choices, guessed=True)
