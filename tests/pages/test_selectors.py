"""An element's selector finds it, and only it, with scripts on and off."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from nev_bench import step
from tools.fixtures.mind2web_chromium import chromium

BUTTONS = "<button id=a>Go</button><button id=b>Go</button><button id=c>Go</button>"
PAGES = {
    "pixel in the head": f"<head><noscript><img></noscript><link><meta></head>{BUTTONS}",
    "notice in the head": f"<noscript><div>On</div></noscript><div>{BUTTONS}</div><div></div>",
    "twin in the head": f"<noscript><button id=off>Go</button></noscript>{BUTTONS}",
    "block in a p": f"<p><noscript><div>On</div></noscript>{BUTTONS}</p><p>{BUTTONS.upper()}",
    "unclosed formatting": f"<body><noscript><b>On</noscript>{BUTTONS}",
    "row in a table": f"<table><tr><td><noscript><tr><td></noscript>{BUTTONS}</table>",
}


def selectors(page):
    request = step("Go", page)
    elements = [request.element(stated["index"]) for stated in request["state"]["elements"]]
    assert len(elements) >= 3
    return {element.node.get("id"): element.selector for element in elements}


def expected(id, scripts):
    return [] if id == "off" and scripts else [id]


@pytest.mark.parametrize("case", PAGES)
def test_a_selector_finds_its_element_in_both_trees(case):
    for scripts in (False, True):
        tree = LexborHTMLParser(PAGES[case], scripting=scripts)
        for id, selector in selectors(PAGES[case]).items():
            assert [node.id for node in tree.css(selector)] == expected(id, scripts)


@pytest.mark.parametrize("case", PAGES)
def test_a_selector_is_a_target(case):
    for index, selector in enumerate(selectors(PAGES[case]).values(), 1):
        record = step("Go", PAGES[case], target=selector)
        assert record["questions"]["click_target"]["label"] == str(index)


@pytest.mark.browser
@pytest.mark.parametrize("scripts", [False, True])
def test_chromium_finds_the_element(scripts):
    shadow = f"<div><template shadowrootmode=open><slot></slot></template>{BUTTONS}</div>"
    with chromium() as first:
        context = first.context.browser.new_context(java_script_enabled=scripts, offline=True)
        context.route("**/*", lambda route: route.abort())
        tab = context.new_page()
        for page in (*PAGES.values(), shadow):
            tab.set_content(page)
            for id, selector in selectors(page).items():
                found = tab.evaluate(
                    "s => [...document.querySelectorAll(s)].map(e => e.id)", selector
                )
                assert found == expected(id, scripts)
