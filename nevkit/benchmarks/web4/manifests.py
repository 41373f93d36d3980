"""A site's manifests: what scoring keeps of them, and what their rules say for a situation."""

from collections.abc import Mapping
from typing import Any, NamedTuple

RELEVANCE, SALIENCE, COMPONENT, REGION, PROMINENCE = KINDS = (
    "A.relevance",
    "A.salience",
    "B.component",
    "C.region",
    "C.prominence",
)
LEVELS = {"hidden": 0, "minor": 1, "standard": 2, "featured": 3}

Manifests = Mapping[str, Any]
Situation = Mapping[str, Any]
Value = Any
"""A boolean, a level or a name, according to the kind."""

_FIELDS = dict(
    zip(("relevant", "salience", "component", "region", "prominence"), KINDS, strict=True)
)
_CONDITIONS = ("audience", "mustInclude", "mustExclude")


class SourceRules(NamedTuple):
    """What one source's manifest comes to in one situation. Values are by kind."""

    id: str
    must_include: bool
    must_exclude: bool
    defaults: Mapping[str, Value]
    rules: Mapping[str, Value]
    components: list[str]


def trimmed(manifests: Manifests) -> dict[str, Any]:
    """Only what decides a page, with each source's compatible components worked out."""
    components = manifests["components"]
    return {
        "sources": [_trimmed_source(source, components) for source in manifests["sources"]],
        "light": {
            c["id"]: c["fallback"] for c in components if c["mediaHeavy"] and "fallback" in c
        },
    }


def apply_rules(manifests: Manifests, situation: Situation) -> list[SourceRules]:
    """Each source of the trimmed manifests, in manifest order."""
    applied = []
    for source in manifests["sources"]:
        rules = dict(source["default"])
        for heuristic in source["heuristics"]:
            if holds(heuristic["when"], situation):
                rules.update(heuristic["then"])
        excluded = holds(source.get("mustExclude"), situation)
        if excluded or not holds(source.get("audience", "always"), situation):
            rules[RELEVANCE] = False
        included = holds(source.get("mustInclude"), situation)
        applied.append(
            SourceRules(
                source["id"], included, excluded, source["default"], rules, source["components"]
            )
        )
    return applied


def holds(condition: Mapping[str, list[str]] | str | None, situation: Situation) -> bool:
    if condition is None or isinstance(condition, str):
        return condition == "always"
    return all(situation.get(bucket, "") in labels for bucket, labels in condition.items())


def _trimmed_source(source: Mapping[str, Any], components: list[Any]) -> dict[str, Any]:
    compatible, default = _compatible(source, components), source["default"]
    first = {"relevant": default["include"], "component": compatible[0] if compatible else None}
    return {
        "id": source["id"],
        "components": compatible,
        "default": _by_kind(first | default),
        **{name: source[name] for name in _CONDITIONS if source.get(name) is not None},
        "heuristics": [
            {"when": heuristic["when"], "then": _by_kind(heuristic)}
            for heuristic in source.get("heuristics", ())
        ],
    }


def _by_kind(fields: Mapping[str, Any]) -> dict[str, Value]:
    return {
        kind: LEVELS[fields[name]] if kind == SALIENCE else fields[name]
        for name, kind in _FIELDS.items()
        if fields.get(name) is not None
    }


def _compatible(source: Mapping[str, Any], components: list[Any]) -> list[str]:
    ranked = []
    for component in components:
        for entry in component["accepts"]:
            if entry["shape"] == source["shape"] and set(entry["requires"]) <= set(
                source["fields"]
            ):
                ranked.append((entry["rank"], component["id"]))
                break
    return [id for _, id in sorted(ranked)]
