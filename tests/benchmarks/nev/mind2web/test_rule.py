"""The rebuild rule, one step at a time."""

import json

import pytest

from nevkit.benchmarks.nev.mind2web.rule import SkippedError, rebuild_step
from tools.fixtures.mind2web import MARKER, row_of

GO = "<a href=#>Help</a><button data-is=target>Go</button>"
FORM = "<input type=text title=From data-is=from><input type=text title=To data-is=to>" + GO
TRIP = [
    "[textbox]  From -> TYPE: Oslo",
    "[textbox]  To -> TYPE: Bergen: centre",
    "[button]  Go -> CLICK",
    "[link]  Receipt -> CLICK",
]


def accepted(record):
    questions = record["questions"]
    asked = questions[f"{questions['operation']['label'].lower()}_target"]
    return [asked["criteria"][index] for index in asked.get("accept", [asked["label"]])]


@pytest.mark.parametrize(
    ("html", "action", "expected"),
    [
        (GO, "CLICK", ['[2] button "Go"']),
        ("<a href=#><b><i data-is=target>Go</i></b></a>", "CLICK", ['[1] link "Go"']),
        ("<li data-is=target>1. <a href=#>Go</a></li>", "CLICK", ['[1] link "Go"']),
        ("<div onclick=f() data-is=target>Go</div>", "CLICK", ['[1] generic "Go"']),
        ("<input type=radio><label data-is=target>Go</label>", "CLICK", ['[1] radio "Go"']),
        ("<label data-is=target>To</label><input>", "TYPE: x", ['[1] textbox "To"']),
        ("<input role=combobox title=To data-is=target>", "TYPE: x", ['[1] textbox "To"']),
        ("<select title=At data-is=target><option>x</select>", "SELECT: x", ['[1] combobox "At"']),
        (
            "<a href=# data-is=target>Here</a><input data-is=target>" + GO,
            "CLICK",
            ['[1] link "Here"', '[4] button "Go"'],
        ),
    ],
)
def test_the_target_and_its_alternatives(html, action, expected):
    assert accepted(rebuild_step(row_of(html, f"[x]  x -> {action}"), "goal")) == expected


def test_a_top_level_positive_comes_first():
    row = row_of("<a href=# data-is=target>Here</a>" + GO)
    inner = json.loads(row["pos_candidates"][0]) | {"is_top_level_target": False}
    row["pos_candidates"][0] = json.dumps(inner)
    assert accepted(rebuild_step(row, "goal")) == ['[3] button "Go"', '[1] link "Here"']


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (row_of(GO) | {"cleaned_html": None}, "no page"),
        (row_of(GO) | {"cleaned_html": "<html><a></html>"}, "page does not parse"),
        (row_of(GO) | {"cleaned_html": "<p>" * 3000 + "</p>" * 3000}, "page nested too deeply"),
        (row_of(GO) | {"cleaned_html": "<html/>"}, "target not in the page"),
        (row_of(GO) | {"operation": "{"}, "malformed labels"),
        (row_of(GO) | {"target_action_index": "4"}, "malformed labels"),
        (row_of(GO) | {"action_reprs": "[button]  Go -> CLICK"}, "malformed labels"),
        (row_of(GO, reprs=["?", TRIP[2]], position=1), "malformed labels"),
        (row_of(GO, "[button]  Go -> HOVER"), "HOVER or ENTER"),
        (row_of(GO, "[button]  Go -> ENTER"), "HOVER or ENTER"),
        (row_of(GO, target="none"), "no positive candidate"),
        (row_of("<p data-is=target>Go</p><a href=#>Help</a>"), "target not interactive"),
        (row_of(f"<div data-is=target>{FORM}</div>", TRIP[0]), "operation mismatch"),
        (row_of("<input type=text data-is=target>"), "operation mismatch"),
        (row_of("<button data-is=target></button>"), "target has no name"),
    ],
)
def test_a_step_without_a_record_has_a_reason(row, reason):
    with pytest.raises(SkippedError, match=f"^{reason}$"):
        rebuild_step(row, "explicit")


def test_the_two_wordings():
    row = row_of(FORM, target="to", reprs=TRIP, position=1)
    steps = [
        rebuild_step(row, variant)["questions"]["operation"]["instructions"]["step"]
        for variant in ("explicit", "goal")
    ]
    assert steps == ['Type "Bergen: centre" into the textbox "To".', row["confirmed_task"]]


def test_a_description_that_is_not_unique_is_flagged():
    rows = (row_of(GO), row_of(GO + "<button>Go</button>"), row_of(GO + GO))
    assert [rebuild_step(r, "explicit")["_meta"]["ambiguous"] for r in rows] == [False, True, False]


def test_history_is_the_six_actions_before_the_step():
    reprs = [*(f"[a]  Page {n} -> CLICK" for n in range(10)), "an entry of another shape"]
    record = rebuild_step(row_of(GO, reprs=reprs, position=8), "goal")
    assert record["state"]["recent_actions"] == [
        f'CLICK link "Page {n}" → effect: unknown' for n in range(2, 8)
    ]


def test_a_value_is_asked_only_where_the_task_offers_two():
    assert list(rebuild_step(row_of(FORM, TRIP[0], target="from"), "goal")["questions"]) == [
        *("operation", "fill_target")
    ]
    asked = rebuild_step(row_of(FORM, target="from", reprs=TRIP), "goal")["questions"]["value_1"]
    assert list(asked["criteria"].values()) == ["Bergen: centre", "Oslo"]
    assert asked["criteria"][asked["label"]] == "Oslo"


@pytest.mark.parametrize(
    ("targets", "reprs"), [(("from", "to"), TRIP), (("target", "card"), TRIP[2:])]
)
def test_a_goal_request_is_the_same_whichever_element_is_the_target(targets, reprs):
    page = FORM + "<div onclick=f() data-is=card>Card</div>"
    requests = []
    for target in targets:
        row = row_of(page, target=target, reprs=reprs, id="one")
        record = rebuild_step(row | {"cleaned_html": row["raw_html"]}, "goal")
        for question in record["questions"].values():
            question.pop("label", None)
        requests.append(json.dumps([record["state"], record["questions"]]))
    assert requests[0] == requests[1]
    assert MARKER not in requests[0]
    assert "Receipt" not in requests[0]
