"""The text in which a check looks for its phrases: all that a person can see of a live page."""

from collections.abc import Iterator, Sequence

from lxml import etree
from lxml.etree import _Element as Node

from nevkit.pages.budget import Budget
from nevkit.pages.content import pieces_of
from nevkit.pages.copies import Look
from nevkit.pages.elements import Element
from nevkit.pages.live import Live
from nevkit.pages.rendered import Rendered
from nevkit.pages.roles import FIELD_TAGS, input_type
from nevkit.pages.secrets import Secrets

_UNSEEN = Look.GONE | Look.INVISIBLE | Look.FAINT


def visible_text(page: Live, elements: Sequence[Element], secrets: Secrets) -> str:
    """Upstream's `role name value` lines, and then the text as it is read. Nothing is cut."""
    # A styled checkbox is often transparent itself.
    seen = (e for e in elements if e.checked is not None or not page.placed[e.node].look & _UNSEEN)
    lines = [*((e.role, e.name, e.value or "") for e in seen), *pieces_of(page)]
    # Anew, because the reader has dropped what is shown but withheld from assistive technology.
    whole = "".join(_texts(Rendered(page.top, secrets, Budget())))
    return "\n".join(" ".join(text.split()) for text in (*map(" ".join, lines), whole))


def _texts(rendered: Rendered) -> Iterator[str]:
    def shows(node: Node | None) -> bool:
        if node is None or node not in rendered.placed or rendered.placed[node].look & _UNSEEN:
            return False
        return node.tag != "option" or node.get("selected") is not None

    for event, node in etree.iterwalk(rendered.root, ("start", "end")):
        runs_on = node in rendered.layout.inline and node.tag != "br"
        yield " " * (shows(node) and not runs_on)
        if event == "end":
            yield (node.tail or "") * shows(node.getparent())
        elif shows(node) and node.tag in FIELD_TAGS:
            yield node.get("value", "") * (input_type(node) not in ("checkbox", "radio"))
        elif shows(node):
            yield node.text or ""
