"""Upstream's leaderboard, with the counts behind each rate."""

from collections.abc import Mapping
from typing import Any

from nevkit.benchmarks.web4.judging import RULES_ENGINE
from nevkit.benchmarks.web4.source import upstream
from nevkit.core.benchmark import LeaderboardRow

# Repeats of one answer are not independent, so raw accuracy counts each question once.
_COUNTS = {
    "decision_accuracy": "labels",
    "raw_accuracy": "labels_with_question",
    "invariant_pass_rate": "invariants",
}


def published_rows() -> list[LeaderboardRow]:
    published = upstream()["published"]
    return [_row_of(entry, split) for entry in published for split in entry["splits"]]


def _row_of(entry: Mapping[str, Any], split: str) -> LeaderboardRow:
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
    return LeaderboardRow(
        entry["id"], entry["name"], split, figures, counts, credit=upstream()["credit"]
    )
