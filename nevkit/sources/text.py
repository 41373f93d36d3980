"""Text as people really save it: gzipped or not, with a byte-order mark, CRLF or UTF-16."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, cast

from nevkit.core.errors import BenchError

MAX_LINE = 64 * 2**20
MAX_UNPACKED = 2 * 2**30
MAX_RATIO = 100
"""A file that is streamed may pass `MAX_UNPACKED`, if it is packed no tighter than real data."""
MAX_WHOLE = 256 * 2**20
"""For what is held in memory at once: a JSON document, a page, a member of a zip."""

HEAD_LINES = 20
"""How many of a file's first lines tell its format."""

_LINE_COST = 64
"""A line takes about as long to read as this many more characters."""
_GZIP = b"\x1f\x8b"


def file_encoding(path: Path) -> str:
    with _unpacked(path, str(path)) as stream:
        return json.detect_encoding(stream.read(4))


def read_bytes(source: Path | bytes, location: str) -> bytes:
    """The whole content, unpacked if it is gzipped."""
    with _unpacked(source, location) as stream:
        data = read_at_most(stream, MAX_WHOLE)
    if len(data) > MAX_WHOLE:
        raise too_large(location, MAX_WHOLE)
    return data


def read_at_most(stream: IO[bytes], limit: int) -> bytes:
    """Stop a little past `limit`. One `read(limit)` would reserve that much memory."""
    chunks, size = [], 0
    while size <= limit and (chunk := stream.read(2**20)):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def read_text(source: Path | bytes, location: str) -> str:
    """The whole text, with CRLF turned into LF."""
    data = read_bytes(source, location)
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise _undecodable(location, data.count(b"\n", 0, error.start) + 1, encoding) from None


def read_lines(source: Path | bytes, location: str) -> Iterator[tuple[int, str]]:
    """The non-blank lines, numbered from 1 and trimmed. Only a line feed ends a line."""
    for number, line in _filled(source, location):
        if len(line) > MAX_LINE:
            raise too_large(f"{location}, line {number}", MAX_LINE)
        yield number, line


def read_head(path: Path) -> list[str]:
    """The first non-blank lines. One that is too long is cut, and is the last."""
    head: list[str] = []
    for _, line in islice(_filled(path, str(path)), HEAD_LINES):
        head.append(line)
        if len(line) > MAX_LINE:
            break
    return head


def read_pieces(source: Path | bytes, location: str, limit: int) -> Iterator[tuple[int, str]]:
    """The text by lines, each with its number. A line longer than `limit` comes in pieces."""
    with _unpacked(source, location) as stream:
        encoding = json.detect_encoding(stream.read(4))
        stream.seek(0)
        # Escaping bad bytes lets the error name their line, not just their block.
        errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
        text = io.TextIOWrapper(stream, encoding, errors, newline="\n")
        packed = getattr(stream, "fileobj", None)
        number, size, blank = 1, 0, 0
        try:
            while piece := text.readline(limit):
                if not piece.isspace():
                    size += len(piece)
                elif (blank := blank + len(piece) + _LINE_COST) > MAX_LINE + 16 * size:
                    raise BenchError(
                        f"{location}: it is nearly all blank lines, past the limit for those. "
                        "Check that this is the right file."
                    )
                if packed and is_bomb(size, packed.tell()):
                    raise too_large(f"{location}, unpacked", MAX_UNPACKED)
                if not piece.isascii():
                    piece.encode()
                yield number, piece
                number += piece.endswith("\n")
        except UnicodeError:
            raise _undecodable(location, number, encoding) from None
        finally:
            text.close()


def _filled(source: Path | bytes, location: str) -> Iterator[tuple[int, str]]:
    for number, piece in read_pieces(source, location, MAX_LINE + 1):
        # Joining files with `cat` leaves their byte-order marks in the middle.
        if line := piece if len(piece) > MAX_LINE else piece.strip().lstrip("\ufeff"):
            yield number, line


def is_bomb(unpacked: int, packed: int) -> bool:
    return unpacked > MAX_UNPACKED and unpacked > MAX_RATIO * packed


def too_large(location: str, limit: int) -> BenchError:
    return BenchError(
        f"{location}: larger than the limit of {limit // 2**20:,} MiB. "
        "Check that this is the right file, or split it."
    )


def unreadable(location: str, error: OSError) -> BenchError:
    return BenchError(f"{location}: cannot be read ({error.strerror or error}). Check the path.")


def _undecodable(location: str, line: int, encoding: str) -> BenchError:
    name = encoding.removesuffix("-sig").upper()
    return BenchError(f"{location}, line {line}: not valid {name} text. Save the file as UTF-8.")


@contextmanager
def _unpacked(source: Path | bytes, location: str) -> Iterator[IO[bytes]]:
    try:
        with (
            io.BytesIO(source) if isinstance(source, bytes) else source.open("rb", 2**18) as stream
        ):
            packed = stream.read(2) == _GZIP
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BenchError(
            f"{location}: the gzip is damaged or cut short ({error}). Copy or download it again."
        ) from None
    except OSError as error:
        raise unreadable(location, error) from None
