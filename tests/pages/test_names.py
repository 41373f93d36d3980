"""Roles and accessible names, as the W3C computes them and as Chromium gives them."""

import pytest

from nev_bench import step
from tools.fixtures.mind2web_chromium import chromium, controls_of

BOX = "<label><input type=checkbox>Print {} copies</label>"
SPRITE = "<svg style=display:none><symbol id=p><title>Pin</title><path d=M0,0h5v5z /></svg>"
CASES = {
    "text field in a label": (
        BOX.format("<input title=n value=2>"),
        "checkbox: Print 2 copies",
        "textbox: n",
    ),
    "empty field in a label": (
        BOX.format("<input aria-label=n>"),
        "checkbox: Print n copies",
        "textbox: n",
    ),
    "select in a label": (
        BOX.format("<select><option>no<option selected>two</select>"),
        "checkbox: Print two copies",
        "combobox: ",
    ),
    "slider in a label": (
        BOX.format("<b role=slider aria-valuenow=3 aria-valuetext=few></b>"),
        "checkbox: Print few copies",
        "slider: ",
    ),
    "password in a label": (
        BOX.format("<input type=password value=abc>"),
        "checkbox: Print ••• copies",
        "textbox: ",
    ),
    "button in a label": ("<label>Pay <button>now</button></label>", "button: Pay"),
    "label of a disabled field": ("<label>From <input disabled><input></label>", "textbox: "),
    "label of what takes none": ("<label for=a>No</label><b role=tab id=a>Yes</b>", "tab: Yes"),
    "named by an image": ("<img id=a alt=Zoom><button aria-labelledby=a></button>", "button: Zoom"),
    "named by a button": (
        "<input aria-labelledby=a><input id=a type=submit value=Find>",
        "textbox: Find",
        "button: Find",
    ),
    "named by a title": ("<p id=a title=Up></p><button aria-labelledby=a>x</button>", "button: Up"),
    "named by its own value": (
        "<input id=a value=5 aria-labelledby='a b'><i id=b>kg</i>",
        "textbox: 5 kg",
    ),
    "child named by another": ("<a href=#><i aria-labelledby=a>x</i></a><p id=a>Map", "link: Map"),
    "icon from a sprite": (
        SPRITE + "<button><svg><use xlink:href='#p'/></svg>it</button>",
        "button: Pin it",
    ),
    "icon with a description": (
        "<a href=#><svg><desc>Red</desc><text>Up</text></svg></a>",
        "link: Up",
    ),
    "title of an inner image": ("<button><i role=img title=Bin></i></button>", "button: Bin"),
    "decorative image": (
        "<a href=#><img alt=Dot role=none>Top<img alt='' title=Dot></a>",
        "link: Top",
    ),
    "submenu": (
        "<ul role=menu><li role=menuitem>Edit<ul role=menu><li role=menuitem>Cut",
        "menuitem: Edit",
        "menuitem: Cut",
    ),
    "branch": (
        "<ul role=tree><li role=treeitem>src<ul role=group><li role=treeitem>a.py",
        "treeitem: src",
        "treeitem: a.py",
    ),
    "owned element": ("<button aria-owns=a>Open</button><span id=a>all</span>", "button: Open all"),
    "text from CSS": (
        "<style>a::before {content: 'To '} a:after {content: attr(rel)}</style>"
        "<a href=# rel=!>top</a>",
        "link: To top!",
    ),
    "alternative from CSS": (
        "<style>a::before {content: '*' / 'New'}</style><a href=#>lamp</a>",
        "link: New lamp",
    ),
    "submit with a title": ("<input type=submit title=Send>", "button: Submit"),
    "button with only a value": ("<button value=7></button>", "button: "),
    "role before a control's": ("<b role='heading tab'>A</b><b role='unknown tab'>B</b>", "tab: B"),
    "role that replaces a link's": (
        "<a href=# role='img link'>A</a><a href=# role='none tab'>B</a>",
        "link: B",
    ),
}


def listed(markup):
    return [f"{e['role']}: {e['name']}" for e in step("Go", markup)["state"]["elements"]]


@pytest.mark.parametrize("case", CASES)
def test_roles_and_names(case):
    markup, *expected = CASES[case]
    assert listed(markup) == expected


@pytest.mark.browser
def test_chromium_gives_the_same():
    with chromium() as tab:
        for markup, *expected in CASES.values():
            controls = sorted(controls_of(tab, f"<!doctype html>{markup}")[0].items())
            assert [f"{role}: {name}" for _, (role, name) in controls] == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<a href=#><article><h2>News</h2></article></a>", "link: News"),
        ("<label for=a hidden>Find</label><input id=a>", "textbox: Find"),
        ("<button role=gridcell>14</button>", "button: 14"),
    ],
)
def test_a_control_is_not_left_nameless_or_unlisted_for_chromiums_sake(markup, expected):
    assert listed(markup) == [expected]


def test_references_in_a_circle_end():
    page = "<button id=a aria-owns=a><svg id=s><use href=#s /></svg><i aria-labelledby=i id=i>Go"
    assert listed(page) == ["button: Go"]
