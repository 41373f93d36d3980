"""Checking the parts of a step that a user gives as plain values."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from nevkit.errors import BenchError, quoted
from nevkit.pages.dialect import Dialect
from nevkit.pages.dialects import NODE_ID, Html, Marks, Mind2Web
from nevkit.pages.elements import Element
from nevkit.pages.html import parse_html
from nevkit.pages.snapshot import PageError, parse_snapshot
from nevkit.sources.text import read_text


def page_of(html: object) -> Dialect:
    if isinstance(html, os.PathLike):
        html = read_text(Path(html), os.fspath(html))
    elif isinstance(html, bytes):
        html = read_text(html, "html")
    if not isinstance(html, str) or "<" not in html:
        raise BenchError(
            f"html: {quoted(html, 60)} is not HTML. Pass the page's markup, or a pathlib.Path to "
            "it; an address is not fetched."
        )
    if f' {NODE_ID}="' not in html[:1000] or not html.lstrip("\ufeff \t\r\n").startswith("<html"):
        return Html(parse_html(html, "html: the page"))
    try:
        return Mind2Web(parse_snapshot(html), Marks())
    except PageError as error:
        raise BenchError(f"html: {error} (read as Mind2Web's XML). Pass it unchanged.") from None


def elements_of(items: object) -> list[Element]:
    """An item's own `index` is kept. Without one, it is numbered by its place, from 1."""
    elements: dict[str, Element] = {}
    for position, item in enumerate(_sequence(items, "elements")):
        place = f"elements[{position}]"
        if not isinstance(item, Mapping) or not isinstance(item.get("role"), str):
            raise BenchError(
                f'{place}: {quoted(item, 60)} has no role. Write {{"role": "button", "name": …}}.'
            )
        if not isinstance(item.get("checked"), bool | None):
            raise BenchError(f"{place}: `checked` is {quoted(item['checked'])}. Make it a boolean.")
        index = _text(item.get("index")) or str(position + 1)
        if index in elements:
            raise BenchError(f"{place}: the index {index} is taken. Number all elements or none.")
        name, within, value = (_text(item.get(key)) for key in ("name", "within", "value"))
        role = item["role"].strip().lower()
        elements[index] = Element(index, role, name or "", within, value, item.get("checked"), item)
    return [element for element in elements.values() if not element.node.get("disabled")]


def inputs_of(inputs: object) -> dict[str, str]:
    if isinstance(inputs, Mapping):
        if any(value is None for value in inputs.values()):
            raise BenchError("inputs: a value is None. Give every input its text.")
        return {str(name): str(value) for name, value in inputs.items()}
    return numbered_inputs(lines_of(inputs, "inputs"))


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
    return None if value is None else str(value)
