"""JSON and JSON Lines files, with errors that name the line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nevkit import jsontext
from nevkit.errors import BenchError
from nevkit.sources.text import read_lines, read_text

_SPACE = re.compile(r"\s*")


def read_json(source: Path | bytes, place: str) -> Any:
    """One JSON document."""
    try:
        return jsontext.loads(read_text(source, place))
    except BenchError:
        raise
    except ValueError as error:
        raise _malformed(place, getattr(error, "lineno", 1), error) from None


def read_json_lines(
    source: Path | bytes, place: str, *, strict: bool = False
) -> Iterator[tuple[int, Any]]:
    """Each non-blank line's number and value."""
    for number, line in read_lines(source, place):
        try:
            value = jsontext.loads(line, strict=strict)
        except ValueError as error:
            raise _malformed(place, number, error) from None
        yield number, value


def read_objects(source: Path | bytes, place: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """A file's objects, each with its place: JSON Lines, one array, or indented objects."""
    for position, value in _values(source, place):
        if not isinstance(value, dict):
            raise BenchError(
                f"{place}, {position}: expected a JSON object, found {_kind(value)}. "
                "Write one object on each line."
            )
        yield f"{place}, {position}", value


def _values(source: Path | bytes, place: str) -> Iterator[tuple[str, Any]]:
    first = next((line for _, line in read_lines(source, place)), "")
    if not (first == "{" or first.startswith("[") or "\r" in first):
        for number, value in read_json_lines(source, place):
            yield f"line {number}", value
        return
    for number, value in _documents(read_text(source, place).replace("\r", "\n"), place):
        if isinstance(value, list):
            yield from ((f"item {index}", item) for index, item in enumerate(value, 1))
        else:
            yield f"line {number}", value


def _documents(text: str, place: str) -> Iterator[tuple[int, Any]]:
    decoder, start, number = json.JSONDecoder(), 0, 1
    while (space := _SPACE.match(text, start)) and space.end() < len(text):
        number += text.count("\n", start, space.end())
        try:
            value, start = decoder.raw_decode(text, space.end())
            jsontext.check_nesting(value)
        except RecursionError:
            deep = ValueError(f"nested more than {jsontext.MAX_NESTING} levels deep")
            raise _malformed(place, number, deep) from None
        except ValueError as error:
            raise _malformed(place, getattr(error, "lineno", number), error) from None
        yield number, value
        number += text.count("\n", space.end(), start)


def _kind(value: object) -> str:
    kinds: dict[type, str] = {
        list: "a list",
        str: "a string",
        type(None): "null",
        bool: "a boolean",
    }
    return kinds.get(type(value), "a number")


def _malformed(place: str, line: int, error: ValueError) -> BenchError:
    cause = str(error)
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return BenchError(f"{place}, line {line}: not valid JSON ({cause}). Mend or remove that line.")
