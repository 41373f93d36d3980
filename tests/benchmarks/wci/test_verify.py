"""The audit's check that each ground truth resolves on its page."""

import pytest

from nevkit.core.errors import BenchError
from nevkit.hf.api import audit
from tests.support.wci import load_rows, shop, write_scenarios

GOOD, PLAIN = shop("good"), shop("bad")
TARGET = 'data-wci-id="buy-bad-apples"'


def checked(folder, **keywords):
    findings = audit("wci", data_dir=folder, **keywords)["findings"]
    return next(finding for finding in findings if finding["check"] == "ground_truth")


def annotated(old, new):
    return {"annotated": PLAIN["annotated"].replace(old, new)}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"wciNodeId": "gone"}, "'gone' of `wciNodeId` is no node"),
        ({"acceptableNodeIds": ["gone"]}, "'gone' of `acceptableNodeIds` is no node"),
        ({"decoyNodeIds": ["buy-bad-pears", "gone"]}, "'gone' of `decoyNodeIds` is no node"),
        ({"decoyNodeIds": ["buy-bad-apples"]}, "both right and a decoy"),
        (annotated(TARGET, f'{TARGET} data-wci-competitor="true"'), "both right and a decoy"),
        (annotated('"buy-bad-pears"', '"buy-bad-apples"'), "2 nodes have the target's id"),
        (annotated("<main>", "<p></p><main>"), "have different elements"),
        ({"rawSelectors": [".bad-apples", ".gone"]}, "'.gone' matches nothing"),
        ({"rawSelectors": [".gone"], "before": "<script></script>"}, "scripts were not run"),
        ({"rawSelectors": [".bad-pears"]}, "not match the target but <button.buy.bad-pears>"),
        ({"rawSelectors": [".buy"]}, "matches 3 elements"),
        ({"rawSelectors": ["button[["]}, "is invalid"),
        ({"rawSelectors": [""]}, "is invalid"),
        ({"rawSelectors": ['button:has-text("apples")', ".bad-apples"]}, "not standard CSS"),
        ({"rawSelectors": []}, "`rawSelectors` is missing or empty"),
        ({"wciNodeId": 7}, "`wciNodeId` is 7"),
        ({"meta": []}, "expected a JSON object"),
        ({"meta": GOOD["meta"]}, "several tasks have the id"),
        ({"raw": " "}, "the page is empty"),
        ({"raw": "<div>" * 600}, "raw.html"),
    ],
)
def test_a_planted_fault_is_named_with_its_cause(tmp_path, fault, cause):
    found = checked(write_scenarios(tmp_path, GOOD, shop("bad", **fault)))
    assert (found["raised"], found["ids"], found["figures"]["scenarios"]) == (True, ["bad"], 2)
    (said,) = found["figures"]["faults"]["bad"]
    assert cause in said
    assert f"'bad': {said}" in found["summary"]


@pytest.mark.parametrize(
    ("selectors", "note"),
    [
        ([".bad-apples", 'button:has-text("apples")'], "not standard CSS"),
        ([".bad-apples:valid"], "is not checked"),
    ],
)
def test_what_is_harmless_or_needs_a_browser_is_only_noted(tmp_path, selectors, note):
    found = checked(write_scenarios(tmp_path, shop("bad", rawSelectors=selectors)))
    assert not found["raised"]
    assert note in found["figures"]["notes"]["bad"][0]


def test_only_an_audit_goes_on_without_a_scenario(tmp_path, cli):
    folder = write_scenarios(tmp_path, PLAIN, GOOD)
    (tmp_path / "bad/annotated.html").unlink()
    status, out, _ = cli("audit", "wci", "--data", folder, "--config", "wci-full")
    assert (status, "[RAISED] ground_truth" in out, "annotated.html" in out) == (0, True, True)
    status, _, err = cli("audit", "wci", "--data", folder, "--config", "systemone")
    assert (status, "cannot be read: the scenarios 'bad'" in err) == (0, True)
    with pytest.raises(BenchError, match=r"annotated\.html"):
        load_rows(folder)


def test_with_no_scenario_left_every_cause_is_given(tmp_path):
    folder = write_scenarios(tmp_path, shop("one", raw=""), shop("two", wciNodeId=None))
    with pytest.raises(BenchError, match=r"(?s)the page is empty.*`wciNodeId` is missing"):
        checked(folder)
