"""Which values a field can take."""

import re
from itertools import islice

from lxml.etree import _Element as Node

from nevkit.core.errors import quoted, some
from nevkit.pages.names import tidy
from nevkit.pages.roles import input_type

_NUMBER = re.compile(r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)?")


def why_refused(field: Node, value: str) -> str | None:
    """None if the field takes the value, or if its markup does not say."""
    if field.tag == "input" and input_type(field) == "number":
        return None if _NUMBER.fullmatch(value.strip()) else f"takes a number, not {quoted(value)}"
    if field.tag != "select":
        return None
    options = list(filter(_is_enabled, field.iter("option")))
    texts = list(map(_label, options))
    known = {*texts, *map(_text, options)}
    known.update(tidy(option.get("value")) for option in options if "value" in option.attrib)
    parts = value.split(",") if field.get("multiple") is not None else [value]
    if tidy(value) in known or known.issuperset(map(tidy, parts)):
        return None
    return f"has no enabled option {quoted(value)} (it has {some(texts) if texts else 'none'})"


def choices_of(select: Node, limit: int) -> tuple[str, ...]:
    """The texts of its first enabled options, but for those that only ask for a choice."""
    real = (its for its in select.iter("option") if its.get("value") != "" and _is_enabled(its))
    whole = (text for text in map(_label, real) if text and not text.endswith("…"))
    return tuple(dict.fromkeys(islice(whole, limit)))


def _label(option: Node) -> str:
    return tidy(option.get("label")) or _text(option)


def _text(option: Node) -> str:
    return tidy("".join(map(str, option.itertext())))


def _is_enabled(option: Node) -> bool:
    return all(node.get("disabled") is None for node in (option, *option.iterancestors("optgroup")))
