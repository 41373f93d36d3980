"""The names and fixed facts of upstream's harness."""

from functools import partial

from nevkit.sources import jsonfiles

NAME = "wci-bench"
BASELINE_APPROACHES = ("raw-html", "dom-outline", "interactive-candidates")
WCI_APPROACHES = ("wci-full", "wci-grounding")
APPROACHES = BASELINE_APPROACHES + WCI_APPROACHES
PROTOCOLS = ("paper", "current")
SINGLE_SHOT = "single_shot"
SPLITS = ("test", "extended", SINGLE_SHOT)
MIN_COVERAGE = {"paper": 0.6, "current": 0.8}


data_file = partial(jsonfiles.data_file, __file__)
"""One of the credited JSON files beside this module."""
fixed = partial(data_file, "protocol.json")
"""The wording and limits of the prompts, and where the data is."""


def row_id(task_id: str, approach: str) -> str:
    return f"{task_id}/{approach}"
