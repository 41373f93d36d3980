"""The page that a visitor gets from a set of decisions, and the checks on it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nevkit.benchmarks.web4.manifests import (
    COMPONENT,
    PROMINENCE,
    REGION,
    RELEVANCE,
    SALIENCE,
    Situation,
    SourceRules,
    Value,
)
from nevkit.core.arithmetic import round_half_up

# In page order: how many blocks fit, and where the next one goes.
REGIONS: Mapping[str, tuple[int, str | None]] = {
    "hero": (1, "primary"),
    "primary": (4, "secondary"),
    "secondary": (4, "footer"),
    "aside": (3, "secondary"),
    "footer": (6, None),
}
ENGINE, RULE, DEFAULT = "engine", "rule", "default"


class Decision(NamedTuple):
    value: Value
    by: str
    """`engine`, `rule` or `default`."""


Decide = Callable[[SourceRules, str], Decision]


@dataclass(slots=True)
class Placement:
    """What became of one source."""

    source: str
    decisions: dict[str, Decision]
    """By kind, before forcing and layout."""
    adjustments: list[str]
    region: str | None = None
    component: str = ""
    salience: float = 0
    prominence: float = 0


@dataclass(frozen=True, slots=True)
class Page:
    blocks: Mapping[str, Placement]
    """By source, in page order."""
    excluded: Sequence[Placement]

    def outcome(self, kind: str, source: str) -> Value:
        """What a label of this kind is compared with. None if the source is not on the page."""
        block = self.blocks.get(source)
        if kind == RELEVANCE:
            return block is not None
        if block is None:
            return None
        if kind in (SALIENCE, PROMINENCE):
            return round_half_up(block.salience if kind == SALIENCE else block.prominence)
        return block.component if kind == COMPONENT else block.region

    def meets(self, label: Mapping[str, Any]) -> bool:
        return self.outcome(label["kind"], label["source"]) in label["accept"]

    def keeps(self, invariant: Mapping[str, Any]) -> bool:
        match invariant["type"]:
            case "present":
                return invariant["source"] in self.blocks
            case "absent":
                return invariant["source"] not in self.blocks
            case "hero":
                heroes = (block for block in self.blocks.values() if block.region == "hero")
                return any(block.source in invariant["sources"] for block in heroes)
            case "component" | "region" as field:
                block = self.blocks.get(invariant["source"])
                return block is not None and getattr(block, field) in invariant["in"]
            case "above" if invariant["source"] in self.blocks:
                order = list(self.blocks)
                return invariant["below"] not in order[: order.index(invariant["source"]) + 1]
        return False


def plan_page(
    sources: Sequence[SourceRules], situation: Situation, light: Mapping[str, str], decide: Decide
) -> Page:
    """`light` names the stand-in of each component that is too heavy for a low media budget."""
    placements = [_select(source, decide) for source in sources]
    candidates = [placement for placement in placements if placement.region is not None]
    # The sort is stable, so manifest order breaks ties.
    candidates.sort(key=lambda candidate: (-candidate.prominence, -candidate.salience))
    taken: Counter[str] = Counter()
    for candidate in candidates:
        _place(candidate, taken, situation.get("device") == "desktop")
        if situation.get("mediaBudget") == "low" and candidate.component in light:
            candidate.component = light[candidate.component]
            candidate.adjustments.append("media-budget")
    blocks = {c.source: c for region in REGIONS for c in candidates if c.region == region}
    return Page(blocks, [placement for placement in placements if placement.region is None])


def _select(source: SourceRules, decide: Decide) -> Placement:
    """With the region that it asks for, or none if it is no candidate."""
    if source.must_exclude:
        return Placement(source.id, {}, ["must-exclude"])
    decisions = {RELEVANCE: decide(source, RELEVANCE), SALIENCE: decide(source, SALIENCE)}
    wanted = decisions[RELEVANCE].value and decisions[SALIENCE].value >= 0.5
    if not wanted and not source.must_include:
        return Placement(source.id, decisions, [])
    component = source.components[0]
    if len(source.components) > 1:
        decisions[COMPONENT] = decide(source, COMPONENT)
        component = decisions[COMPONENT].value
    decisions[REGION], decisions[PROMINENCE] = decide(source, REGION), decide(source, PROMINENCE)
    return Placement(
        source.id,
        decisions,
        adjustments=[] if wanted else ["must-include"],
        region=decisions[REGION].value,
        component=component,
        salience=decisions[SALIENCE].value,
        prominence=2 if source.must_include else decisions[PROMINENCE].value,
    )


def _place(candidate: Placement, taken: Counter[str], has_aside: bool) -> None:
    region = candidate.region
    if region == "aside" and not has_aside:
        region = "secondary"
        candidate.adjustments.append("aside-desktop-only")
    asked = region
    while region is not None and taken[region] >= REGIONS[region][0]:
        region = REGIONS[region][1]
    if region != asked:
        candidate.adjustments.append(f"{asked}-capacity" if region else "capacity")
    if region is not None:
        taken[region] += 1
    candidate.region = region
