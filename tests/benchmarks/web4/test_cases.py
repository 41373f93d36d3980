"""The 17 reference cases: upstream's score, and the pages behind it."""

import json

import pytest

from nevkit.benchmarks.web4.score_object import score_object
from tests.support.web4 import CASES, json_lines, judged_case


def placement(placed):
    return {
        "source": placed.source,
        "decisions": {kind: list(decision) for kind, decision in placed.decisions.items()},
        "adjustments": placed.adjustments,
    }


def plan(verdict):
    page, item = verdict.page, verdict.item.reference
    shown = ("region", "component", "salience", "prominence")
    return {
        "item": verdict.id,
        "blocks": [
            placement(block) | {name: getattr(block, name) for name in shown}
            for block in page.blocks.values()
        ],
        "excluded": sorted(map(placement, page.excluded), key=lambda placed: placed["source"]),
        "failedInvariants": [check for check in item["invariants"] if not page.keeps(check)],
        "unmetLabels": [
            {name: label[name] for name in ("kind", "source", "accept")}
            for label in item["labels"]
            if not page.meets(label)
        ],
    }


def calibration(verdict):
    return {
        group: {
            "samples": fit.observations,
            "uncalibrated": fit.uncalibrated,
            "threshold": fit.threshold,
            "flipRate": fit.flip_rate,
        }
        for group, fit in verdict.fits.items()
        if fit.fitted
    }


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_its_score_and_its_pages(reference, name):
    run, verdicts = judged_case(reference, name)
    expected = json.loads((reference / f"web4/cases/{name}.score.json").read_bytes())
    score = score_object(verdicts, run.options["meta"], run.predictions)
    assert score == expected
    # As text too, which also holds the order of keys, and 1 against 1.0.
    assert json.dumps(score) == json.dumps(expected)

    lines = json_lines(reference / f"web4/cases/{name}.plans.jsonl.gz")
    fitted = {line["site"]: line["calibration"] for line in lines if "site" in line}
    assert {verdict.item.site: calibration(verdict) for verdict in verdicts} == fitted
    for verdict, line in zip(verdicts, [line for line in lines if "item" in line], strict=True):
        line["excluded"].sort(key=lambda placed: placed["source"])
        assert plan(verdict) == line
