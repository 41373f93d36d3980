"""A name for an icon that has none, from its class or its id."""

import re
from itertools import islice

from lxml.etree import _Element as Node

from nevkit.pages.dialect import Dialect

_LOOKED_AT = 4
_MAX_WORDS = 4
_WORD = re.compile("[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
# A build tool's hash, or a utility class such as `mt-2` or `hover:underline`.
_NO_NAME = re.compile(r"[:\[]|\d[a-z]|^[a-z]{1,4}-[\d.]+$|^(css|sc|ng|col)-", re.IGNORECASE)
_NO_MEANING = frozenset({
    "bi", "btn", "button", "clickable", "corner", "cursor", "fa", "fab", "far", "fas", "flex", "fw",
    "glyphicon", "hover", "ico", "icon", "icons", "image", "img", "inline", "js", "lg", "material",
    "md", "mdi", "pointer", "primary", "regular", "secondary", "sm", "solid", "svg", "ui", "widget",
    "xl", "xs",
})  # fmt: skip


def icon_name(control: Node, page: Dialect) -> str:
    """What is drawn inside a control says more than the control's own styling, so it is first."""
    shown = [node for node in islice(control.iter(), _LOOKED_AT) if node not in page.roles]
    for node in (*shown, control):
        for attribute in ("class", "id"):
            tokens = (node.get(attribute) or "").split()
            named = " ".join(token for token in tokens if not _NO_NAME.search(token))
            words = dict.fromkeys(word.lower() for word in _WORD.findall(named))
            if kept := [word for word in words if word not in _NO_MEANING]:
                return " ".join(kept[:_MAX_WORDS])
    return ""
