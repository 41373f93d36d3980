"""Mind2Web's XML is parsed whole or not at all, and without entities or a network."""

import pytest

from nevkit.pages import snapshot
from nevkit.pages.snapshot import PageError, parse_snapshot
from tests.support.hub import Hub


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("<html><body><a></body></html>", "does not parse"),
        ("<html><body>", "does not parse"),
        ("<html>&nbsp;</html>", "does not parse"),
        ('<!DOCTYPE html [<!ENTITY a "b">]><html title="&a;"/>', "does not parse"),
        ("<p>" * 3000 + "</p>" * 3000, "nested too deeply"),
    ],
    ids=["mis-nested", "cut short", "unknown entity", "own entity", "deep"],
)
def test_a_bad_page_is_refused_with_its_reason(text, reason):
    with pytest.raises(PageError, match=f"^page {reason}$"):
        parse_snapshot(text)


def test_a_page_too_large_is_refused():
    with pytest.raises(PageError, match="too large"):
        parse_snapshot(f"<html>{' ' * snapshot.MAX_LENGTH}</html>")


def test_nothing_outside_the_page_is_read(tmp_path):
    (tmp_path / "words.dtd").write_text('<!ENTITY word "outside">')
    with Hub(static={"/words.dtd": b'<!ENTITY word "outside">'}) as server:
        for address in (f"{server.url}/words.dtd", (tmp_path / "words.dtd").as_uri()):
            with pytest.raises(PageError, match="does not parse"):
                parse_snapshot(f'<!DOCTYPE html SYSTEM "{address}"><html>&word;</html>')
        assert not server.requests


def test_declarations_comments_and_namespaces_make_no_difference():
    root = parse_snapshot(
        '\ufeff\n<?xml version="1.0" encoding="latin-1"?><html xmlns="x"><!-- c --><a>é</a></html>'
    )
    assert [(node.tag, node.text) for node in root.iter()] == [("html", None), ("a", "é")]
