"""Values that are too many for the memory wait in a temporary file, which has no name."""

import pickle
import tempfile
import weakref
from threading import Lock
from typing import Any, NamedTuple

from nevkit.core.errors import BenchError

IN_MEMORY = 16 * 2**20
"""Bytes. Less than this never reaches the disk."""


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._lock, self._size = Lock(), 0
        weakref.finalize(self, self._file.close)

    def put(self, value: Any) -> Any:
        """What `fetched` turns back into the value. One that cannot be pickled stays as it is."""
        try:
            data = pickle.dumps(value)
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
            return value
        with self._lock:
            try:
                self._file.seek(start := self._size)
                self._size += self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise BenchError(
                    f"A temporary file cannot be written ({error.strerror or error}). Free some "
                    "space, or set TMPDIR to another folder."
                ) from None
        return Spooled(self, start, len(data))

    def get(self, start: int, size: int) -> Any:
        with self._lock:
            self._file.seek(start)
            return pickle.loads(self._file.read(size))


class Spooled(NamedTuple):
    spool: Spool
    start: int
    size: int


def fetched(held: Any) -> Any:
    """A value, whether it is in a spool or not."""
    return held.spool.get(held.start, held.size) if type(held) is Spooled else held
