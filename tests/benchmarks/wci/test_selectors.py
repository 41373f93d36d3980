"""The selector language without a browser. test_browser.py holds Chromium to the same table."""

from contextlib import suppress

import pytest
from cssselect import HTMLTranslator
from hypothesis import given, settings
from hypothesis import strategies as st

from nevkit.benchmarks.wci.selectors import (
    InvalidSelectorError,
    SelectorError,
    UnsupportedError,
    faults,
    select,
    select_standard,
)
from tests.support.wci import tree_of
from tests.support.wci_selectors import FOUND, INVALID, NEED_A_BROWSER, PAGE

TREE = tree_of(PAGE)


def ids(selector):
    return " ".join(TREE.elements[number].get("id") for number in select(TREE, selector))


@pytest.mark.parametrize("selector", FOUND)
def test_a_selector_finds(selector):
    assert ids(selector) == FOUND[selector]


@pytest.mark.parametrize("selector", INVALID)
def test_an_invalid_selector_is_an_error(selector):
    with pytest.raises(InvalidSelectorError):
        ids(selector)


@pytest.mark.parametrize("selector", NEED_A_BROWSER)
def test_what_needs_a_browser_is_never_guessed(selector):
    with pytest.raises(UnsupportedError, match="browser"):
        ids(selector)


@pytest.mark.parametrize("selector", ['button:has-text("Save")', "text=Save", "> body", "a >> b"])
def test_standard_css_lacks_playwrights_additions(selector):
    with pytest.raises(InvalidSelectorError):
        select_standard(TREE, selector)


@pytest.mark.parametrize(
    "selector",
    [
        r"text=/(.*)*(.*)*(.*)*\1\2\3[!?]/",
        "text=/((a{1000}){1000}){1000}/",
        "xpath=" + "//*[count(" * 9 + "//*" + ")]" * 9,
        "xpath=//*[concat(" + ".," * 5000 + ".)]",
        "p," * faults.MAX_LENGTH + "p",
    ],
    ids=["backtracking", "repeats", "nested paths", "long path", "long list"],
)
def test_a_costly_selector_is_given_up_and_spoils_no_other(monkeypatch, selector):
    tree = tree_of(f"<p>{'ab ' * 100}</p>" * 30)
    with monkeypatch.context() as patch:
        patch.setattr(faults, "MAX_SECONDS", 0.3)
        with pytest.raises(faults.TooCostlyError):
            select(tree, selector)
    assert ids("xpath=//h2") == "h"


def test_descendant_chains_do_not_backtrack():
    assert select(tree_of("<div>" * 60), "p " + "div " * 30) == []


def test_xpath_reads_no_file(tmp_path):
    (tmp_path / "own.xml").write_text("<p/>")
    for function in ("document", "doc"):
        with pytest.raises(InvalidSelectorError):
            ids(f"xpath={function}('{(tmp_path / 'own.xml').as_uri()}')//p")


COMPOUNDS = st.tuples(
    st.sampled_from(["*", "div", "p", "button", "input"]),
    st.lists(
        st.sampled_from(
            [
                *(".card", ".btn", "#top", "[type]", '[id^="t"]', "[data-tags~=x]", ":empty"),
                *(":first-child", ":last-child", ":nth-child(2n+1)", ":not(.btn)", ":not([id])"),
            ]
        ),
        max_size=2,
    ).map("".join),
).map("".join)
CHAINS = st.tuples(
    st.lists(st.tuples(COMPOUNDS, st.sampled_from(" >+~")).map("".join), max_size=2).map("".join),
    COMPOUNDS,
).map("".join)


@given(st.lists(CHAINS, min_size=1, max_size=3).map(", ".join))
def test_plain_css_agrees_with_cssselect(selector):
    found = TREE.elements[0].xpath(HTMLTranslator().css_to_xpath(selector))
    numbers = [TREE.numbers[element] for element in found]
    assert select(TREE, selector) == select_standard(TREE, selector) == numbers


@given(COMPOUNDS)
def test_not_is_the_complement(selector):
    both = select(TREE, selector) + select(TREE, f":not({selector})")
    assert sorted(both) == list(range(len(TREE.elements)))


@pytest.mark.slow
@settings(max_examples=600)
@given(
    st.sampled_from([*FOUND, *INVALID]),
    st.integers(0, 30),
    st.integers(0, 3),
    st.text("()[]{}\"'\\/:,>+-*|=&?n1 \0\n\ud800", max_size=3),
)
def test_a_mangled_selector_gives_matches_or_a_selector_error(selector, at, dropped, added):
    for engine in (select, select_standard):
        with suppress(SelectorError):
            found = engine(TREE, selector[:at] + added + selector[at + dropped :])
            assert len(set(found)) == len(found)
            assert set(found) <= set(range(len(TREE.elements)))


def test_standard_css_does_not_nest_has():
    assert select(TREE, "div:has(button:has(b))") == select_standard(TREE, "#top")
    for selector in ("div:has(button:has(b))", "div:has(:not(:has(b)))"):
        with pytest.raises(InvalidSelectorError, match="nested"):
            select_standard(TREE, selector)
