"""Reading Flow Skills. It needs no browser."""

import json

import pytest
from datasets import load_dataset

import nev_bench
from nev_bench import BenchError, BenchWarning

FLOW = """---
start: http://localhost:8000/shop?item={{item}}
inputs: {Item: Café mug, code: 007, at: 18:00, gift: no}
must_have: Your basket; {{item}}|Cup
---

# Buy something

1. Add the {{item}}.
   Done when: the {{ITEM}} is in the basket.
2. Pay. Done when: it says "Thanks".
"""


def requests_of(path):
    return [json.loads(text) for text in nev_bench.load(flows=path, split="test")["request"]]


def saved(folder, text, name="buy.md"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def test_a_flow_has_its_inputs_filled_in_and_as_written(tmp_path):
    assert requests_of(saved(tmp_path, FLOW)) == [
        {
            "start": "http://localhost:8000/shop?item=Caf%C3%A9%20mug",
            "hosts": [],
            "dialogs": "dismiss",
            "inputs": {"Item": "Café mug", "code": "007", "at": "18:00", "gift": "no"},
            "secrets": [],
            "steps": [
                ["Add the Café mug.", "the Café mug is in the basket."],
                ["Pay.", 'it says "Thanks".'],
            ],
            "check": {
                "must_have": [["Your basket"], ["Café mug", "Cup"]],
                "must_not_have": [],
                "blocked_at": None,
            },
        }
    ]


@pytest.mark.parametrize(
    "variant",
    [
        FLOW.encode("utf-8-sig"),
        FLOW.encode("utf-16"),
        FLOW.replace("\n", "\r\n"),
        FLOW.replace("\n", "\r"),
        FLOW.replace("|Cup", "|Cup  # either will do"),
        FLOW.replace("must_have:", "# a comment\nmust_have: # another\n "),
        "\n\n" + FLOW.replace("\n", "\n\n"),
        FLOW.replace("\n", "  \n"),
        FLOW.replace("1. ", "1) ").replace("2. ", "1) "),
        FLOW.replace("Done when:", "**Done when:**"),
        FLOW.replace("   Done when:", "   - _done when_:"),
        FLOW.replace("   Done when:", "Done when:"),
        FLOW.replace("Add the ", "Add\n   the "),
        FLOW.removesuffix("\n"),
        FLOW + "\nSome notes.\n\n```\n3. Not a step\n```\n<!--\n4. Nor this\n-->\n",
        FLOW + "## Notes\n- a bullet\n",
    ],
)
def test_how_it_was_saved_changes_nothing(tmp_path, variant):
    assert requests_of(saved(tmp_path, variant, "other.md")) == requests_of(saved(tmp_path, FLOW))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("---\nstart", "# Title\n---\nstart", "does not start with a header"),
        ("must_have", "must_has", "Did you mean `must_have`"),
        ("must_have: Your basket; {{item}}|Cup", "", "`must_have`: it is missing"),
        ("Your basket; {{item}}|Cup", "{{item}}", "line 4: the header is not valid YAML"),
        ("Your basket; {{item}}|Cup", "\n  - Total: 3", "quotes around one with a colon"),
        ("Your basket;", "Order #12;", "line 4: YAML ends the value 'Order' at the `#`"),
        ("code: 007", "code: 1,000", "line 3: YAML ends the value '1' at the `,`"),
        ("Cup\n", "{{key}}\nsecrets: key\n", "may stand only in a step"),
        ("|Cup", "|", "a phrase is empty"),
        ("must_have", "start: x\nmust_have", "line 4: 'start' stands twice"),
        ("http://localhost:8000", "localhost:8000", "with http://"),
        ("localhost:8000", "me:pw@localhost", "holds a login"),
        ("localhost:8000", "localhost:99999", "names no host"),
        ("must_have", "hosts: ['*']\nmust_have", "names no host"),
        ("must_have", "folder: absent\nmust_have", "is not a folder"),
        ("must_have", "folder: .\nmust_have", "beside `folder`"),
        ("must_have", "ends: stuck\nmust_have", "Choose done or blocked"),
        ("must_have", "secrets: {key: hunter2}\nmust_have", "takes names alone"),
        ("must_have", "secrets: [item]\nmust_have", "stands twice"),
        ("{Item: Café mug, code: 007, at: 18:00, gift: no}", "[item]", "give each its value"),
        ("{{ITEM}}", "{{colour}}", "none for '{{colour}}'"),
        (" Done when: it says", " It says", "line 11: a step needs"),
        ("2. Pay.", "\n- Pay.", "line 12: this `Done when:` is in no numbered step"),
        ("2. Pay.", "2.Pay.", "line 9: a step needs"),
        ("# Buy", "x" * 2**18, "the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    with pytest.raises(BenchError, match=message) as raised:
        requests_of(saved(tmp_path, FLOW.replace(old, new)))
    assert "buy.md" in str(raised.value)
    assert not any(secret in str(raised.value) for secret in ("hunter2", "pw@"))


def test_a_folder_holds_files_and_skills_and_each_set_of_inputs_is_a_row(tmp_path):
    sets = FLOW.replace(
        "{Item: Café mug, code: 007, at: 18:00, gift: no}", "[{item: a}, {item: b}]"
    )
    saved(tmp_path, sets)
    saved(tmp_path, FLOW, "pay/SKILL.md")
    saved(tmp_path, "About these flows", "README.md")
    ds = load_dataset("nev-bench", "flows", flows=tmp_path, split="test")
    assert ds["id"] == ["buy/1", "buy/2", "pay/1"]
    saved(tmp_path, FLOW, "pay.md")
    with pytest.raises(BenchError, match="also named 'pay'"):
        requests_of(tmp_path)


def test_an_unread_key_and_an_open_password_are_warned_of(tmp_path):
    with pytest.warns(BenchWarning) as said:
        requests_of(
            saved(tmp_path, FLOW.replace("code", "password").replace("start", "x: 1\nstart"))
        )
    assert ["'x'" in str(said[0].message), "`secrets`" in str(said[1].message)] == [True, True]


def test_the_shipped_flows_are_the_demo_and_name_no_path():
    ds = nev_bench.load("flows", "test")
    assert ds[:] == nev_bench.load("flows", "test", data_dir=nev_bench.DEMO)[:]
    assert len(set(ds["flow"])) >= 12
    assert set(ds["expects"]) == {"done", "blocked"}
    assert "shipped" not in json.dumps(ds[:])
