"""What the reader makes of ordinary HTML and of Mind2Web's dialect."""

import pytest

from nevkit.core.errors import BenchError
from nevkit.pages import sheets
from nevkit.pages.content import content_of
from nevkit.pages.dialects import Html, Marks, Mind2Web
from nevkit.pages.html import parse_html
from nevkit.pages.reader import read_elements, title_of
from nevkit.pages.snapshot import parse_snapshot


def html(markup):
    return Html(parse_html(markup))


def dialect(markup, **marks):
    return Mind2Web(parse_snapshot(f"<html><body>{markup}</body></html>"), Marks(**marks))


def listed(page):
    return [f"{element.role}: {element.name}" for element in read_elements(page)]


def label(text):
    return f"<label><text>{text}</text></label>"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<a href=/>Home</a><a>Anchor</a>", ["link: Home"]),
        ("<button>Pay <b>n</b>ow<div>$4</div></button>", ["button: Pay now $4"]),
        ("<button aria-label=Close>x</button>", ["button: Close"]),
        (
            "<p id=a>Ship</p><p id=b hidden>to</p><input aria-labelledby='a b'>",
            ["textbox: Ship to"],
        ),
        ("<label for=e>Mail</label><input id=e placeholder=you>", ["textbox: Mail"]),
        ("<label>Size <select><option>S</select></label>", ["combobox: Size"]),
        ("<input type=search placeholder=Find>", ["searchbox: Find"]),
        ("<input type=number title=Seats><input type=hidden>", ["spinbutton: Seats"]),
        ("<input role=combobox aria-label=City>", ["textbox: City"]),
        ("<input type=submit><input type=button value=Go>", ["button: Submit", "button: Go"]),
        ("<a href=/><img alt=Logo></a>", ["link: Logo"]),
        ("<button>\ue900  Save\n all</button>", ["button: Save all"]),
        ("<span role='x tab'>One</span><b onclick=f()>Two</b>", ["tab: One", "generic: Two"]),
        ("<div contenteditable aria-label=Note>Hi</div>", ["textbox: Note"]),
        ("<details><summary>More</summary><a href=/>In</a></details>", ["button: More"]),
        (f"<button>{'a' * 500}</button>", [f"button: {'a' * 119}…"]),
    ],
)
def test_roles_and_names_in_html(markup, expected):
    assert listed(html(markup)) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "<button disabled>x</button>",
        "<fieldset disabled><p><input></p></fieldset>",
        "<div aria-disabled=true><a href=/>x</a></div>",
        "<div hidden><button>x</button></div>",
        "<div aria-hidden=true><button>x</button></div>",
        "<div inert><button>x</button></div>",
        "<dialog><button>x</button></dialog>",
        "<template><button>x</button></template>",
        "<p style='visibility: hidden'><button>x</button></p>",
        "<style>.menu p {display: none}</style><div class=menu><p><button>x</button></div>",
        "<style>i {display: none !important}</style><i style='display: block' role=tab>x</i>",
        "<style>@media (min-width: 40em) {i {display: none}}</style><i role=tab>x</i>",
        "<style>i[title~=a] {display: none}</style><i role=tab title='a b'>x</i>",
    ],
)
def test_what_is_hidden_or_disabled_is_not_listed(markup):
    assert listed(html(markup + "<button>Shown</button>")) == ["button: Shown"]


@pytest.mark.parametrize(
    "css",
    [
        "@media (max-width: 600px) {button {display: none}}",
        "@media print {button {display: none}}",
        "button {display: none} #b {display: block}",
        "button::after {display: none}",
        "p {visibility: hidden} button {visibility: visible}",
        "button:nonsense( {display: none",
    ],
)
def test_rules_that_do_not_hide(css):
    assert listed(html(f"<style>{css}</style><p><button id=b>Go</button>")) == ["button: Go"]


def test_values_and_checked_states():
    page = html(
        "<input value=Ada><input type=password value=abc><textarea>Hi  there</textarea>"
        "<select><option>S<option selected>M</select><input type=checkbox checked>"
        "<input type=radio><b role=switch aria-checked=true></b><button value=1></button>"
    )
    assert [(element.value, element.checked) for element in read_elements(page)] == [
        *[(value, None) for value in ("Ada", "•••", "Hi there", "M")],
        *[(None, checked) for checked in (True, False, True, None)],
    ]


def test_repeated_names_are_set_apart_by_their_row():
    rows = "".join(f"<tr><td>{name}<td><div><button>Edit</button></div>" for name in ("Ann", "Bo"))
    elements = read_elements(html(f"<table>{rows}</table><p>Then <button>Save</button>"))
    assert [element.within for element in elements] == ["Ann Edit", "Bo Edit", None]


