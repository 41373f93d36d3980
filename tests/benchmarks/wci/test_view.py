"""Rows and mistakes as a person reads them."""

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
    assert mistake.why == "coverage too low: 0.25 is below 0.6"


def test_a_mistake_says_when_the_prompt_lacks_the_target(tmp_path):
    folder = write_scenarios(tmp_path, shop("north", before="<p>Filler</p>" * 60))
    (row,) = load_rows(folder, config="dom-outline").values()
    (mistake,) = TASK.mistakes(row, judge(row, None))
    assert mistake.why == "no answer (the prompt does not show the target)"
