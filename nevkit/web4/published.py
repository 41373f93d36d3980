"""Upstream's leaderboard, with the counts behind each rate."""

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
    facts = upstream()
    return [
        Standing(
            id=entry["id"],
            name=entry["name"],
            split=split,
            figures=figures
            | {"meets_challenge": False if split == "test" else None, "repeats": entry["repeats"]}
            | ({"engine_share": 0.0} if entry["id"] == RULES_ENGINE else {}),
            counts={
                rate: sum(site[count] for site in facts["sites"].values() if site["split"] == split)
                for rate, count in _COUNTS.items()
            },
            credit=facts["credit"],
        )
        for entry in facts["published"]
        for split, figures in entry["splits"].items()
    ]
