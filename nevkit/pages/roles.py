"""The role of an interactive element, from its tag and its ARIA role."""

from collections.abc import Container

from lxml.etree import _Element as Node

LABEL = "label"
CLICKABLE = "generic"
"""The role of what only a click handler makes interactive."""

_LONGEST = 1000
FIELD_TAGS = ("input", "select", "textarea")
CONTROL_TAGS = frozenset({*FIELD_TAGS, "a", "area", "button", "summary"})
CHECKABLE = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
INTERACTIVE = CHECKABLE | {
    *("button", "link", "menuitem", "option", "slider", "tab", "treeitem"),
    *("combobox", "searchbox", "spinbutton", "textbox"),
}
_OTHER_ROLES = frozenset({
    "alert", "alertdialog", "application", "article", "banner", "blockquote", "caption", "cell",
    "code", "columnheader", "comment", "complementary", "contentinfo", "definition", "deletion",
    "dialog", "directory", "document", "emphasis", "feed", "figure", "form", "generic", "grid",
    "gridcell", "group", "heading", "image", "img", "insertion", "list", "listbox", "listitem",
    "log", "main", "mark", "marquee", "math", "menu", "menubar", "meter", "navigation", "none",
    "note", "paragraph", "presentation", "progressbar", "radiogroup", "region", "row", "rowgroup",
    "rowheader", "scrollbar", "search", "sectionfooter", "sectionheader", "separator", "status",
    "strong", "subscript", "suggestion", "superscript", "table", "tablist", "tabpanel", "term",
    "time", "timer", "toolbar", "tooltip", "tree", "treegrid",
    "graphics-document", "graphics-object", "graphics-symbol",
    "doc-abstract", "doc-acknowledgments", "doc-afterword", "doc-appendix", "doc-backlink",
    "doc-biblioentry", "doc-bibliography", "doc-biblioref", "doc-chapter", "doc-colophon",
    "doc-conclusion", "doc-cover", "doc-credit", "doc-credits", "doc-dedication", "doc-endnote",
    "doc-endnotes", "doc-epigraph", "doc-epilogue", "doc-errata", "doc-example", "doc-footnote",
    "doc-foreword", "doc-glossary", "doc-glossref", "doc-index", "doc-introduction", "doc-noteref",
    "doc-notice", "doc-pagebreak", "doc-pagefooter", "doc-pageheader", "doc-pagelist", "doc-part",
    "doc-preface", "doc-prologue", "doc-pullquote", "doc-qna", "doc-subtitle", "doc-tip", "doc-toc",
})  # fmt: skip
ARIA_ROLES = INTERACTIVE | _OTHER_ROLES
BUTTON_TYPES = frozenset({"button", "image", "reset", "submit"})
_INPUTS = dict.fromkeys((*BUTTON_TYPES, "color", "file"), "button") | {
    "checkbox": "checkbox",
    "number": "spinbutton",
    "radio": "radio",
    "range": "slider",
    "search": "searchbox",
}


def input_type(node: Node) -> str:
    return (node.get("type") or "").strip().lower()


def first_token(stated: str | None, known: Container[str] = ARIA_ROLES) -> str | None:
    """The role that a `role` attribute gives: the later words are fallbacks for unknown ones."""
    if not stated:
        return None
    return next((word for word in stated[:_LONGEST].lower().split() if word in known), None)


def role_of(node: Node, tag: str, stated: str | None) -> str | None:
    """None for what is not interactive. `stated` is its ARIA role."""
    role = stated if stated in INTERACTIVE else None
    if tag == "select":
        return "combobox"
    if tag == "input" or tag == "textarea":
        type_ = input_type(node) if tag == "input" else ""
        if type_ == "hidden":
            return None
        # A combobox takes SELECT, but a field that suggests values is typed into.
        return _INPUTS.get(type_, "textbox") if role in (None, "combobox") else role
    if tag == "option" and next(node.iterancestors("select", "datalist"), None) is not None:
        return None
    if role or tag not in CONTROL_TAGS:
        return role
    return "link" if tag in ("a", "area") else "button"
