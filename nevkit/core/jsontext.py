"""JSON text in and out, with key order kept, and size and nesting bounded."""

import hashlib
import json
from contextlib import suppress
from typing import Any, NoReturn

import msgspec

MAX_NESTING = 200
MAX_VALUES = 8_000_000
"""In one text. Parsed, even `{}` takes twenty times its size."""
_PACKED_FLOAT = 0xCB

_TO_PARENTHESES = bytes.maketrans(b"[{]}", b"(())")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


def dumps(value: object) -> str:
    """Compact JSON that UTF-8 can hold: a lone surrogate makes the whole text ASCII."""
    text = _READABLE.encode(value)
    try:
        text.encode()
    except UnicodeEncodeError:
        return _ASCII.encode(value)
    return text


def encoded(value: object) -> bytes:
    """`dumps(value).encode()` for plain JSON values, several times faster."""
    try:
        return in_utf8(value)
    except UnicodeEncodeError:
        return _ASCII.encode(value).encode()


def in_utf8(value: object) -> bytes:
    """The same, but a lone surrogate raises `UnicodeEncodeError`."""
    # The two libraries differ only in how they spell floats. MessagePack shows if there is any.
    with suppress(TypeError, ValueError, OverflowError):
        if _PACKED_FLOAT not in msgspec.msgpack.encode(value):
            return msgspec.json.encode(value)
    return _READABLE.encode(value).encode()


def loads(text: str, *, strict: bool = False) -> Any:
    """Parse JSON or raise `ValueError`. With `strict`, `NaN` and `Infinity` are errors."""
    check_size(text)
    try:
        try:
            value = msgspec.json.decode(text)
        except (msgspec.DecodeError, UnicodeError):
            # Python's parser is slower, but takes NaN and lone surrogates, and locates an error.
            value = (_STRICT if strict else _LENIENT).decode(text)
    except RecursionError:
        _too_deep()
    if _may_be_deep(text):
        check_nesting(value)
    return value


def check_size(text: str) -> None:
    if len(text) > MAX_VALUES and sum(map(text.count, ",[{")) > MAX_VALUES:
        raise ValueError(f"more than the limit of {MAX_VALUES:,} values in one piece")


def encodable(text: str) -> str:
    """Without the lone surrogates of cut-off page text, which UTF-8 and so Arrow cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def check_nesting(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    _too_deep()


def digest(*parts: str | bytes) -> str:
    """SHA-256 of the parts, framed so that moving a boundary changes it."""
    sha = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="surrogatepass")
        sha.update(b"%d:" % len(data))
        sha.update(data)
    return sha.hexdigest()


def _may_be_deep(text: str) -> bool:
    """A screen on the brackets alone, many times cheaper than walking the parsed value."""
    brackets = text.encode("ascii", "ignore").translate(_TO_PARENTHESES, _NOT_BRACKETS)
    for peeled in range(8):
        if len(brackets) + peeled <= MAX_NESTING:
            return False
        brackets = brackets.replace(b"()", b"")
    return True


def _too_deep() -> NoReturn:
    raise ValueError(f"nested more than {MAX_NESTING} levels deep") from None


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not allowed in strict JSON")


def _plain(value: Any) -> Any:
    """NumPy and torch values, as the lists and numbers that they hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


_READABLE = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain)
_ASCII = json.JSONEncoder(separators=(",", ":"), default=_plain)
_LENIENT = json.JSONDecoder()
_STRICT = json.JSONDecoder(parse_constant=_refuse_constant)
