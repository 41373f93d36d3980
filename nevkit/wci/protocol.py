"""The names and fixed facts of upstream's harness."""

import json
from functools import cache
from pathlib import Path
from typing import Any

NAME = "wci-bench"
BASELINE_APPROACHES = ("raw-html", "dom-outline", "interactive-candidates")
WCI_APPROACHES = ("wci-full", "wci-grounding")
APPROACHES = BASELINE_APPROACHES + WCI_APPROACHES
PROTOCOLS = ("paper", "current")
SINGLE_SHOT = "single_shot"
SPLITS = ("test", "extended", SINGLE_SHOT)
MIN_COVERAGE = {"paper": 0.6, "current": 0.8}


@cache
def data_file(name: str) -> dict[str, Any]:
    """One of the credited JSON files beside this module."""
    content: dict[str, Any] = json.loads(Path(__file__).with_name(f"{name}.json").read_bytes())
    return content


def fixed() -> dict[str, Any]:
    """The wording and limits of the prompts, and where the data is."""
    return data_file("protocol")


def row_id(task_id: str, approach: str) -> str:
    return f"{task_id}/{approach}"
