"""A saved page: its encoding, and the formats that only look like HTML."""

import re
from pathlib import Path

import webencodings

from nevkit.core.errors import BenchError
from nevkit.pages.html import MAX_LENGTH
from nevkit.sources.text import read_bytes, read_text, too_large

_HEAD = 2**16
"""Where a declaration is looked for. The standard stops at 1,024 bytes, but browsers go on."""
_DECLARATION = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?:meta[\s/][^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=[\s"']*([\w:.-]+)""",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_HEADER = r"(?:[\w-]+:|[ \t])[^\n]*\n"
_FORMATS = {
    "an MHTML archive": re.compile(
        rf"(?:{_HEADER})*?(?:mime-version:|content-type:\s*multipart/)", re.IGNORECASE
    ),
    "a Safari web archive": re.compile("bplist0"),
    "a WARC archive": re.compile(r"WARC/\d"),
    "a PDF": re.compile(r"%PDF-\d"),
    "a zip": re.compile("PK\x03\x04"),
}


def read_page(source: Path | bytes, location: str) -> str:
    data = read_bytes(source, location)
    if len(data) > 4 * MAX_LENGTH:
        raise too_large(location, 4 * MAX_LENGTH)
    head = data[:_HEAD].decode("latin-1")
    check_format(head, location)
    declared = _declared(head)
    # A page that a program saved as UTF-8 keeps the declaration that it was served with.
    try:
        if declared is None or declared.name != "iso-2022-jp":
            return read_text(data, location)
    except BenchError:
        if declared is None or declared.name.startswith("utf-"):
            raise
    return str(webencodings.decode(data, declared)[0]).replace("\r\n", "\n")


def check_format(text: str, location: str) -> None:
    head = text[:_HEAD].lstrip("\ufeff \t\r\n")
    for name, start in _FORMATS.items():
        if start.match(head):
            raise BenchError(
                f"{location}: this is {name}, not HTML. Open it in a browser, and save the page "
                'as "HTML only" or "complete".'
            )


def _declared(head: str) -> webencodings.Encoding | None:
    """By the browsers' table of labels, in which `iso-8859-1` is windows-1252. selectolax's
    `encoding=True` goes by Python's, and turns such a page's € and quotes into control codes."""
    labels = filter(None, _DECLARATION.findall(head))
    return next(filter(None, map(webencodings.lookup, labels)), None)
