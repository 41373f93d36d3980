"""The predictions file of a run, which gets each answer as it comes."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.atomic import writing
from nevkit.sources.growing import GrowingFile
from nevkit.sources.jsonlines import LineError, encode_line
from nevkit.sources.text import read_lines

_START = '{"meta":{"format":'


class Journal(GrowingFile):
    item, example = "answer", "predictions.jsonl"

    def __init__(self, out: str | os.PathLike[str]) -> None:
        super().__init__(out)
        self.torn = False
        """Whether reading met a last line that was cut short."""
        self._fresh = False
        self._meta: Mapping[str, Any] | None = None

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
        self._write(data)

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

    def _damaged(self, number: int) -> BenchError:
        return BenchError(
            f"{self.location}, line {number}: not a JSON object. Remove that line, and its row "
            "will be asked again."
        )


def encoded(line: Mapping[str, Any]) -> bytes:
    """ASCII, so that a line torn at any byte is still text."""
    return encode_line(line, ascii_only=True)
