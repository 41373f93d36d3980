"""Upstream's leaderboard, with the counts behind each rate."""

from collections.abc import Mapping
from typing import Any

from nevkit.task import Standing
from nevkit.web4.judging import RULES_ENGINE
from nevkit.web4.source import upstream

# Repeats of one answer are not independent, so raw accuracy counts each question once.
_COUNTS = {
    "decision_accuracy": "labels",
    "raw_accuracy": "labels_with_question",
    "invariant_pass_rate": "invariants",
}


def standings() -> list[Standing]:
    published = upstream()["published"]
    return [_standing(entry, split) for entry in published for split in entry["splits"]]


def _standing(entry: Mapping[str, Any], split: str) -> Standing:
    sites = [site for site in upstream()["sites"].values() if site["split"] == split]
    figures = entry["splits"][split] | {
        "repeats": entry["repeats"],
        "n_rows": sum(site["items"] for site in sites),
        # Jev's weights are closed, and the rules may not enter.
        "meets_challenge": False if split == "test" else None,
    }
    if entry["id"] == RULES_ENGINE:
        figures["engine_share"] = 0.0
    counts = {rate: sum(site[count] for site in sites) for rate, count in _COUNTS.items()}
    return Standing(entry["id"], entry["name"], split, figures, counts, credit=upstream()["credit"])
