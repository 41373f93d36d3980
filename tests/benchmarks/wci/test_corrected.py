"""The corrected rule: the intended element, however it is named, and no other."""

import json

import pytest

from nevkit.benchmarks.wci.protocol import BASELINE_APPROACHES
from nevkit.hf.api import score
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
    upstream,
    write_scenarios,
)

CORRECTED = {"scoring": "corrected"}


def css_path(path):
    return " > ".join(["html", *(f":nth-child({position + 1})" for position in path)])


@pytest.mark.parametrize("split", ["test", "extended", "single_shot"])
def test_a_right_answer_passes_on_every_page_in_every_approach(reference, split):
    pages = {page["scenario"]: page for page in expected(reference, "pages")}
    references, replies = [], []
    for row in cached_rows(upstream(reference), split, "current").values():
        columns = row.columns
        page, answers = pages[columns["scenario"]], [columns["expected"]]
        if columns["approach"] in BASELINE_APPROACHES:
            index = page["prompt_position"]["candidate_index"]
            answers += [css_path(page["intended_target"]), index]
        worded = [reply for answer in answers for reply in (str(answer), plan(answer, ["muse"]))]
        replies += worded
        references += [row.reference] * len(worded)
    verdicts = judge_values(TASK, references, replies, CORRECTED)
    assert len({verdict.cluster for verdict in verdicts}) == 50
    assert [(verdict.id, verdict.reply) for verdict in verdicts if not verdict.passed] == []


def test_the_elements_that_upstream_wrongly_accepts_fail(reference):
    wrong = [
        (page["scenario"], css_path(path))
        for page in expected(reference, "pages")
        for path in page["accepted_by_selector"]
        if path != page["intended_target"]
    ]
    assert len(wrong) == 11
    for scenario, selector in wrong:
        row = real_row(reference, {"scenario": scenario, "approach": "raw-html"})
        verdict = judge(row, plan(selector), **CORRECTED)
        assert (verdict.official.correct, verdict.reason) == (True, "matched another element")


def test_an_index_is_judged_as_the_prompt_shows_it(reference):
    row = real_row(reference, {"scenario": "calendar-app", "approach": "interactive-candidates"})
    shown, scripted = (judge(row, plan(index), **CORRECTED) for index in ("28", "49"))
    assert (shown.passed, shown.official.passed) == (True, False)
    assert "renumber" in shown.official.reason
    assert (scripted.passed, scripted.official.passed) == (False, True)


@pytest.mark.parametrize(
    "reply",
    [
        "6",
        "[6]",
        '"6"',
        "```\n6\n```",
        '6 <button.btn.add> "Add to basket"',
        '{"final_action": 6}',
        '{"final_action": [6], "actions": "none"}',
        '{"actions": [null, {"type": "click", "target": 6}]}',
        '[data-seed="radish"] button',
        "'[data-seed=radish] button'",
        "```css\n[data-seed=radish] button\n```",
        ":is([data-seed=radish]) button",
        "//article[3]/button",
    ],
)
def test_bare_answers_are_read(reply):
    row = cached_rows(DEMO)["seed-shop.multi-step.primary/interactive-candidates"]
    verdict = judge(row, reply, **CORRECTED)
    assert (verdict.passed, verdict.problem, verdict.official.passed) == (True, None, False)
    other = reply.replace("6", "7").replace("radish", "leek").replace("3", "4")
    assert judge(row, other, **CORRECTED).reason == "matched another element"


def test_the_official_score_and_the_visible_rate_stand_beside_it(tmp_path):
    hidden = shop("south", before="<p>Filler</p>" * 60)
    folder = write_scenarios(tmp_path, shop("north"), hidden)
    north, south = load_rows(folder, config="dom-outline")
    replies = {north: ".north-apples", south: "p"}
    result = score("wci", replies, data_dir=folder, by="scenario", per_row=True, **CORRECTED)
    assert (result["pass_rate"], result["official_pass_rate"]) == (0.5, 0)
    assert (result["pass_rate_visible"], result["n_visible"]) == (1, 1)
    assert "scoring:corrected-1" in result["signature"]
    assert [(r["passed"], r["official_passed"]) for r in result["rows"]] == [(1, 0), (0, 0)]
    assert str(result).count("official_pass_rate") == 2
    json.dumps(result)
