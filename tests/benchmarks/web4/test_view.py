"""An item's view and its mistakes."""

from nevkit.core.views import Drawing
from tests.support.web4 import DEMO, TASK, answers_to, judged, rows_of

FERRY = [row for row in rows_of(DEMO) if row.columns["site"] == "ferry"]
STORM = next(n for n, row in enumerate(FERRY) if "morning,weather=stormy" in row.id)


def parts(row, verdict):
    return {part.title: part for part in TASK.view(row, verdict)}


def test_without_a_verdict_it_shows_what_is_asked_and_right():
    shown = parts(FERRY[STORM], None)
    assert list(shown) == ["", "Labels", "Invariants", "Sources asked about"]
    assert ["A.relevance:storm-notice", "yes"] in shown["Labels"].lines
    assert shown["Invariants"].lines == [["crossings is on the page"]]


def test_the_drawing_says_who_decided_each_block():
    predictions = [[answers_to(row)] * 2 for row in FERRY]
    del predictions[STORM][0]["A.relevance:island-photos"]
    del predictions[STORM][0]["A.relevance:storm-notice"]
    shown = parts(FERRY[STORM], judged(FERRY, predictions)[STORM])
    assert isinstance(shown["Planned page"], Drawing)
    drawn = {
        region: [(block.label, block.decided_by) for block in blocks]
        for region, blocks in shown["Planned page"].regions
    }
    assert drawn == {
        "hero": [("storm-notice", "rule")],
        "primary": [("crossings", "engine")],
        "secondary": [("island-photos", "default")],
        "aside": [],
        "footer": [],
    }
    assert shown["Left out"].body == "breakfast-on-board: not relevant, by the engine"


def test_one_item_alone_shows_the_engines_own_page_and_says_so():
    row = FERRY[STORM]
    (verdict,) = judged([row], [answers_to(row, right=False)])
    assert any("too few to fit" in getattr(part, "body", "") for part in TASK.view(row, verdict))
    labels = {line[0]: line[3:] for line in parts(row, verdict)["Labels"].lines}
    assert labels["A.relevance:island-photos"][::2] == ["engine", "unmet"]


def test_a_right_engine_has_no_mistakes():
    verdicts = judged(FERRY, list(map(answers_to, FERRY)))
    assert [TASK.mistakes(*pair) for pair in zip(FERRY, verdicts, strict=True)] == [[]] * 8


def test_a_wrong_answer_is_a_mistake_even_where_the_rules_hid_it():
    verdict = judged(FERRY, [answers_to(row, right=False) for row in FERRY])[STORM]
    first, *others = TASK.mistakes(FERRY[STORM], verdict)
    assert (first.kind, first.site, first.right, len(others)) == ("A.relevance", "ferry", "yes", 3)
    assert first.chosen == "no (confidence 1.00)"
    assert first.why == (
        "the right answer got no probability; its group is uncalibrated; the rules decided; "
        "the page still meets the label"
    )


def test_a_right_answer_lost_to_rounding_and_a_broken_invariant_are_explained():
    museum = [row for row in rows_of(DEMO) if row.columns["site"] == "museum"]
    verdicts = judged(museum, [answers_to(row, sure=0.95) for row in museum])
    whys = [m.why for pair in zip(museum, verdicts, strict=True) for m in TASK.mistakes(*pair)]
    assert any(
        "the answer was right; its confidence, 0.8999999999999999, is below" in why for why in whys
    )
    verdicts = judged(museum, [None] * len(museum))
    found = [m for pair in zip(museum, verdicts, strict=True) for m in TASK.mistakes(*pair)]
    whys = {m.right: m.why for m in found if m.kind == "invariant"}
    assert whys["getting-there is shown as route-button"] == (
        "the default decided the component of getting-there"
    )
