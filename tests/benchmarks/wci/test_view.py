"""Rows and mistakes as a person reads them."""

import pytest

from nevkit.analysis.show import show
from tests.support.wci import (
    DEMO,
    TASK,
    cached_rows,
    judge,
    load_rows,
    plan,
    shop,
    write_scenarios,
)

ROW = cached_rows(DEMO)["seed-shop.multi-step.primary/raw-html"]


def test_a_row_shows_its_prompt_its_reply_and_why_it_failed():
    text = str(show(ROW.stored(), plan("button.add")))
    for part in ("cheapest seed packet", "HTML:", "matched another element", "<button.btn.add>"):
        assert part in text
    assert "verdict" not in str(show(ROW.stored()))


def test_a_reply_stays_text_and_is_abridged():
    view = show(ROW.stored(), "<img src=x>\x1b[2J" + "a" * 100_000)
    assert "<img" not in view._repr_html_()
    assert "\x1b" not in str(view)
    assert len(str(view)) < 20_000


def test_only_a_failure_is_a_mistake():
    assert TASK.mistakes(ROW, judge(ROW, plan(ROW.columns["expected"]))) == []
    (mistake,) = TASK.mistakes(ROW, judge(ROW, ROW.columns["expected"]))
    assert (mistake.kind, mistake.site) == ("coverage too low", "seed-shop")
    assert mistake.chosen == mistake.right
    assert mistake.why.startswith("0.25 is below 0.6; the reply lists no steps, where the")


def test_a_mistake_says_when_the_prompt_lacks_the_target(tmp_path):
    folder = write_scenarios(tmp_path, shop("north", before="<p>Filler</p>" * 60))
    (row,) = load_rows(folder, config="dom-outline").values()
    (mistake,) = TASK.mistakes(row, judge(row, None))
    assert mistake.why == "the prompt does not show the target"


def why(approach, reply, **options):
    row = cached_rows(DEMO)[f"greenhouse-vents.multi-step.primary/{approach}"]
    (mistake,) = TASK.mistakes(row, judge(row, reply, **options))
    assert mistake.kind not in mistake.why
    return mistake.why


@pytest.mark.parametrize(
    ("approach", "reply", "said"),
    [
        ("raw-html", plan("button.save"), "twin of the target"),
        ("raw-html", plan("button.save"), "the target is match 2 of 2"),
        ("raw-html", plan("#north-vents"), "the target is inside that"),
        ("interactive-candidates", plan("6"), "twin of the target"),
        ("interactive-candidates", "9", "bare number"),
        ("wci-grounding", plan("save-south"), "a competitor of the target; the prompt lists it as"),
        ("wci-grounding", plan("nav-water"), "the prompt does not list it"),
        ("wci-grounding", plan("save-nortj"), "the nearest id is 'save-north'"),
    ],
)
def test_why_says_more_than_the_reason(approach, reply, said):
    assert said in why(approach, reply)


@pytest.mark.parametrize("scoring", ["paper", "corrected"])
def test_another_text_is_no_twin(scoring):
    assert (
        why("interactive-candidates", plan("5"), scoring=scoring) == "it names <button.btn> Reset"
    )
