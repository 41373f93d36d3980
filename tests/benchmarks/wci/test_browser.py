"""Judging in Chromium, which must agree with judging without it."""

import asyncio
import gzip
import json
import runpy
import sys
from pathlib import Path

import pytest

from nevkit.benchmarks.wci.browser import Browser
from nevkit.benchmarks.wci.recording import SHIPPED
from nevkit.benchmarks.wci.selectors import InvalidSelectorError, faults
from nevkit.benchmarks.wci.source import open_suite
from nevkit.browser.chromium import SETTING
from nevkit.core.errors import BenchError
from nevkit.core.options import DataOptions
from nevkit.hf.api import score
from tests.support.hub import Hub
from tests.support.scoring import judge_values
from tests.support.wci import (
    DEMO,
    TASK,
    cached_rows,
    expected,
    judge,
    load_rows,
    plan,
    real_row,
    shop,
    tree_of,
    upstream,
    write_scenarios,
)
from tests.support.wci_selectors import FOUND, INVALID, NEED_A_BROWSER, PAGE

SAMPLE = ("admin-dashboard", "banking", "calendar-app", "rental-car")
TREE = tree_of(PAGE)


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy machine must not turn an answer into a time-out."""
    monkeypatch.setattr(faults, "MAX_SECONDS", 60)


@pytest.fixture(scope="module")
def browser():
    with Browser() as opened:
        yield opened


@pytest.mark.browser
def test_chromium_gives_the_table_of_selectors(browser):
    assert browser.record(PAGE, TREE, "the page").changes == ()
    table = FOUND | NEED_A_BROWSER
    found = {s: " ".join(TREE.elements[n].get("id") for n in browser.select(s)) for s in table}
    assert found == table
    for selector in INVALID:
        with pytest.raises(InvalidSelectorError):
            browser.select(selector)


@pytest.mark.browser
def test_a_page_reaches_no_server(browser):
    with Hub() as server:
        url, socket = server.url, server.url.replace("http", "ws")
        page = f"""<link rel=stylesheet href={url}/a><script src={url}/b></script><img src={url}/c>
            <script>new WebSocket("{socket}/d"); const call = new XMLHttpRequest();
            try {{ call.open("GET", "{url}/e", false); call.send(); }}
            catch {{ document.body.id = "refused"; }}</script>"""
        browser.record(page, tree_of(page), "the page")
        assert browser.select("body#refused")
    assert server.requests == []


@pytest.mark.browser
def test_a_stuck_selector_is_given_up_and_the_page_serves_on(browser, monkeypatch):
    page = f"<p>{'a' * 60}</p>"
    browser.record(page, tree_of(page), "the page")
    with monkeypatch.context() as patch:
        patch.setattr(faults, "MAX_SECONDS", 1)
        with pytest.raises(faults.TooCostlyError):
            browser.select("text=/(a+)+b/")
    assert browser.select("p") == [3]


@pytest.mark.browser
def test_both_judges_agree_on_archived_replies(reference):
    cases = [case for case in expected(reference, "verdicts") if case["scenario"] in SAMPLE]
    given = [real_row(reference, case).reference for case in cases], [c["response"] for c in cases]
    without, within = (
        judge_values(TASK, *given, {"browser": browser}) for browser in (False, True)
    )
    assert sum(verdict.correct for verdict in within) > 20
    for ours, real in zip(without, within, strict=True):
        assert ours.line() | {"detail": None} == real.line() | {"detail": None}


@pytest.mark.browser
def test_the_tool_writes_the_shipped_record(reference):
    tool = runpy.run_path(str(Path(__file__).parents[3] / "tools/record_wci.py"))
    scenarios = open_suite(DataOptions(data_dir=upstream(reference))).scenarios
    assert json.loads(tool["pins"](scenarios)) == json.loads(
        SHIPPED.with_name("pins.json").read_bytes()
    )
    recorded = json.loads(gzip.decompress(tool["record"]([s for s in scenarios if s.id in SAMPLE])))
    shipped = json.loads(gzip.decompress(SHIPPED.read_bytes()))
    assert len(recorded["pages"]) == len(SAMPLE)
    assert recorded == shipped | {"pages": {id: shipped["pages"][id] for id in recorded["pages"]}}


@pytest.mark.browser
def test_own_scripts_and_roles_are_judged_inside_an_event_loop(tmp_path):
    script = "<script>document.write('<button>Close</button>')</script>"
    folder = write_scenarios(tmp_path, shop("north", before=script))
    answers = {
        "raw-html": 'role=button[name="Buy north-apples"]',
        "dom-outline": "button + main > button",
        "interactive-candidates": "1",
    }
    replies = {id: plan(answers.get(id.partition("/")[2], "")) for id in load_rows(folder)}

    async def in_a_notebook():
        return score("wci", replies, data_dir=folder, browser=True)

    without, within = score("wci", replies, data_dir=folder), asyncio.run(in_a_notebook())
    assert (without["n_passed"], within["n_passed"]) == (0, 3)
    assert any("judged with scripts off" in warning for warning in without["warnings"])
    assert within["warnings"] == []
    assert "browser:yes" in within["signature"]


@pytest.mark.browser
def test_a_chromium_that_does_not_start_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv(SETTING, str(tmp_path / "absent"))
    with pytest.raises(BenchError, match=f"Chromium did not start.*{SETTING}"):
        Browser()


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    with pytest.raises(BenchError, match="`browser` extra"):
        judge(next(iter(cached_rows(DEMO).values())), "a", browser=True)
