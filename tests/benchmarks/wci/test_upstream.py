"""Prompts, pages, selectors and verdicts against the outputs of upstream's own harness."""

import re
from statistics import fmean

import pytest

from nevkit.benchmarks.javascript import squeeze
from nevkit.benchmarks.wci.page import judged_page
from nevkit.benchmarks.wci.protocol import BASELINE_APPROACHES, PROTOCOLS
from nevkit.benchmarks.wci.selectors import InvalidSelectorError, UnsupportedError
from nevkit.benchmarks.wci.source import open_suite
from nevkit.core import jsontext
from nevkit.core.options import DataOptions
from tests.support.scoring import judge_values
from tests.support.wci import TASK, cached_rows, expected, number_at, real_row, tree_of, upstream


@pytest.fixture(scope="module")
def scenarios(reference):
    return {s.id: s for s in open_suite(DataOptions(data_dir=upstream(reference))).scenarios}


@pytest.fixture(scope="module")
def pages(scenarios):
    return {id: judged_page(scenario) for id, scenario in scenarios.items()}


@pytest.mark.parametrize(
    ("name", "protocol", "count"),
    [
        ("prompts", "current", 500),
        ("prompts-other-tasks", "current", 255),
        ("prompts-paper", "paper", 250),
    ],
)
def test_prompts_are_upstreams_byte_for_byte(reference, name, protocol, count):
    cases = expected(reference, name)
    assert len(cases) == count
    for case in cases:
        row = real_row(reference, case, protocol)
        messages = [{"role": role, "content": case[role]} for role in ("system", "user")]
        assert row.request == {"messages": messages}, row.id
        assert row.columns["token_estimate"] == case["token_estimate"], row.id


def test_the_splits_have_upstreams_tasks_and_are_pinned(reference):
    for split, count in [("test", 250), ("extended", 255), ("single_shot", 250)]:
        rows = cached_rows(upstream(reference), split, "current").values()
        assert len(rows) == count
        kinds = {(r.reference["data"], r.reference["n_rows"], r.columns["pinned"]) for r in rows}
        assert kinds == {("official", count, True)}


def test_single_shot_prompts_are_the_same_under_both_protocols(reference):
    paper, current = (cached_rows(upstream(reference), "single_shot", p) for p in PROTOCOLS)
    assert [r.request for r in paper.values()] == [r.request for r in current.values()]


def test_judged_pages_equal_the_browsers_snapshots(reference, scenarios, pages):
    cases = expected(reference, "pages")
    assert len(cases) == len(pages) == 50
    for case in cases:
        id = case["scenario"]
        page, snapshot = pages[id], tree_of(case["html"])
        assert scenarios[id].page_digest == case["raw_sha256"]
        assert len(page.tree.elements) == case["element_count"], id
        assert [line[:3] for line in page.tree.lines()] == [n[:3] for n in snapshot.lines()], id
        if id not in ("flight-booking", "stock-trade"):  # A price and a clock vary.
            texts = (squeeze(tree.texts[0]) for tree in (page.tree, snapshot))
            assert len(set(texts)) == 1, id
        assert sorted(page.tree.states["hidden"]) == case["not_visible"], id
        assert sorted(page.tree.states["checked"]) == case["checked"], id
        assert page.tree.candidates == case["candidates"], id


def test_the_same_elements_are_intended_and_accepted(reference, pages):
    for case in expected(reference, "pages"):
        page = pages[case["scenario"]]
        assert page.target == number_at(page.tree, case["intended_target"])
        assert page.accepted == {number_at(page.tree, p) for p in case["accepted_by_selector"]}
        indices = [i for i, n in enumerate(page.tree.candidates) if n in page.accepted_by_index]
        assert indices == case["accepted_indices"]
        assert page.shown_index == case["prompt_position"]["candidate_index"]


@pytest.mark.parametrize(
    ("split", "protocol", "limits"),
    [
        ("test", "paper", (12_000, 55, 39)),
        ("test", "current", (40_000, 55, 39)),
        ("single_shot", "current", (28_000, 100, 59)),
    ],
)
def test_a_target_is_visible_where_it_lies_within_the_limit(reference, split, protocol, limits):
    positions = {c["scenario"]: c["prompt_position"] for c in expected(reference, "pages")}
    keys = ("raw_html_offset", "outline_line", "candidate_index")
    for row in cached_rows(upstream(reference), split, protocol).values():
        columns = row.columns
        if columns["approach"] in BASELINE_APPROACHES:
            which = BASELINE_APPROACHES.index(columns["approach"])
            position = positions[columns["scenario"]][keys[which]]
            assert columns["target_visible"] == (position <= limits[which]), row.id


def test_selectors_find_what_playwright_finds(reference, pages):
    cases = expected(reference, "selectors")
    assert len(cases) == 773
    unsupported = []
    for case in cases:
        page, selector = pages[case["scenario"]], case["selector"]
        try:
            found = page.select(selector)
        except UnsupportedError:
            unsupported.append(selector)
        except InvalidSelectorError:
            assert case["error"], selector
        else:
            assert len(found) == case["count"], selector
            assert found[:1] == ([number_at(page.tree, case["first"])] if found else []), selector
            assert bool(found and found[0] in page.accepted) == case["correct"], selector
    needs_a_browser = re.compile(r"^role=|:(near|above|below|left-of|right-of)\(")
    assert unsupported == [c["selector"] for c in cases if needs_a_browser.search(c["selector"])]


@pytest.mark.parametrize("scoring", PROTOCOLS)
@pytest.mark.parametrize(("name", "count"), [("verdicts", 1250), ("response-probes", 179)])
def test_verdicts_are_upstreams(reference, name, count, scoring):
    cases = expected(reference, name)
    assert len(cases) == count
    references = [real_row(reference, case).reference for case in cases]
    verdicts = judge_values(
        TASK, references, [case["response"] for case in cases], {"scoring": scoring}
    )
    for case, verdict in zip(cases, verdicts, strict=True):
        rule = case.get(scoring, {"coverage": None, "passed": case["correct"]})
        assert (verdict.answer, verdict.correct, verdict.decoy) == (
            case["parsed_final_action"],
            case["correct"],
            case["decoy"],
        ), case
        assert {"coverage": verdict.coverage, "passed": verdict.passed} == rule, case


def test_references_are_small_and_wci_rows_carry_no_page(reference):
    sizes = []
    for row in cached_rows(upstream(reference), "test", "paper").values():
        assert ("page" in row.reference) == (row.columns["approach"] in BASELINE_APPROACHES)
        if "page" in row.reference:
            sizes.append(len(jsontext.dumps(row.reference).encode()))
    assert fmean(sizes) <= 16_000
