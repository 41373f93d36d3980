"""Where upstream's JavaScript differs from Python."""

import json
import math
import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NoReturn

from nevkit.core.arithmetic import round_half_up

WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
"""Unlike Python's, it has U+FEFF, and lacks U+001C to U+001F and U+0085."""
SPACE = f"[{WHITESPACE}]"
"""`\\s`, for use in a Python pattern."""

_SPACES = re.compile(SPACE + "+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRING_OR_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*+"?|[][{}]""", re.DOTALL)
_KEPT_LEVELS = 50
_REGEX_PIECE = re.compile(
    r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[pP]\{\w+(?:=\w+)?\}|k<\w+>|.)|\[(?:[^]\\]|\\.)*+\]"
    r"|\(\?(?:[:=!]|<[=!]|<\w+>|[ims]*-?[ims]*:)|(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??|.",
    re.DOTALL,
)
_MAX_REPEATS = 10_000


def round_to(value: float, decimals: int) -> float:
    """Scale, round halves up, divide."""
    scale: int = 10**decimals
    return round_half_up(value * scale) / scale


def to_fixed(value: float, decimals: int) -> float:
    """`Number(value.toFixed(decimals))`. 0.3675 is stored a hair low, and gives 0.367."""
    return float(Decimal(value).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP))


def trim(text: str) -> str:
    return text.strip(WHITESPACE)


def squeeze(text: str) -> str:
    """Each run of whitespace as one space, and none at the ends."""
    return _SPACES.sub(" ", text).strip(" ")


def code_units(text: str) -> memoryview:
    """The text as JavaScript counts and indexes it: an emoji is two units."""
    return memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]


def length(text: str) -> int:
    return len(text) if text.isascii() else len(code_units(text))


def cut(text: str, limit: int) -> str:
    """`slice(0, limit)`. Like it, this may leave half an emoji."""
    head = text[:limit]
    if head.isascii():
        return head
    return head.encode("utf-16-le", "surrogatepass")[: 2 * limit].decode(
        "utf-16-le", "surrogatepass"
    )


def tail(text: str, limit: int) -> str:
    """`slice(-limit)`, which may start with half an emoji."""
    units = text[-limit:].encode("utf-16-le", "surrogatepass")
    return units[-2 * limit :].decode("utf-16-le", "surrogatepass")


def to_text(value: object) -> str:
    """`String(value)` of a JSON value."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ",".join("" if item is None else to_text(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number_text(value)
    return json.dumps(value)


def stringify(value: object, indent: int = 0, _margin: str = "\n") -> str:
    """`JSON.stringify(value, null, indent)`."""
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)
        return _SURROGATE.sub(lambda half: f"\\u{ord(half[0]):04x}", text)
    inner = _margin + " " * indent
    if isinstance(value, dict):
        colon = ": " if indent else ":"
        keys = sorted(value, key=_key_order)
        items = [stringify(key) + colon + stringify(value[key], indent, inner) for key in keys]
    elif isinstance(value, list):
        items = [stringify(item, indent, inner) for item in value]
    else:
        return "null" if value in (math.inf, -math.inf) else to_text(value)
    body = inner + f",{inner}".join(items) + _margin if indent and items else ",".join(items)
    return f"{{{body}}}" if isinstance(value, dict) else f"[{body}]"


def parse_json(text: str) -> Any:
    """`JSON.parse`, or `ValueError`. Every number is a float.

    JavaScript reads any depth and Python does not, so what lies deeper than 50 levels is checked
    and then read as null.
    """
    if text.count("[") + text.count("{") <= _KEPT_LEVELS:
        return _JSON.decode(text)
    pending: list[list[str]] = [[]]
    depth = start = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in "[{":
            if depth and depth % _KEPT_LEVELS == 0:
                pending[-1].append(text[start : token.start()])
                pending.append([])
                start = token.start()
            depth += 1
        elif token[0] in "]}":
            depth -= 1
            if depth < 0:
                break
            if depth and depth % _KEPT_LEVELS == 0:
                _JSON.decode("".join(pending.pop()) + text[start : token.end()])
                pending[-1].append("null")
                start = token.end()
    if depth:
        raise ValueError("unbalanced brackets")
    return _JSON.decode("".join(pending[0]) + text[start:])


