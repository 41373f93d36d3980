"""Mind2Web's splits, nev-bench's two variants of a step, and what upstream has published."""

import json
from functools import cache
from pathlib import Path
from typing import Any

RULE = "rebuilt-1"
"""Our rule's name. Whatever changes a rebuilt record, in the page reader too, needs a new one."""
UPSTREAM_BUILT = "upstream-built"

EXPLICIT, GOAL = VARIANTS = ("explicit", "goal")
LISTED_SPLITS = ("test_website", "test_domain")
SPLITS = (*LISTED_SPLITS, "test_task", "train")


@cache
def upstream() -> dict[str, Any]:
    facts: dict[str, Any] = json.loads(Path(__file__).with_name("upstream.json").read_bytes())
    return facts


def variant_of(suffix: str) -> str:
    """Upstream's word for its goal-only files is not known, so any other than `explicit` is it."""
    return EXPLICIT if suffix.lower() == EXPLICIT else GOAL
