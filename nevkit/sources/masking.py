"""Taking secrets out of what a server sent, however it has encoded them."""

import base64
import html
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote

MASK = "[key]"
MAX_LAYERS = 8
"""Of one encoding inside another, as when each gateway quotes the error of the next."""
_SHORTEST_ENCODED = 8

_ESCAPE = re.compile(
    r"""\\(?:u[0-9a-fA-F]{4}|U0000[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|u\{[0-9a-fA-F]{1,4}\})
    | \\{2,256}  # each layer of JSON doubles them
    | \\[nr!-/:-@\[-`{-~]
    | %(?:[2-7][0-9a-fA-F]|0[aAdD]|u[0-9a-fA-F]{4})
    | &(?:\#[0-9]{1,8};?|\#[xX][0-9a-fA-F]{1,8};?|[A-Za-z]{2,20};)
    | [\n\r\0]{1,256}""",
    re.VERBOSE,
)
# Base64 is wrapped in lines, and UTF-16 that is read as UTF-8 has a NUL after each letter.
_IGNORED = "\n\r\0"

Span = tuple[int, int]


class Mask:
    def __init__(self, secrets: Iterable[str], replacement: str = MASK) -> None:
        self._replacement = replacement
        self._spellings = {
            layer for secret in secrets for text in _spellings(secret) for layer in _layers(text)
        } - {""}

    def __call__(self, text: str) -> str:
        """The text with the replacement for each secret, and all the rest as it was written."""
        if not self._spellings:
            return text
        spans: list[Span] = []
        for layer in reversed(list(_layers(text))):
            spans = _merged([*_before_decoding(spans, layer), *self._find(layer)])
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        kept = (text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        return self._replacement.join(kept)

    def _find(self, text: str) -> Iterator[Span]:
        for spelling in self._spellings:
            if spelling in text:
                yield from (found.span() for found in re.finditer(re.escape(spelling), text))


def _spellings(secret: str) -> Iterator[str]:
    """The secret in the encodings that are not a matter of escapes."""
    data = secret.encode(errors="replace")
    # A page that declares no encoding sends its forms in windows-1252.
    escaped = [quote(data), quote(secret.encode("cp1252", "xmlcharrefreplace"))]
    escaped += [re.sub("%..", lambda found: found[0].lower(), text) for text in escaped]
    # In a form, a plus stands for a space.
    yield from (secret, secret.replace("+", " "), secret.replace(" ", "+"), *escaped)
    yield from (text.replace("%20", "+") for text in escaped)
    encoded = [data.hex(), data.hex().upper()]
    for lead in range(3):
        # Base64 depends on where the secret starts, and its outer digits also on the neighbours.
        own = slice((8 * lead + 5) // 6, 8 * (lead + len(data)) // 6)
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            encoded.append(encode(bytes(lead) + data).decode()[own])
    yield from (text for text in encoded if len(text) >= _SHORTEST_ENCODED)


def _layers(text: str) -> Iterator[str]:
    """The text, then what is left each time that its escapes are decoded."""
    yield text
    for _ in range(MAX_LAYERS):
        if (decoded := _ESCAPE.sub(lambda found: _decoded(found[0]), text)) == text:
            return
        yield (text := decoded)


@lru_cache(maxsize=1024)
def _decoded(escape: str) -> str:
    if escape[0] == "&":
        meaning = html.unescape(escape)
    elif len(escape) > 2 and escape[1].isalnum():
        meaning = chr(int(escape.strip(r"\%uUx{}"), 16))
    else:
        meaning = {r"\n": "\n", r"\r": "\r"}.get(escape, escape[-1])
    return meaning.strip(_IGNORED)


def _before_decoding(spans: Iterable[Span], text: str) -> Iterator[Span]:
    """Where sorted spans of the next layer stand in this one."""
    escapes = _ESCAPE.finditer(text)
    escape: re.Match[str] | None = next(escapes, None)
    shift = 0

    def source_of(position: int) -> Span:
        nonlocal escape, shift
        while escape and escape.start() <= position + shift:
            length = len(_decoded(escape[0]))
            if position + shift < escape.start() + length:
                return escape.span()
            shift += len(escape[0]) - length
            escape = next(escapes, None)
        return position + shift, position + shift + 1

    for start, end in spans:
        yield source_of(start)[0], source_of(end - 1)[1]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
