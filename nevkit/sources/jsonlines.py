"""Writing JSON Lines that this package can read back."""

import gzip
import json
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.atomic import writing
from nevkit.sources.text import MAX_LINE, MAX_UNPACKED, is_bomb


class LineError(ValueError):
    """A line that the reader would refuse. Its text says why."""


def encode_line(value: object, *, ascii_only: bool) -> bytes:
    """The value and a line feed. Raises `LineError` beyond a limit of the reader's."""
    try:
        text = json.dumps(value, separators=(",", ":")) if ascii_only else jsontext.dumps(value)
        # An escape takes up to twelve characters, so only the written text shows its size.
        if len(text) >= MAX_LINE:
            raise ValueError(f"larger than the limit of {MAX_LINE // 2**20} MiB for a line")
        jsontext.loads(text)
    except RecursionError:
        raise LineError(f"nested more than {jsontext.MAX_NESTING} levels deep") from None
    except ValueError as error:
        raise LineError(str(error)) from None
    return text.encode() + b"\n"


def write_lines(path: Path, values: Iterable[object], *, ascii_only: bool) -> None:
    """All of them or none, and gzipped if the name ends in `.gz`."""
    with writing(path) as file:
        packed = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else None
        with packed or nullcontext(file) as stream:
            for number, value in enumerate(values, 1):
                try:
                    stream.write(encode_line(value, ascii_only=ascii_only))
                except LineError as error:
                    raise BenchError(
                        f"{path} is not written, because its line {number:,} could not be read "
                        f"back ({error}). Shorten that row, or leave it out."
                    ) from None
                if packed and is_bomb(packed.tell(), file.tell()):
                    raise BenchError(
                        f"{path} is not written, because a gzip of more than "
                        f"{MAX_UNPACKED // 2**20:,} MiB that packs so tightly could not be read "
                        "back. Leave out the .gz."
                    )
