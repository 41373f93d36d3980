"""JSON and JSON Lines files, with errors that name the line."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.text import read_lines, read_text

_SPACE = re.compile(r"\s*")


def read_json(source: Path | bytes, location: str) -> Any:
    """One JSON document."""
    try:
        return jsontext.loads(read_text(source, location))
    except BenchError:
        raise
    except ValueError as error:
        raise _malformed(location, getattr(error, "lineno", 1), error) from None


def read_json_lines(
    source: Path | bytes, location: str, *, strict: bool = False
) -> Iterator[tuple[int, Any]]:
    """Each non-blank line's number and value."""
    for number, line in read_lines(source, location):
        try:
            value = jsontext.loads(line, strict=strict)
        except ValueError as error:
            raise _malformed(location, number, error) from None
        yield number, value


def read_objects(source: Path | bytes, location: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """A file's objects, each with its place: JSON Lines, one array, or indented objects."""
    for position, value in _values(source, location):
        if not isinstance(value, dict):
            raise BenchError(
                f"{location}, {position}: expected a JSON object, found {_kind(value)}. "
                "Write one object on each line."
            )
        yield f"{location}, {position}", value


def as_json(value: object, location: str) -> Any:
    """A record or its JSON text, as a file would give it: string keys, lists and plain numbers."""
    try:
        return jsontext.loads(value if isinstance(value, str) else jsontext.dumps(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise BenchError(f"{location}: not JSON ({error}). Pass a list of dicts.") from None


@cache
def data_file(beside: str, name: str) -> dict[str, Any]:
    """One of the package's own JSON files, by a module's `__file__` and its name."""
    return dict(json.loads(Path(beside).with_name(name).read_bytes()))


def _values(source: Path | bytes, location: str) -> Iterator[tuple[str, Any]]:
    first = next((line for _, line in read_lines(source, location)), "")
    if not (first == "{" or first.startswith("[") or "\r" in first):
        for number, value in read_json_lines(source, location):
            yield f"line {number}", value
        return
    for number, value in _documents(read_text(source, location).replace("\r", "\n"), location):
        if isinstance(value, list):
            yield from ((f"item {index}", item) for index, item in enumerate(value, 1))
        else:
            yield f"line {number}", value


def _documents(text: str, location: str) -> Iterator[tuple[int, Any]]:
    decoder, start, number = json.JSONDecoder(), 0, 1
    while (space := _SPACE.match(text, start)) and space.end() < len(text):
        number += text.count("\n", start, space.end())
        try:
            value, start = decoder.raw_decode(text, space.end())
            jsontext.check_nesting(value)
        except RecursionError:
            deep = ValueError(f"nested more than {jsontext.MAX_NESTING} levels deep")
            raise _malformed(location, number, deep) from None
        except ValueError as error:
            raise _malformed(location, getattr(error, "lineno", number), error) from None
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


def _malformed(location: str, line: int, error: ValueError) -> BenchError:
    cause = str(error)
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return BenchError(
        f"{location}, line {line}: not valid JSON ({cause}). Fix or remove that line."
    )
