"""The role of an interactive element, from its tag and its ARIA role."""

from lxml.etree import _Element as Node

LABEL = "label"
CLICKABLE = "generic"
"""The role of what only a click handler makes interactive."""

FIELD_TAGS = ("input", "select", "textarea")
CONTROL_TAGS = frozenset({*FIELD_TAGS, "a", "area", "button", "summary"})
CHECKABLE = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
INTERACTIVE = CHECKABLE | {
    *("button", "link", "menuitem", "option", "slider", "tab", "treeitem"),
    *("combobox", "searchbox", "spinbutton", "textbox"),
}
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


def role_of(node: Node, tag: str, stated: str | None) -> str | None:
    """None for what is not interactive. `stated` is the text of its `role` attribute."""
    role = None
    if stated:
        role = next((word for word in stated.lower().split() if word in INTERACTIVE), None)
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