def compile_regex(source: str, flags: str) -> Any:
    """`new RegExp(source, flags)` as a pattern of the `regex` package, which can time out.

    Raises `ValueError` for what JavaScript refuses, and `OverflowError` for counted repeats so
    large that compiling them would exhaust memory.
    """
    import regex

    if len(set(flags)) < len(flags) or not set(flags) <= set("dgimsuvy"):
        raise ValueError(f"invalid flags {flags!r}")
    pieces, repeats, repeatable = ["\\A(?:" if "y" in flags else ""], 1, False
    for piece in _REGEX_PIECE.findall(source):
        is_quantifier = piece[0] in "*+?" or (piece[0] == "{" and len(piece) > 1)
        if (is_quantifier and not repeatable) or piece in ("[", "\\"):
            raise ValueError(f"misplaced {piece!r}")
        if is_quantifier and piece[0] == "{":
            repeats *= max(1, int(re.split("[,}]", piece[1:10])[0]))
            if repeats > _MAX_REPEATS:
                raise OverflowError("too many repeats")
        repeatable = not is_quantifier and piece[0] not in "(|^$"
        pieces.append(piece if is_quantifier else _regex_piece(piece, flags))
    pieces.append(")" if "y" in flags else "")
    try:
        return regex.compile("".join(pieces), regex.I * ("i" in flags), cache_pattern=False)
    except regex.error as error:
        raise ValueError(str(error)) from None


def _regex_piece(piece: str, flags: str) -> str:
    line_end = "\n\r\u2028\u2029"
    if piece == ".":
        return "(?s:.)" if "s" in flags else f"[^{line_end}]"
    if piece in ("^", "$"):
        anchors = (f"(?<![^{line_end}])", f"(?![^{line_end}])") if "m" in flags else (r"\A", r"\Z")
        return anchors[piece == "$"]
    if piece in (r"\b", r"\B", r"\d", r"\D", r"\w", r"\W"):
        return f"(?a:{piece})"
    if piece in (r"\s", r"\S"):
        return SPACE if piece == r"\s" else f"[^{WHITESPACE}]"
    if piece in ("[]", "[^]"):
        return "(?!)" if piece == "[]" else "(?s:.)"
    if piece[0] == "[":
        return "[" + re.sub(r"\\.|\[", _class_member, piece[1:])
    if piece.startswith(r"\k<"):
        return f"(?P={piece[3:-1]})"
    if piece[:2] in (r"\p", r"\P") and not set(flags) & set("uv"):
        return re.escape(piece[1:])
    if len(piece) == 2 and piece[0] == "\\" and piece[1].isalpha() and piece[1] not in "fnrtv":
        return piece[1]
    return re.escape(piece) if piece in "{}" else piece


def _class_member(member: re.Match[str]) -> str:
    spelled = {"[": r"\[", r"\d": "0-9", r"\w": "A-Za-z0-9_", r"\s": WHITESPACE}
    return spelled.get(member[0], member[0])


def _key_order(key: str) -> float:
    """An object lists its integer-like keys first, ascending."""
    is_index = re.fullmatch("0|[1-9][0-9]{0,9}", key) and int(key) < 2**32 - 1
    return int(key) if is_index else math.inf


def _number_text(value: float) -> str:
    if value != value or abs(value) > 1.7976931348623157e308:
        return "NaN" if value != value else "-Infinity" if value < 0 else "Infinity"
    shortest = repr(float(value) + 0.0)
    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return format(Decimal(shortest), "f").removesuffix(".0")
    return shortest.replace("e-0", "e-")


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not JSON")


_JSON = json.JSONDecoder(parse_int=float, parse_constant=_refuse_constant)
