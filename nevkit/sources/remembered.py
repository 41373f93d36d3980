"""What one pass over a large file has found is kept, for as long as its content stays the same."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import xxhash

from nevkit.core.errors import BenchError
from nevkit.core.jsontext import digest
from nevkit.sources.atomic import writing
from nevkit.sources.cache import cache_folder, code_digest

WORTH_IT = 32 * 2**20
"""Bytes. A smaller file is read again in a moment."""

Found = TypeVar("Found")


def remembered(path: Path, key: str, kind: type[Found], find: Callable[[], Found]) -> Found:
    """The cache only saves time: where it cannot be read or written, `find` does the work."""
    if not path.is_file() or path.stat().st_size < WORTH_IT:
        return find()
    # One entry for each path, so that a file that keeps changing does not fill the cache.
    entry, stamp = cache_folder() / "surveys" / digest(str(path), key)[:32], b""
    with suppress(OSError, ValueError, msgspec.DecodeError), path.open("rb") as stream:
        hasher: Any = xxhash.xxh3_128
        stamp = digest(hashlib.file_digest(stream, hasher).digest(), code_digest()).encode()
        if (kept := entry.read_bytes()).startswith(stamp):
            return msgspec.json.decode(kept[len(stamp) :], type=kind)
    found = find()
    with suppress(BenchError, UnicodeError), writing(entry) as out:
        out.write(stamp + msgspec.json.encode(found))
    return found
