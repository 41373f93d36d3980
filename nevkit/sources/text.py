"""Text as people really save it: gzipped or not, with a byte-order mark, CRLF or UTF-16."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from nevkit.errors import BenchError

MAX_LINE = 64 * 2**20
MAX_UNPACKED = 2 * 2**30
MAX_WHOLE = 256 * 2**20
"""For what is held in memory at once: a JSON document, a page, a member of a zip."""

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_GZIP = b"\x1f\x8b"


def encoding_of(head: bytes) -> str:
    """The codec for a text that starts with these bytes; `utf-8` if it is clean."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 2 and (head[0] == 0) != (head[1] == 0):
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8"


def file_encoding(path: Path) -> str:
    with _unpacked(path, str(path)) as stream:
        return encoding_of(stream.read(4))


def read_bytes(source: Path | bytes, place: str) -> bytes:
    """The whole content, unpacked if it is gzipped."""
    with _unpacked(source, place) as stream:
        data = read_at_most(stream, MAX_WHOLE)
    if len(data) > MAX_WHOLE:
        raise too_large(place, MAX_WHOLE)
    return data


def read_at_most(stream: IO[bytes], limit: int) -> bytes:
    """Stop a little past `limit`. One `read(limit)` would reserve that much memory."""
    chunks, size = [], 0
    while size <= limit and (chunk := stream.read(2**20)):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def read_text(source: Path | bytes, place: str) -> str:
    """The whole text, with CRLF turned into LF."""
    data = read_bytes(source, place)
    encoding = encoding_of(data[:4])
    try:
        return data.decode(encoding).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise _undecodable(place, data.count(b"\n", 0, error.start) + 1, encoding) from None


def read_lines(source: Path | bytes, place: str) -> Iterator[tuple[int, str]]:
    """The non-blank lines, numbered from 1 and trimmed. Only a line feed ends a line."""
    with _unpacked(source, place) as stream:
        encoding = encoding_of(stream.read(4))
        stream.seek(0)
        # Escaping bad bytes lets the error name their line, not just their block.
        errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
        text = io.TextIOWrapper(stream, encoding, errors, newline="\n")
        number = size = 0
        try:
            while line := text.readline(MAX_LINE + 1):
                number += 1
                size += len(line)
                if len(line) > MAX_LINE:
                    raise too_large(f"{place}, line {number}", MAX_LINE)
                if size > MAX_UNPACKED:
                    raise too_large(place, MAX_UNPACKED)
                if not line.isascii():
                    line.encode()
                # Joining files with `cat` leaves their byte-order marks in the middle.
                if line := line.strip().lstrip("\ufeff"):
                    yield number, line
        except UnicodeError:
            raise _undecodable(place, max(number, 1), encoding) from None
        finally:
            text.close()


def too_large(place: str, limit: int) -> BenchError:
    return BenchError(
        f"{place}: larger than the limit of {limit // 2**20:,} MiB. "
        "Check that this is the right file, or split it."
    )


def unreadable(place: str, error: OSError) -> BenchError:
    return BenchError(f"{place}: cannot be read ({error.strerror or error}). Check the path.")


def _undecodable(place: str, line: int, encoding: str) -> BenchError:
    name = encoding.removesuffix("-sig").upper()
    return BenchError(f"{place}, line {line}: not valid {name} text. Save the file as UTF-8.")


@contextmanager
def _unpacked(source: Path | bytes, place: str) -> Iterator[IO[bytes]]:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as stream:
            packed = stream.read(2) == _GZIP
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BenchError(
            f"{place}: the gzip is damaged or cut short ({error}). Copy or download it again."
        ) from None
    except OSError as error:
        raise unreadable(place, error) from None