def test_content_holds_what_is_not_an_element():
    page = html(
        "<title>Shop</title><h1>Lamps</h1><p>In <b>stock</b></p><p>In stock</p><img alt=Lamp>"
        "<label>Count <input></label><button>Buy</button><p hidden>No</p><script>no()</script>"
        "<div role=alert><p>Sold out</p></div>"
    )
    assert title_of(page) == "Shop"
    assert content_of(page) == [
        *("heading: Lamps", "paragraph: In stock", "img: Lamp", "alert: Sold out")
    ]
    assert len(content_of(html("".join(f"<p>Line {n}" for n in range(500))))) == 120


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<a><text>No</text><text>href</text></a>", ["link: No href"]),
        ("<button><i/><text>Go</text></button><a/>", ["button: Go", "link: "]),
        ("<iframe><html><button aria_label='In'/></html></iframe>", ["button: In"]),
        ("<a><text>A</text><a><text>B</text></a></a>", ["link: A B", "link: B"]),
        (f"{label('From')}<div><input role='combobox' name='a'/></div>", ["textbox: From"]),
        (
            f"<input type='radio'/>{label('Yes')}<input type='radio'/>{label('No')}",
            ["radio: Yes", "radio: No"],
        ),
        (
            f"{label('Yes')}<input type='radio'/>{label('No')}<input type='radio'/>",
            ["radio: Yes", "radio: No"],
        ),
        (f"{label('A')}<input/><input name='b'/>", ["textbox: A", "textbox: b"]),
        (label("Alone"), ["label: Alone"]),
        ("<select name='s'><option><text>One</text></option></select>", ["combobox: s"]),
        ("<div role='combobox' title='Open'/>", ["button: Open"]),
        ("<a title='T'><img alt='A'/></a><a><img alt='A'/></a>", ["link: T", "link: A"]),
    ],
)
def test_roles_and_names_in_the_dialect(markup, expected):
    assert listed(dialect(markup)) == expected


def test_candidates_restore_what_cleaning_dropped():
    page = dialect(
        "<div backend_node_id='1' title='Card'/><div backend_node_id='2' title='Plain'/>"
        "<input backend_node_id='3' name='token'/><input backend_node_id='4' name='q'/>",
        roles={"1": "generic"},
        inputs={"4"},
    )
    assert listed(page) == ["generic: Card", "textbox: q"]


def test_the_deepest_pages_are_read_to_the_bottom():
    css = "<style>body div button, i:lang(de), i:disabled, :is(a ~ i) {float: left}</style>"
    assert listed(html(css + "<div>" * 500 + "<i></i>" * 2000 + "<button>Go")) == ["button: Go"]
    assert listed(dialect("<p>" * 2000 + "<a title='Go'/>" + "</p>" * 2000)) == ["link: Go"]


def test_css_that_costs_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_COMPARISONS", 10_000)
    with pytest.raises(BenchError, match="CSS takes more than 10,000 comparisons"):
        html("<style>b div div div p {display: none}</style>" + "<div>" * 100 + "<p>")


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        (".a { display: none; @media (width >= 48rem) { display: flex } }", "A B"),
        (".a { display: none; @media (width < 48rem) { display: flex } }", "B"),
        (".a { @media screen { display: none } display: block }", "A B"),
        (".menu { .a { display: none } }", "B"),
        (".menu, p { > .b, > i { display: none } }", "A"),
        ("a { &.b { display: none } }", "A"),
        (".a { .menu & { display: none } }", "B"),
        (".b { .a { display: none } }", "A B"),
    ],
)
def test_nested_css_applies(css, shown):
    body = "<div class=menu><a class=a href=/>A</a><a class=b href=/>B</a></div>"
    assert listed(html(f"<style>{css}</style>{body}")) == [f"link: {n}" for n in shown.split()]


def test_nested_css_that_multiplies_is_refused():
    with pytest.raises(BenchError, match="comparisons"):
        html("<style>a, b, i {" + "& &, & > &, & + & {" * 14 + "display: none</style>")


def test_what_is_folded_away_or_a_fallback_is_left_out():
    page = html(
        "<details>Placed<summary>More</summary>Paid</details><iframe><p>No frames</p></iframe>"
        "<video>Get <a href=/>the film</a></video><div popover><button>Close</button></div>"
        "<p style='visibility:hidden'>Gone <b style='visibility:visible'>Here</b> too</p>"
    )
    assert (listed(page), content_of(page)) == (["button: More"], ["paragraph: Here"])


def test_a_password_is_masked_in_both_dialects():
    pages = (
        html("<input type=password value=abc>"),
        dialect('<input type="password" input_value="abc"/>'),
    )
    assert [read_elements(page)[0].value for page in pages] == ["•••", "•••"]
