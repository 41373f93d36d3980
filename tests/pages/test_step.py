"""`nev_bench.step`: a user's own page as a request, or as a labelled record."""

import json
import pickle

import pandas as pd
import pytest
from selectolax.lexbor import LexborHTMLParser

import nev_bench
from nev_bench import BenchError, BenchWarning, step

PAGE = """<title>Café</title><h1>Book a table</h1>
<label>Name <input id=name></label>
<label for=time>Time</label><select id=time><option>18:00<option>19:00</select>
<label id=terms><input type=checkbox> Agree</label>
<button id=book><span>Book</span></button><button id=off disabled>Pay</button>"""
INPUTS = {"guest": "Ada", "time": "19:00"}


def labels(record):
    return {name: question["label"] for name, question in record["questions"].items()}


def test_a_request_asks_every_question_and_holds_no_label():
    request = step("Book", PAGE, inputs=INPUTS, recent_actions=list("abcdefgh"), url="/book")
    assert request["state"] == {
        "elements": [
            {"index": "1", "name": "Name", "role": "textbox"},
            {"index": "2", "name": "Time", "role": "combobox", "value": "18:00"},
            {"index": "3", "name": "Agree", "role": "checkbox", "checked": False},
            {"index": "4", "name": "Book", "role": "button"},
        ],
        "page": {
            "content": ["heading: Book a table", "button: Pay"],
            "title": "Café",
            "url": "/book",
        },
        "recent_actions": list("cdefgh"),
    }
    assert {name: list(q["criteria"]) for name, q in request["questions"].items()} == {
        "done": ["false", "true"],
        "operation": ["FILL", "SELECT", "CLICK", "BLOCKED"],
        "fill_target": ["1"],
        "select_target": ["2"],
        "click_target": ["3", "4"],
        "value_1": ["guest", "time"],
        "value_2": ["guest", "time"],
    }
    assert list(request) == ["state", "questions"]
    assert '"label"' not in json.dumps(request)
    assert pickle.loads(pickle.dumps(request)) == request


def test_the_wording_is_upstreams(reference):
    theirs = json.loads((reference / "nev" / "question_wording.json").read_bytes())
    questions = step("Book", PAGE, inputs=INPUTS, condition="It is booked")["questions"]
    field = theirs["formats"]["element"].format(index=1, role="textbox", name="Name")
    for name in ("done", "operation"):
        assert questions[name]["instructions"]["question"] == theirs[name]["question"]
        assert questions[name]["criteria"] == theirs[name]["criteria"]
    assert questions["done"]["instructions"]["condition"] == "It is booked"
    assert questions["fill_target"] == {
        "type": "choice",
        "instructions": {
            "question": theirs["target"]["question"].format(operation="FILL"),
            "step": "Book",
        },
        "criteria": {"1": field},
    }
    asked = questions["value_1"]["instructions"]["question"]
    assert asked == theirs["value"]["question"].format(element=field)


@pytest.mark.parametrize("answer", [4, "4", {"type": "choice", "choice": "4"}])
def test_an_answer_maps_back_to_its_element(answer):
    element = step("Book", PAGE).element(answer)
    assert (element.role, element.name, element.node.get("id")) == ("button", "Book", "book")
    assert [node.id for node in LexborHTMLParser(PAGE).css(element.selector)] == ["book"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"target": 4}, {"operation": "CLICK", "click_target": "4"}),
        ({"target": "#book span"}, {"operation": "CLICK", "click_target": "4"}),
        ({"target": "#terms", "operation": "click"}, {"operation": "CLICK", "click_target": "3"}),
        (
            {"target": "label[for=time]", "value": "19:00"},
            {"operation": "SELECT", "select_target": "2", "value_2": "time"},
        ),
        (
            {"target": "#name", "value": "guest", "done": False},
            {"done": False, "operation": "FILL", "fill_target": "1", "value_1": "guest"},
        ),
        ({"operation": "BLOCKED"}, {"operation": "BLOCKED"}),
        ({"done": True}, {"done": True}),
    ],
)
def test_a_record_asks_only_what_is_labelled(given, expected):
    assert labels(step("Book", PAGE, inputs=INPUTS, **given)) == expected


def test_records_load_and_score():
    records = [
        step("Confirm", PAGE, target=["#book", 3], url="https://cafe.example/a", meta={"id": "a"}),
        step("Enter the name", PAGE, inputs=INPUTS, target=1, value="Ada"),
    ]
    ds = nev_bench.load(records=records, split="test")
    assert (ds[0]["id"], ds[0]["website"], ds[1]["value"]) == ("a", "cafe.example", "Ada")
    answers = [{"operation": "CLICK", "click_target": 3}, {"operation": "CLICK"}]
    assert nev_bench.score(answers, ds)["steps_fully_right"] == 0.5


