"""Where JavaScript differs from Python."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nevkit.benchmarks import javascript as js


def test_halves_round_up():
    assert [js.round_half_up(x) for x in (0.5, 2.5, -0.5, 0.49999999999999994)] == [1, 3, 0, 0]
    assert js.round_to(0.0625, 3) == js.to_fixed(0.0625, 3) == 0.063
    assert (js.round_to(0.3675, 3), js.to_fixed(0.3675, 3)) == (0.368, 0.367)


def test_an_emoji_counts_twice_and_can_be_cut_in_half():
    assert (js.length("a🍐"), js.cut("a🍐b", 3), js.cut("a🍐b", 2)) == (3, "a🍐", "a\ud83c")


def test_whitespace_is_javascripts():
    assert js.squeeze("\ufeff a\xa0\n b\x1c\x85") == "a b\x1c\x85"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (4250.0, "4250"),
        (-0.0, "0"),
        (1e21, "1e+21"),
        (1e-7, "1e-7"),
        (0.00001, "0.00001"),
        (float("inf"), "Infinity"),
        ([1.0, None, [True, "a"]], "1,,true,a"),
        ({}, "[object Object]"),
    ],
)
def test_values_as_text(value, text):
    assert js.to_text(value) == text


def test_stringify_lists_whole_number_keys_first_and_escapes_half_an_emoji():
    assert js.stringify({"b": [], "2": 1.0, "1": "é\ud83c"}) == '{"1":"é\\ud83c","2":1,"b":[]}'


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text('ab[{"\\'), inner),
    )
)
def test_json_agrees_with_pythons_where_the_languages_do(value):
    text = js.stringify(value, indent=2)
    assert text == json.dumps(value, indent=2, ensure_ascii=False)
    assert js.parse_json(text) == value


@pytest.mark.parametrize("text", ["NaN", "[Infinity]", "[" * 999 + "1,," + "]" * 999, "[" * 999])
def test_what_javascript_refuses_is_not_json(text):
    with pytest.raises(ValueError):  # noqa: PT011
        js.parse_json(text)


def test_json_of_any_depth_is_read():
    assert js.parse_json('{"a": ' + "[" * 9999 + "]" * 9999 + ', "b": "]"}')["b"] == "]"


@pytest.mark.parametrize(
    ("source", "flags", "text", "found"),
    [
        ("a$", "", "a\n", False),
        ("a$", "m", "a\nb", True),
        (r"\d|\w", "", "٣", False),
        (r"^\s$", "", "\ufeff", True),
        ("a.b", "", "a\rb", False),
        ("a[^]b", "i", "A\nB", True),
        ("a{,2}", "", "a{,2}", True),
        (r"(?<x>a)\k<x>", "", "aa", True),
    ],
)
def test_regular_expressions_mean_the_same(source, flags, text, found):
    assert bool(js.compile_regex(source, flags).search(text)) == found
