"""The cache of rebuilt records, shared by the builders and the command line.

A file holds a record on each line, then an index, then the index's offset. Records are written as
they are made and read back one at a time, so neither needs them all in memory.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.atomic import writing
from nevkit.sources.cache import cache_folder, clear_cache_drafts, own_cache
from nevkit.sources.drafts import clear_drafts

FORMAT = 1
_TAIL = 20

Add = Callable[[str, object], str]
"""Stores a record under an id, and returns the digest of its content."""
Build = Callable[[Add], tuple[Sequence[str], Any]]
"""Adds records in any order, and returns their ids in the wanted order with a JSON summary."""


@dataclass(frozen=True)
class Rebuilt:
    path: Path
    offsets: dict[str, int]
    summary: Any

    def records(self) -> Iterator[tuple[str, Any]]:
        with self.path.open("rb") as stream:
            for id, offset in self.offsets.items():
                stream.seek(offset)
                try:
                    record = json.loads(stream.readline())
                except ValueError:
                    raise BenchError(f"{self.path}: the cache is damaged. Delete it.") from None
                yield id, record


def rebuilt(key: str, build: Build) -> Rebuilt:
    """The records of `key`, built only if no process has done so before."""
    path = cache_folder() / "rebuilt" / f"{jsontext.digest(str(FORMAT), key)[:32]}.jsonl"
    clear_cache_drafts()
    if found := _read(path):
        return found
    with locked(path):
        return _read(path) or _write(path, build)


def locked(path: Path) -> Any:
    """A lock on a file of the cache, so that two processes do not make it twice."""
    from filelock import FileLock

    lock = FileLock(f"{path}.lock")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        held = lock.acquire()
    except OSError as error:
        raise own_cache().unwritable(error) from None
    clear_drafts(path.parent, "*")
    return held


def _write(path: Path, build: Build) -> Rebuilt:
    offsets: dict[str, int] = {}
    with writing(path) as stream:

        def add(id: str, record: object) -> str:
            line = jsontext.dumps(record).encode()
            offsets[id] = stream.tell()
            stream.write(line + b"\n")
            return jsontext.digest(line)

        order, summary = build(add)
        ordered, start = {id: offsets[id] for id in order}, stream.tell()
        stream.write(jsontext.dumps([ordered, summary]).encode())
        stream.write(b"\n%*d" % (_TAIL, start))
    return Rebuilt(path, ordered, summary)


def _read(path: Path) -> Rebuilt | None:
    try:
        with path.open("rb") as stream:
            stream.seek(-_TAIL, 2)
            stream.seek(int(stream.read()))
            offsets, summary = json.loads(stream.readline())
    except (OSError, ValueError, TypeError):
        return None
    return Rebuilt(path, offsets, summary)
