"""The rules, the layout and the checks, on sources made for the purpose."""

import pytest

from nevkit.benchmarks.web4.manifests import KINDS, RELEVANCE, SALIENCE, apply_rules, trimmed
from nevkit.benchmarks.web4.page import Decision, plan_page

COMPONENTS = [
    {"id": id, "accepts": [{"shape": "list", "requires": needs, "rank": rank}], **more}
    for id, needs, rank, more in [
        ("text", [], 2, {"mediaHeavy": False}),
        ("photos", ["image"], 1, {"mediaHeavy": True, "fallback": "text"}),
    ]
]


def source(id, region="primary", salience="standard", prominence=1, fields=(), **more):
    default = {"include": True, "salience": salience, "region": region, "prominence": prominence}
    return {"id": id, "shape": "list", "fields": dict.fromkeys(fields), "default": default} | more


def page(*sources, **situation):
    manifests = trimmed({"sources": sources, "components": COMPONENTS})
    applied = apply_rules(manifests, situation)
    return plan_page(
        applied, situation, manifests["light"], lambda s, kind: Decision(s.rules[kind], "rule")
    )


def regions(planned):
    return [(id, block.region) for id, block in planned.blocks.items()]


def test_later_heuristics_win_and_the_audience_has_the_last_word():
    heuristics = [
        {"when": {}, "relevant": True, "prominence": 2, "salience": "featured"},
        {"when": {"time": ["night"], "absent": [""]}, "prominence": 0},
        {"when": {"time": ["day"]}, "region": "footer"},
    ]
    declared = source("a", heuristics=heuristics, audience={"time": ["day"]}, fields=["image"])
    (applied,) = apply_rules(
        trimmed({"sources": [declared], "components": COMPONENTS}), {"time": "night"}
    )
    assert [applied.rules[kind] for kind in KINDS] == [False, 3, "photos", "primary", 0]
    assert [applied.defaults[kind] for kind in KINDS] == [True, 2, "photos", "primary", 1]


def test_exclusion_beats_inclusion_which_beats_salience():
    planned = page(
        source("both", mustInclude="always", mustExclude={}),
        source("hidden", salience="hidden"),
        source("plain"),
        source("forced", salience="hidden", prominence=0, mustInclude="always"),
    )
    assert regions(planned) == [("forced", "primary"), ("plain", "primary")]
    assert (planned.blocks["forced"].salience, planned.blocks["forced"].prominence) == (0, 2)
    assert [planned.outcome(kind, "hidden") for kind in (RELEVANCE, SALIENCE)] == [False, None]


def test_blocks_overflow_down_the_page_and_are_dropped_at_its_end():
    planned = page(*(source(str(n), "hero", mustInclude="always") for n in range(16)))
    expected = ["hero"] + ["primary"] * 4 + ["secondary"] * 4 + ["footer"] * 6
    assert regions(planned) == [(str(n), region) for n, region in enumerate(expected)]
    assert [(left.source, left.adjustments) for left in planned.excluded] == [("15", ["capacity"])]


@pytest.mark.parametrize(("device", "region"), [("desktop", "aside"), ("tablet", "secondary")])
def test_only_a_desktop_has_an_aside(device, region):
    assert regions(page(source("a", "aside"), device=device)) == [("a", region)]


@pytest.mark.parametrize(("budget", "component"), [("high", "photos"), ("low", "text")])
def test_a_low_media_budget_takes_the_fallback(budget, component):
    assert (
        page(source("a", fields=["image"]), mediaBudget=budget).blocks["a"].component == component
    )


@pytest.mark.parametrize(
    ("invariant", "kept"),
    [
        ({"type": "present", "source": "off"}, False),
        ({"type": "absent", "source": "off"}, True),
        ({"type": "hero", "sources": ["top", "off"]}, True),
        ({"type": "hero", "sources": ["low"]}, False),
        ({"type": "component", "source": "low", "in": ["text"]}, True),
        ({"type": "component", "source": "off", "in": ["text"]}, False),
        ({"type": "region", "source": "low", "in": ["footer"]}, True),
        ({"type": "region", "source": "low", "in": ["hero"]}, False),
        ({"type": "above", "source": "top", "below": "low"}, True),
        ({"type": "above", "source": "low", "below": "top"}, False),
        ({"type": "above", "source": "low", "below": "off"}, True),
        ({"type": "above", "source": "off", "below": "low"}, False),
        ({"type": "beside", "source": "top"}, False),
    ],
)
def test_invariants(invariant, kept):
    planned = page(source("low", "footer"), source("top", "hero"), source("off", salience="hidden"))
    assert planned.keeps(invariant) is kept