def test_elements_keep_their_indexes_and_map_back():
    items = [
        {"role": "button", "name": "Pay", "index": 7, "disabled": True},
        {"role": "Link", "name": "Home", "index": 9, "handle": object()},
    ]
    request = step("Go home", elements=items, content=["heading: Shop"], title="Shop")
    assert request["state"]["elements"] == [{"index": "9", "name": "Home", "role": "link"}]
    assert request.element(9).node is items[1]


def test_the_gaps_that_pandas_fills_are_absent():
    items = [
        {"role": "checkbox", "name": "Agree", "checked": True, "within": "Terms"},
        {"role": "button", "name": "Pay", "disabled": True},
        {"role": "spinbutton", "name": "Seats", "value": 2},
    ]
    padded = pd.DataFrame(items).to_dict("records")
    assert step("Pay", elements=padded) == step("Pay", elements=items)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_page_reads_like_its_text(tmp_path, encoding):
    path = tmp_path / "page.html"
    path.write_bytes(PAGE.replace("\n", "\r\n").encode(encoding))
    assert step("Book", path) == step("Book", path.read_bytes()) == step("Book", PAGE)


@pytest.mark.parametrize("wrapped", ["<html><body>{}</body></html>", "<div>{}</div>"])
def test_mind2webs_dialect_is_recognised(wrapped):
    page = wrapped.format('<a backend_node_id="4"/><button aria_label="Go" backend_node_id="5"/>')
    record = step("Go", page, target='[backend_node_id="5"]')
    assert record["questions"]["click_target"]["criteria"] == {
        "1": '[1] link ""',
        "2": '[2] button "Go"',
    }
    assert labels(record)["click_target"] == "2"


def test_too_many_options_are_warned_about():
    with pytest.warns(BenchWarning, match="256 options"):
        request = step("Go", "<button>Go</button>" * 256)
    assert len(request["state"]["elements"]) == 256


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"instruction": " "}, "instruction: it is empty"),
        ({"html": None}, "either html=, page= or elements="),
        ({"elements": []}, "either html=, page= or elements="),
        ({"html": "page.html"}, "is not HTML"),
        ({"html": "<div>" * 600}, "levels deep"),
        ({"html": '<html backend_node_id="1"><a></html>'}, "does not parse"),
        ({"html": None, "elements": [{"name": "Go"}]}, r"elements\[0\].* has no role"),
        ({"html": None, "elements": [{"role": "tab", "index": 1}] * 2}, "index 1 is taken"),
        ({"html": None, "elements": [{"role": "tab", "disabled": "no"}]}, "not a boolean"),
        ({"html": None, "elements": [{"role": "tab"}], "target": "#a"}, "needs html="),
        ({"inputs": {"guest": None}}, "'guest' has no value"),
        ({"recent_actions": [{"op": "CLICK"}]}, r"recent_actions\[0\]"),
        ({"target": 9}, "no element 9"),
        ({"target": []}, "list is empty"),
        ({"target": "#none"}, "matches nothing"),
        ({"target": "#off"}, "hidden, disabled or not interactive"),
        ({"target": "input"}, "matches 2 elements"),
        ({"target": "a[["}, "cannot be read"),
        ({"target": 1, "operation": "CLICK"}, "takes FILL, not CLICK"),
        ({"operation": "TYPE"}, "Choose from: CLICK, FILL"),
        ({"operation": "CLICK"}, "needs a target"),
        ({"target": 4, "value": "Ada"}, "only a FILL or a SELECT"),
        ({"target": 1, "value": "Bo"}, "neither the name nor the text"),
        ({"done": "no"}, "not a boolean"),
        ({"done": True, "meta": "shop"}, "not a dict"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(BenchError, match=message):
        step(**{"instruction": "Book", "html": PAGE, "inputs": INPUTS} | given)


def test_a_click_handler_around_a_label_or_a_disabled_control_is_not_their_target():
    page = "<div onclick=f()><label for=n><b>Name</b></label><input id=n>"
    page += "<button disabled><i>Pay</i></button><u>Open</u></div>"
    for selector in ("label", "b"):
        assert labels(step("x", html=page, target=selector)) == {
            "operation": "FILL",
            "fill_target": "2",
        }
    assert labels(step("x", html=page, target="u"))["click_target"] == "1"
    for selector in ("button", "i"):
        with pytest.raises(BenchError, match="hidden, disabled"):
            step("x", html=page, target=selector)
