"""A predictions file that grows by a line at a time, under a lock, and survives a kill."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self

from filelock import FileLock, Timeout

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.atomic import writing
from nevkit.sources.drafts import clear_drafts
from nevkit.sources.jsonlines import LineError, encode_line
from nevkit.sources.text import read_lines

SYNC_EVERY = 5.0
"""Seconds. A killed process loses nothing in any case; this bounds what a power cut takes."""
_START = '{"meta":{"format":'
_OTHER_FORMATS = (".gz", ".csv", ".tsv", ".parquet", ".zip")


class Journal:
    """Nothing in the file changes until there is a line to add."""

    def __init__(self, out: str | os.PathLike[str]) -> None:
        self.location = os.fspath(out)
        self.path = Path(os.path.realpath(Path(out).expanduser()))
        self.torn = False
        """Whether reading met a last line that was cut short."""
        self._fresh = False
        self._meta: Mapping[str, Any] | None = None
        self._stream: IO[bytes] | None = None
        self._synced = time.monotonic()
        if self.location.lower().endswith(_OTHER_FORMATS):
            raise BenchError(
                f"{self.location}: answers are saved as plain JSON Lines, one at a time. "
                "Choose a name that ends in .jsonl, and convert the file afterwards."
            )
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            raise BenchError(f"{self.location} is not a file. Name one, such as predictions.jsonl.")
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

    def lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The numbered lines on disk, without a torn last one."""
        if self._fresh or not self.path.exists():
            return
        broken: tuple[int, str] | None = None
        for index, (number, text) in enumerate(self._texts()):
            if broken:
                raise self._damaged(broken[0])
            try:
                line = jsontext.loads(text)
            except ValueError:
                # A lone line of any other text is somebody else's file, not a torn one.
                if index == 0 and not _START.startswith(text[: len(_START)]):
                    raise self.foreign() from None
                if "\r" in text:
                    raise BenchError(
                        f"{self.location}: its lines end in a bare carriage return. Save it with "
                        "line feeds."
                    ) from None
                broken = number, text
                continue
            if not isinstance(line, dict):
                raise self._damaged(number) if index else self.foreign()
            yield number, line
        self.torn = broken is not None

    def forget(self) -> None:
        """The next write starts the file afresh."""
        self._fresh = True

    def write_meta(self, meta: Mapping[str, Any]) -> None:
        """Put this meta line first and leave the file clean, whole or not at all."""
        if meta is self._meta:
            return
        self._close()
        kept = (line for _, line in self.lines() if "id" in line)
        self._replace([{"meta": meta}], kept)
        self._fresh, self._meta = False, meta

    def append(self, meta: Mapping[str, Any], data: bytes) -> None:
        """`data` is a line as `encoded` gives it."""
        self.write_meta(meta)
        try:
            self._stream = stream = self._stream or self.path.open("ab", buffering=0)
            while data:
                data = data[stream.write(data) :]
            if time.monotonic() - self._synced > SYNC_EVERY:
                os.fsync(stream.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise self._unwritable(error) from None

    def foreign(self) -> BenchError:
        return BenchError(
            f"{self.location} exists and was not written by a run. Remove it, or use another name."
        )

    def _texts(self) -> Iterator[tuple[int, str]]:
        texts = read_lines(self.path, self.location)
        try:
            yield from islice(texts, 1)
        except BenchError:
            if os.access(self.path, os.R_OK):
                raise self.foreign() from None
            raise
        yield from texts

    def _replace(self, *parts: Iterable[Mapping[str, Any]]) -> None:
        mode = self.path.stat().st_mode if self.path.exists() else None
        try:
            with writing(self.path) as stream:
                for part in parts:
                    stream.writelines(map(encoded, part))
        except LineError as error:
            raise BenchError(
                f"{self.location} is left as it was, because its meta line or a saved answer could "
                f"not be read back ({error}). Check the model's name and the settings."
            ) from None
        if mode is not None:
            with contextlib.suppress(OSError):
                self.path.chmod(mode)

    def _close(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            with contextlib.suppress(OSError), stream:
                os.fsync(stream.fileno())

    def _damaged(self, number: int) -> BenchError:
        return BenchError(
            f"{self.location}, line {number}: not a JSON object. Remove that line, and its row "
            "will be asked again."
        )

    def _unwritable(self, error: OSError) -> BenchError:
        return BenchError(
            f"{self.location}: cannot be written ({error.strerror or error}). Free some space or "
            "choose another location. No saved answer is lost."
        )


def encoded(line: Mapping[str, Any]) -> bytes:
    """ASCII, so that a line torn at any byte is still text."""
    return encode_line(line, ascii_only=True)
