"""A JSON Lines file that grows by a line at a time, under a lock, and survives a kill."""

import contextlib
import os
import time
from pathlib import Path
from typing import IO, Self

from filelock import FileLock, Timeout

from nevkit.core.errors import BenchError
from nevkit.sources.drafts import clear_drafts

SYNC_EVERY = 5.0
"""Seconds. A killed process loses nothing in any case; this bounds what a power cut takes."""
_OTHER_FORMATS = (".gz", ".csv", ".tsv", ".parquet", ".zip")


class GrowingFile:
    """Nothing in the file changes until there is a line to add."""

    item: str
    """What messages call a line."""
    example: str

    def __init__(self, out: str | os.PathLike[str]) -> None:
        self.location = os.fspath(out)
        self.path = Path(os.path.realpath(Path(out).expanduser()))
        self._stream: IO[bytes] | None = None
        self._synced = time.monotonic()
        if self.location.lower().endswith(_OTHER_FORMATS):
            raise BenchError(
                f"{self.location}: {self.item}s are saved as plain JSON Lines, one at a time. "
                "Choose a name that ends in .jsonl, and convert the file afterwards."
            )
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            raise BenchError(f"{self.location} is not a file. Name one, such as {self.example}.")
        self._lock = FileLock(self.path.with_name(f".{self.path.name[:100]}.lock"), timeout=0)

    def __enter__(self) -> Self:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise BenchError(
                f"{self.location} is being written by another run. Wait for it to end, "
                "or choose another file."
            ) from None
        except OSError as error:
            raise self._unwritable(error) from None
        clear_drafts(self.path.parent, self.path.name)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._close()
        finally:
            with contextlib.suppress(OSError):
                os.unlink(self._lock.lock_file)
            self._lock.release()

    def _write(self, data: bytes) -> None:
        try:
            self._stream = stream = self._stream or self.path.open("ab", buffering=0)
            while data:
                data = data[stream.write(data) :]
            if time.monotonic() - self._synced > SYNC_EVERY:
                os.fsync(stream.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise self._unwritable(error) from None

    def _close(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            with contextlib.suppress(OSError), stream:
                os.fsync(stream.fileno())

    def _unwritable(self, error: OSError) -> BenchError:
        return BenchError(
            f"{self.location}: cannot be written ({error.strerror or error}). Free some space or "
            f"choose another location. No saved {self.item} is lost."
        )
