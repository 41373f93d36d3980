"""Checking the parts of a step that a user gives as plain values."""

import os
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import as_names
from nevkit.core.prediction import is_absent
from nevkit.pages.budget import ATTRIBUTE, ELEMENT, MAX_WORK, Budget
from nevkit.pages.dialect import Dialect
from nevkit.pages.dialects import NODE_ID, Html, Marks, Mind2Web
from nevkit.pages.elements import Element
from nevkit.pages.html import parse_html
from nevkit.pages.saved import check_format, read_page
from nevkit.pages.secrets import Secrets
from nevkit.pages.snapshot import PageError, parse_snapshot

_FLAGS = ("checked", "disabled")


def page_of(html: object) -> Dialect:
    if hasattr(html, "main_frame"):
        raise BenchError("html: this is a live page. Pass it as page=.")
    if isinstance(html, os.PathLike):
        html = read_page(Path(html), os.fspath(html))
    elif isinstance(html, bytes):
        html = read_page(html, "html")
    if isinstance(html, str):
        check_format(html, "html")
    if not isinstance(html, str) or "<" not in html:
        raise BenchError(
            f"html: {quoted(html, 60)} is not HTML. Pass the page's markup, or a pathlib.Path to "
            "it; an address is not fetched."
        )
    head, budget = html[:1000], Budget(MAX_WORK)
    if f' {NODE_ID}="' not in head or "<!doctype" in head.lower():
        return Html(parse_html(html, "html: the page", budget), html, budget, css_text=True)
    # XML makes no element that is not written out, and most are written with two tags.
    budget.spend(ELEMENT * html.count("<") // 2 + ATTRIBUTE * html.count("="), "elements")
    try:
        return Mind2Web(parse_snapshot(html), Marks(), budget)
    except PageError as error:
        raise BenchError(f"html: {error} (read as Mind2Web's XML). Pass it unchanged.") from None


def elements_of(items: object) -> list[Element]:
    """An item's own `index` is kept. Without one, it is numbered by its place, from 1."""
    elements: dict[str, Element | None] = {}
    for position, item in enumerate(_sequence(items, "elements")):
        location = f"elements[{position}]"
        if not isinstance(item, Mapping) or not isinstance(item.get("role"), str):
            raise BenchError(
                f'{location}: {quoted(item, 60)} has no role. Write {{"role": …, "name": …}}.'
            )
        checked, disabled = (truth_of(item.get(key), f"{location}, {key}") for key in _FLAGS)
        index = _text(item.get("index")) or str(position + 1)
        if index in elements:
            raise BenchError(
                f"{location}: the index {index} is taken. Number all elements or none."
            )
        name, within, value = (_text(item.get(key)) for key in ("name", "within", "value"))
        role = item["role"].strip().lower()
        element = Element(index, role, name or "", within, value, checked, item)
        elements[index] = None if disabled else element
    return list(filter(None, elements.values()))


def inputs_of(inputs: object) -> dict[str, str]:
    if isinstance(inputs, Mapping):
        if empty := [name for name, value in inputs.items() if is_absent(value)]:
            raise BenchError(f"inputs: {quoted(empty[0])} has no value. Give every input its text.")
        return {str(name): str(value) for name, value in inputs.items()}
    return numbered_inputs(lines_of(inputs, "inputs"))


def secrets_of(names: Any, inputs: Mapping[str, str]) -> Secrets:
    """A message quotes nothing that was given, since that may be the secret itself."""
    wanted = as_names(names)
    if isinstance(names, Mapping) or not inputs.keys() >= set(wanted):
        raise BenchError(
            "secrets: it takes the names of inputs, and not their texts. Pass, for example, "
            'inputs={"password": …}, secrets=["password"].'
        )
    return Secrets({name: inputs[name] for name in wanted})


def numbered_inputs(values: Iterable[str]) -> dict[str, str]:
    return {f"input_{number}": value for number, value in enumerate(values, 1)}


def lines_of(lines: object, name: str) -> list[str]:
    found = [] if lines is None else [lines] if isinstance(lines, str) else _sequence(lines, name)
    for position, line in enumerate(found):
        if not isinstance(line, str):
            raise BenchError(f"{name}[{position}]: {quoted(line, 60)} is not text. Pass strings.")
    return found


def _sequence(items: object, name: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise BenchError(f"{name}: {quoted(items, 60)} is not a list. Pass a list.")
    return list(items)


def _text(value: object) -> str | None:
    """pandas fills a column's gaps with NaN, which turns its whole numbers into floats."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if is_absent(value) else str(value)


def truth_of(value: object, location: str) -> bool | None:
    if is_absent(value):
        return None
    if not isinstance(value, Hashable) or value not in (True, False):
        raise BenchError(f"{location}: {quoted(value)} is not a boolean. Pass True or False.")
    return bool(value)
