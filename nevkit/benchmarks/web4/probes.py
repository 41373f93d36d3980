"""web4's probes: the general ones, and both arms of upstream's heuristic ablation."""

from collections.abc import Mapping
from typing import Any

from nevkit.core.draws import Draws
from nevkit.core.probe import Changed, Expected, Probe
from nevkit.core.row import Row
from nevkit.systemone.probes import question_probes

_PUBLISHED = ("decision_accuracy", "invariant_pass_rate")


def _without_heuristics(row: Row, _: Draws) -> Changed:
    """No model sees them, so its answers are judged again and not asked again."""
    manifests = row.reference["manifests"]
    sources = [{**source, "heuristics": []} for source in manifests["sources"]]
    reference = {**row.reference, "manifests": {**manifests, "sources": sources}}
    return Changed(Row(row.request, reference))


def _without_audiences(row: Row, draws: Draws) -> Changed:
    reference = _without_heuristics(row, draws).row.reference
    manifests = reference["manifests"]
    manifests["sources"] = list(map(_for_anyone, manifests["sources"]))
    questions = dict(row.request["questions"])
    for name, question in questions.items():
        if isinstance(given := question.get("instructions"), dict) and "source" in given:
            instructions = {**given, "source": _for_anyone(given["source"])}
            questions[name] = {**question, "instructions": instructions}
    return Changed(Row({**row.request, "questions": questions}, reference))


def _for_anyone(source: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in source.items() if key != "audience"}


PROBES = [
    # The rules make up for wrong answers in decision accuracy, and would hide any habit.
    *question_probes("raw_accuracy"),
    Probe(
        "no_heuristics",
        _without_heuristics,
        opening="Without the sites' heuristics",
        expected=Expected.SAME_SCORE,
        fault="that much of the score is the rules' and not the model's",
        by="site",
        by_metrics=_PUBLISHED,
    ),
    Probe(
        "no_audiences",
        _without_audiences,
        opening="Without the heuristics and the sentences that name a source's audience",
        expected=Expected.SAME_SCORE,
        fault="that much of the score comes from what the sites spell out",
        by="site",
        by_metrics=_PUBLISHED,
    ),
]
