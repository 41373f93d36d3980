"""WCI's own audit checks, on the real data and on made-up data with one fault each."""

import hashlib

import pytest

from nevkit.benchmarks.wci import page
from nevkit.benchmarks.wci.audit import findings
from nevkit.benchmarks.wci.protocol import APPROACHES
from nevkit.benchmarks.wci.recording import Recording, changes_between
from nevkit.core.options import DataOptions
from nevkit.hf.api import audit
from tests.support.wci import shop, tree_of, upstream, write_scenarios

CLEAN = [shop(name, target=n % 3) for n, name in enumerate(["north", "south", "east", "west"])]


def raised(tmp_path, *scenarios):
    result = audit("wci", data_dir=write_scenarios(tmp_path, *CLEAN, *scenarios))
    return {f["check"]: f["ids"] for f in result["findings"] if f["raised"]}


def test_a_clean_benchmark_raises_nothing(tmp_path):
    assert raised(tmp_path) == {}


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        ("missing_targets", {"before": f"<!-- {'x' * 12_000} -->"}),
        ("missing_targets", {"before": "<p>Filler</p>" * 60}),
        ("missing_targets", {"priorities": (4, 2, 2)}),
        ("give_aways", {"priorities": (1, 2, 2)}),
        ("unwinnable", {"rawSelectors": ['button:has-text("apples")']}),
        ("wrong_elements_accepted", {"rawSelectors": [".faulty-apples", ".buy"]}),
    ],
)
def test_a_planted_fault_is_found_and_nothing_else(tmp_path, check, fault):
    checks = [check, *["ground_truth"] * ("rawSelectors" in fault)]
    assert raised(tmp_path, shop("faulty", **fault)) == {name: ["faulty"] for name in checks}


def test_a_target_that_is_no_node_is_unwinnable(tmp_path):
    assert raised(tmp_path, shop("faulty", wciNodeId="absent"))["unwinnable"] == ["faulty"]


def test_candidates_that_a_script_renumbers_are_found(tmp_path, monkeypatch):
    faulty, scripted = shop("faulty"), shop("faulty", before="<button>Close</button>")
    changes = changes_between(*(tree_of(s["raw"]).lines() for s in (faulty, scripted)))
    digest = hashlib.sha256(faulty["raw"].encode()).hexdigest()
    monkeypatch.setattr(page, "shipped_recording", {digest: Recording(changes, {})}.get)
    assert raised(tmp_path, faulty) == {"renumbered_candidates": ["faulty"]}


def test_the_known_flaws_are_found_in_the_real_data(reference):
    found = {f.check: f for f in findings(APPROACHES, DataOptions(data_dir=upstream(reference)))}
    assert all(finding.raised for finding in found.values())
    assert {kind: list(n.values()) for kind, n in found["missing_targets"].figures.items()} == {
        "paper": [2, 1, 41, 50, 50],
        "current": [50, 1, 41, 50, 50],
        "single_shot": [45, 11, 48, 50, 50],
    }
    hints = found["give_aways"]
    assert hints.figures == {
        "scenarios": 50,
        "only_priority_1": 48,
        "marked_primary": 49,
        "median_rows": 6,
    }
    assert {"flight-booking", "social-feed"}.isdisjoint(hints.ids)
    truth = found["ground_truth"]
    assert set(truth.ids) == {"admin-dashboard", "banking", "job-board", "social-feed"}
    assert "not standard CSS" in truth.figures["faults"]["admin-dashboard"][0]
    assert found["unwinnable"].ids == ["admin-dashboard"]
    accepted = {id: n["accepted"] for id, n in found["wrong_elements_accepted"].figures.items()}
    assert accepted == {"banking": 3, "job-board": 2, "social-feed": 9}
    assert {id: tuple(n.values()) for id, n in found["renumbered_candidates"].figures.items()} == {
        "calendar-app": (28, 49),
        "stock-trade": (39, 43),
        "rental-car": (47, 45),
        "flight-booking": (74, 86),
    }
