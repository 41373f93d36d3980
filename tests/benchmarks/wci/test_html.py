"""HTML as a browser parses it, in an lxml tree."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from nevkit.benchmarks.wci.recording import Recording, changes_between
from nevkit.benchmarks.wci.tree import Tree
from nevkit.core.errors import BenchError
from nevkit.pages import html
from nevkit.pages.html import parse_html


@pytest.mark.parametrize(
    ("source", "body"),
    [
        ("<table><tr><td>a", "<table><tbody><tr><td>a</td></tr></tbody></table>"),
        ("<p>a<div>b</div>", "<p>a</p><div>b</div>"),
        ("<b><i>a</b>b</i>", "<b><i>a</i></b><i>b</i>"),
        ("<INPUT Disabled>", '<input disabled=""/>'),
        ("\ufeff<p>a<!-- b -->c", "<p>ac</p>"),
        ("<p><template><b>a</b></template>", "<p><template/></p>"),
        ('<svg viewbox="0"></svg>', '<svg viewBox="0"/>'),
        ("<p title='\x01'>a\x02", '<p title="\ufffd">a\ufffd</p>'),
        ("<o:p @click=go>", '<o:p @click="go"/>'),
    ],
)
def test_the_tree_is_a_browsers(source, body):
    assert etree.tostring(parse_html(source)[1], encoding="unicode") == f"<body>{body}</body>"


@pytest.mark.parametrize("depth", [600, 200_000])
def test_a_page_nested_too_deeply_is_refused(depth):
    with pytest.raises(BenchError, match=r"deep\.html nests elements more than 512"):
        parse_html("<div>" * depth, "deep.html")


def test_tags_that_close_themselves_are_not_depth():
    assert len(parse_html("<ul>" + "<li>a<br>" * 5000)[1][0]) == 5000


def test_a_page_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(html, "MAX_LENGTH", 10)
    with pytest.raises(BenchError, match="the limit is 10"):
        parse_html("<p>" * 4)


TAGS = ["<div>", "</div>", "<b>", "</b>", "<td>", "<table>", "<svg>", "<p id=a>", "<x ", "<a{b}"]
PAGES = st.lists(st.sampled_from([*TAGS, *"<>=\"'{&\0\x01\f\ud800é "]), max_size=25).map("".join)


@given(PAGES, PAGES)
def test_a_recording_turns_any_page_into_any_other(before, after):
    parsed, scripted = Tree(parse_html(before)), Tree(parse_html(after))
    recording = Recording(changes_between(parsed.lines(), scripted.lines()), {"hidden": {0, 1, 3}})
    restored = Recording.restored(recording.stored())
    assert restored == recording
    assert restored.apply(parsed).lines() == scripted.lines()
