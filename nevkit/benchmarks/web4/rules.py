"""The `rules` engine: the manifests' own heuristics, answered with certainty."""

from typing import Any

from nevkit.benchmarks.web4.manifests import Manifests, apply_rules
from nevkit.core.benchmark import Baseline
from nevkit.core.row import Reference, Request
from nevkit.systemone.protocol import build_answer, options_of


def answer_by_rules(request: Request, manifests: Manifests) -> dict[str, Any]:
    sources = {source.id: source for source in apply_rules(manifests, request["state"])}
    answers = {}
    for name, question in request["questions"].items():
        kind, _, source = name.partition(":")
        value, options = sources[source].rules[kind], options_of(question)
        option = str(value).lower() if isinstance(value, bool) else str(value)
        chosen = option if option in options else options[0]
        answers[name] = build_answer(question, [float(other == chosen) for other in options])
    return answers


def _manifests(reference: Reference) -> Manifests:
    manifests: Manifests = reference["manifests"]
    return manifests


RULES = Baseline(answer_by_rules, briefing=_manifests)
