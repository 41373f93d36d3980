"""The page in Chromium. `visit` also checks that the console is clean and nothing is requested."""

import re

import pytest

from nevkit.hf.api import report
from tests.support.benchmarks import fair_records, rows_of, scored, target_of

pytestmark = pytest.mark.browser

HOSTILE = (
    '</script><!--<script>alert(1)</script>"\'><img src="x.png" onerror="alert(2)">'
    "</title></style><svg onload=alert(3)>&lt;{{7*7}}"
)
OUR_TAGS = set(
    """html head meta link title style script noscript body header nav main footer section div p h1
    h2 h3 h4 a b i small span code pre details summary ul ol li dl dt dd table thead tbody tr th td
    figure figcaption label select option input button svg g line polyline circle text""".split()  # noqa: SIM905
)


def two_runs(benchmark, **keywords):
    rows = rows_of(benchmark, **keywords)
    return rows, {name: scored(rows, name) for name in ("lexical", "random")}


def listed(page):
    while page.is_visible("#more"):
        page.click("#more")
    return page.eval_on_selector_all(
        "#list .about", "all => all.map(about => [...about.children].map(e => e.textContent))"
    )


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    page.wait_for_selector("#list details .part")


def test_filters_narrow_the_mistakes_alone_and_together(visit):
    rows, runs = two_runs("nev")
    wrong = [
        [question.kind, name, row.columns["website"], row.id]
        for name, result in runs.items()
        for row, verdict in zip(rows, result.verdicts, strict=True)
        for question in verdict.questions
        if not question.correct
    ]
    page = visit(report("nev", runs).html)
    assert page.locator("#list > li").count() == 25 < len(wrong)
    assert listed(page) == wrong
    left, site = wrong, wrong[-1][2]
    for field, at, value in (("kind", 0, "target"), ("site", 2, site), ("run", 1, "random")):
        page.select_option(f"#{field}", value)
        before, left = len(left), [mistake for mistake in left if mistake[at] == value]
        assert 0 < len(left) < before
        assert listed(page) == left
        assert page.inner_text("#count") == f"{len(left)} of {len(wrong)} mistakes"
        assert page.inner_text(f"#{field} option:checked") == f"{value} ({len(left)})"
    page.fill("#search", left[0][3].upper())
    assert listed(page) == [mistake for mistake in left if mistake[3] == left[0][3]]
    page.fill("#search", "no such words")
    assert listed(page) == []
    page.fill("#search", "")
    for field in ("kind", "site", "run"):
        page.select_option(f"#{field}", "")
    assert listed(page) == wrong


def test_a_mistake_says_what_was_asked_chosen_and_right_and_why(visit):
    record = fair_records(1)[0]
    target, questions = target_of(record), record["questions"]
    other = next(option for option in target["criteria"] if option != target["label"])
    unsure = {"probabilities": dict.fromkeys(target["criteria"], 0.0) | {other: 0.7}}
    unsure["probabilities"][target["label"]] = 0.3
    answer = {name: q["label"] if q is not target else unsure for name, q in questions.items()}
    page = visit(report("nev", scored(rows_of("nev", records=[record]), lambda _: answer)).html)
    asked, chosen, right, why = page.locator("#list dd").all_inner_texts()
    assert target["instructions"]["step"] in asked
    assert (chosen, right) == (target["criteria"][other], target["criteria"][target["label"]])
    assert "the right answer ranked 2 of" in why
    page.click("#list summary")
    assert record["state"]["page"]["url"] in page.inner_text("#list details:has(.part)")


def assert_only_text(page):
    unfold(page)
    tags = page.evaluate("[...document.querySelectorAll('*')].map(e => e.localName)")
    assert set(tags) <= OUR_TAGS
    assert tags.count("script") == 2
    names = page.evaluate("[...document.querySelectorAll('*')].flatMap(e => e.getAttributeNames())")
    assert not [name for name in names if name.startswith("on") or name == "src"]


@pytest.mark.parametrize("policy", [True, False], ids=["as written", "without its policy"])
def test_hostile_page_text_stays_text(visit, policy):
    records = fair_records(6)
    for number, record in enumerate(records):
        text = f"{HOSTILE}{number % 2}"
        record["_meta"] = {"id": f"{HOSTILE}{number}", "website": text, "source": text}
        record["state"]["page"] = {"title": f"{text}\ud83d\x00", "url": "javascript:alert(4)"}
        record["questions"]["operation"]["criteria"][HOSTILE] = None
        record["questions"][HOSTILE] = {"type": "noul", "instructions": text, "label": True}
    rows = rows_of("nev", records=records)
    runs = {HOSTILE: scored(rows, lambda _: {"operation": HOSTILE}), "b": scored(rows, "random")}
    html = report("nev", runs).html
    if not policy:
        html, removed = re.subn("<meta http-equiv[^>]*>", "", html)
        assert removed == 1
    page = visit(html)
    assert_only_text(page)
    assert HOSTILE in page.title()
    for part in ("header", "#operations", "#breakdowns", "#site", "#list", "footer"):
        assert HOSTILE in page.text_content(part)
    page.select_option("#kind", HOSTILE)
    assert {kind for kind, *_ in listed(page)} == {HOSTILE}


def test_a_hostile_reply_stays_text(visit):
    page = visit(report("wci", scored(rows_of("wci"), lambda _: HOSTILE)).html)
    assert_only_text(page)
    assert HOSTILE in page.locator("#list pre").all_text_contents()


def test_web4_s_planned_page_shows_who_decided_each_block(visit):
    rows = rows_of("web4")
    runs = {"rules": scored(rows, "rules"), "silent": scored(rows, lambda _: None)}
    page = visit(report("web4", runs).html)
    deciders = set()
    for at in (0, -1):
        page.select_option("#page-row", rows[at].id)
        for panel, result in zip(page.locator(".drawing").all(), runs.values(), strict=True):
            parts = result.task.view(rows[at], result.verdicts[at])
            regions = next(part.regions for part in parts if hasattr(part, "regions"))
            blocks = [block for _, its in regions for block in its]
            assert panel.locator(".block b").all_inner_texts() == [b.label for b in blocks]
            assert panel.locator(".block i").all_inner_texts() == [b.decided_by for b in blocks]
            deciders |= {block.decided_by for block in blocks}
    assert len(deciders) > 1


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize("benchmark", ["nev", "web4", "wci"])
def test_the_page_fits_a_phone_and_a_laptop(visit, benchmark, width):
    _, runs = two_runs(benchmark)
    runs["an-organisation/" + "x" * 120] = runs["random"]
    page = visit(report(benchmark, runs).html, width)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_it_works_in_a_notebook_s_frame(visit):
    shown = report("nev", two_runs("nev")[1])._repr_html_()
    frame = visit(f"<!doctype html>{shown}").frame_locator("iframe")
    frame.locator("nav a", has_text="Mistakes").click()
    frame.locator("#kind").select_option("done")
    assert set(frame.locator("#list .kind").all_inner_texts()) == {"done"}
