"""Chromium's accessibility tree as an independent judge of the page reader."""

import shutil
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

from nevkit.pages.dialects import Html
from nevkit.pages.html import parse_html
from nevkit.pages.reader import read_elements

# Written out here, so that the judge does not follow a change in the reader.
CONTROLS = {
    *("button", "checkbox", "combobox", "link", "listbox", "menuitem", "menuitemcheckbox"),
    *("menuitemradio", "option", "radio", "searchbox", "slider", "spinbutton", "switch", "tab"),
    *("textbox", "treeitem", "ColorWell", "Date", "DateTime", "DisclosureTriangle", "InputTime"),
}


@dataclass
class Agreement:
    theirs: int = 0
    ours: int = 0
    found: int = 0
    same: int = 0
    differences: Counter = field(default_factory=Counter)
    examples: list = field(default_factory=list)

    def note(self, kind, *example):
        self.differences[kind] += 1
        self.examples.append((kind, *example))


@contextmanager
def chromium():
    """A tab with scripts off, that can load nothing."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=path)
        context = browser.new_context(java_script_enabled=False, offline=True)
        context.route("**/*", lambda route: route.abort())
        try:
            yield context.new_page()
        finally:
            browser.close()


def controls_of(tab, html):
    """Role and name of each enabled control in the tree, by its place in document order."""
    tab.set_content(html)
    session = tab.context.new_cdp_session(tab)
    places, tags = {}, []
    unseen = [session.send("DOM.getDocument", {"depth": -1})["root"]]
    while unseen:
        node = unseen.pop()
        if node["nodeType"] == 1:
            places[node["backendNodeId"]] = len(tags)
            tags.append(node["localName"])
        unseen += reversed(node.get("children", []))
    controls = {}
    for node in session.send("Accessibility.getFullAXTree")["nodes"]:
        role = node.get("role", {}).get("value")
        # The parts of a date field are in no document, and nev-bench lists no native option.
        place = places.get(node.get("backendDOMNodeId"))
        if node["ignored"] or role not in CONTROLS or place is None or tags[place] == "option":
            continue
        if not any(p["name"] == "disabled" and p["value"]["value"] for p in node["properties"]):
            controls[place] = (role, " ".join(node["name"]["value"].split()))
    session.detach()
    return controls, tags


def agreement(tab, pages):
    result = Agreement()
    for html in pages:
        theirs, tags = controls_of(tab, html)
        root = parse_html(html)
        places = {node: place for place, node in enumerate(root.iter())}
        assert [node.tag for node in places] == tags, "the two trees differ"
        ours = {places[e.node]: (e.role, e.name) for e in read_elements(Html(root))}
        result.theirs += len(theirs)
        result.ours += len(ours)
        for place in sorted(theirs.keys() | ours.keys()):
            a, b = theirs.get(place), ours.get(place)
            result.found += bool(a and b)
            if a == b:
                result.same += 1
            elif not b:
                result.note(f"not listed: {a[0]}", a)
            elif not a:
                result.note(f"not in Chromium's tree: {b[0]}", b)
            elif a[0] != b[0]:
                result.note(f"role: {a[0]} read as {b[0]}", a, b)
            else:
                result.note(f"name: {_name_difference(a[1], b[1])}", a, b)
    return result


def _name_difference(theirs, ours):
    if ours.endswith("…") and theirs.startswith(ours[:-1]):
        return "cut short"
    if theirs.replace(" ", "") == ours.replace(" ", ""):
        return "spacing"
    return "letter case" if theirs.lower() == ours.lower() else "other text"
