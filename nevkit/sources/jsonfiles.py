"""JSON and JSON Lines files, with errors that name the line."""

import json
import re
from collections.abc import Container, Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.text import MAX_WHOLE, read_lines, read_pieces, read_text, too_large

_FILLED = re.compile(r"[^\s\ufeff]")
_DECODER = json.JSONDecoder()
_PIECE = 2**20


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
        yield number, _parsed(line, location, number, strict)


def read_objects(
    source: Path | bytes, location: str, wanted: Container[int] | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """A file's objects, each with its place: JSON Lines, one array, or indented objects.

    They are streamed. With `wanted`, only those at these positions, counted from 0.
    """
    for position, value in _values(source, location, wanted):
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


def _values(
    source: Path | bytes, location: str, wanted: Container[int] | None
) -> Iterator[tuple[str, Any]]:
    first = next((text for _, text in read_pieces(source, location, _PIECE) if text.strip()), "")
    start = first.strip()
    if start == "{" or start.startswith("[") or "\r" in start or len(first) == _PIECE:
        documents = enumerate(_Documents(source, location))
        yield from (found for at, found in documents if wanted is None or at in wanted)
        return
    for at, (number, line) in enumerate(read_lines(source, location)):
        if wanted is None or at in wanted:
            yield f"line {number}", _parsed(line, location, number)


def _parsed(line: str, location: str, number: int, strict: bool = False) -> Any:
    try:
        return jsontext.loads(line, strict=strict)
    except ValueError as error:
        raise _malformed(location, number, error) from None


class _Documents:
    """JSON values one after another, and an array's items one at a time."""

    def __init__(self, source: Path | bytes, location: str) -> None:
        self._pieces = read_pieces(source, location, _PIECE)
        self._location, self._text, self._at, self._line = location, "", 0, 1

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        while mark := self._peek():
            if mark != "[":
                yield f"line {self._line}", self._value()
                continue
            self._at += 1
            for number in count(1):
                if self._peek() == "]":
                    break
                if number > 1 and self._peek() != ",":
                    raise _malformed(self._location, self._line, ValueError("Expecting ',' or ']'"))
                self._at += number > 1
                yield f"item {number}", self._value()
            self._at += 1

    def _peek(self) -> str:
        """The next character that is not space; empty at the end."""
        while not (found := _FILLED.search(self._text, self._at)):
            self._go(len(self._text))
            if not self._read_more():
                return ""
        self._go(found.start())
        return found[0]

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
                jsontext.check_nesting(value)
            except json.JSONDecodeError as error:
                line = self._line + self._text.count("\n", self._at, error.pos)
                may_be_cut = len(self._text) - error.pos < 16 or "Unterminated" in error.msg
                if not (may_be_cut and self._read_more()):
                    raise _malformed(self._location, line, error) from None
            except (ValueError, RecursionError) as error:
                deep = ValueError(f"nested more than {jsontext.MAX_NESTING} levels deep")
                cause = error if isinstance(error, ValueError) else deep
                raise _malformed(self._location, self._line, cause) from None
            else:
                self._go(end)
                return value

    def _go(self, at: int) -> None:
        self._line += self._text.count("\n", self._at, at)
        self._at = at

    def _read_more(self) -> bool:
        """Doubling what is at hand keeps the work on a large value linear."""
        parts = [self._text[self._at :]]
        if (size := len(parts[0])) >= MAX_WHOLE:
            raise too_large(f"{self._location}, line {self._line}", MAX_WHOLE)
        wanted = min(2 * size + _PIECE, MAX_WHOLE)
        while size < wanted and (piece := next(self._pieces, None)):
            parts.append(piece[1].replace("\r\n", "\n").replace("\r", "\n"))
            size += len(piece[1])
        self._text, self._at = "".join(parts), 0
        try:
            jsontext.check_size(self._text)
        except ValueError as error:
            raise _malformed(self._location, self._line, error) from None
        return len(parts) > 1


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
