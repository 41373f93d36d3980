"""Parsing Mind2Web's pages: a browser's DOM written out as XML. An HTML parser loses nodes."""

from lxml import etree

from nevkit.core.errors import BenchError

MAX_LENGTH = 32 * 2**20
MAX_DEPTH = 2048
"""libxml2's own limit with `huge_tree`."""

TOO_LARGE = "page too large"
TOO_DEEP = "page nested too deeply"
MALFORMED = "page does not parse"


class PageError(BenchError):
    """The message is one of the three reasons, and holds no text of the page."""


def parse_snapshot(text: str) -> etree._Element:
    """The whole tree, of elements and text only, or a `PageError`: never a part of it."""
    if len(text) > MAX_LENGTH:
        raise PageError(TOO_LARGE)
    # libxml2 expands entities in attributes even when it is told not to resolve them.
    if "<!ENTITY" in text:
        raise PageError(MALFORMED)
    parser = etree.XMLParser(
        encoding="utf-8",
        huge_tree=True,
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        root = etree.fromstring(text.lstrip("\ufeff \t\r\n").encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise PageError(TOO_DEEP if "Excessive depth" in str(error) else MALFORMED) from None
    if next(root.iter(etree.Entity), None) is not None:
        raise PageError(MALFORMED)
    if "xmlns" in text:
        for node in root.iter():
            node.tag = node.tag.rpartition("}")[2]
    return root
