"""The folder of a training: its checkpoints while it runs, and then the model."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.atomic import unwritable, writing
from nevkit.sources.drafts import clear_drafts, draft_in
from nevkit.sources.jsonfiles import read_json

TRAINING_FORMAT = 1
RECORD = "training.json"
_FORMAT_KEY = "training_format"
_LOCK = ".nev-bench-train.lock"


class Folder:
    def __init__(self, path: Path) -> None:
        """Refuses a folder that has files, but no training of ours."""
        self.path, self.checkpoints = path, path / "checkpoints"
        self._record()

    @contextmanager
    def locked(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self.path / _LOCK, timeout=0))
            except Timeout:
                raise BenchError(f"Another training writes to {self.path}. Wait for it.") from None
            except OSError as error:
                raise unwritable(self.path, error) from None
            stack.callback((self.path / _LOCK).unlink, missing_ok=True)
            yield

    def begin(self, settings: Mapping[str, Any], overwrite: bool) -> Mapping[str, Any] | None:
        """The outcome, if this very training has ended before."""
        if (earlier := self._record()) and not overwrite:
            stated = earlier.get("settings", {})
            if changed := [key for key, value in settings.items() if stated.get(key) != value]:
                raise BenchError(
                    f"{self.path} holds a training that differs in its {', '.join(changed)}. "
                    "Choose another folder, or pass --overwrite (overwrite=True)."
                )
            is_there = all(
                (self.path / its).exists() for its in ("config.json", "model.safetensors")
            )
            return earlier.get("outcome") if is_there else None
        if earlier:
            shutil.rmtree(self.checkpoints, ignore_errors=True)
        self._write({"settings": settings})
        return None

    def finish(
        self, settings: Mapping[str, Any], outcome: Mapping[str, Any], save: Callable[[Path], None]
    ) -> None:
        """The checkpoints stay until the model is whole."""
        try:
            clear_drafts(self.path)
            with draft_in(self.path) as draft:
                save(draft)
                for file in sorted(draft.iterdir(), key=lambda its: its.name == "config.json"):
                    # safetensors writes a file that only its owner can read.
                    shutil.copymode(self.path / RECORD, file)
                    file.replace(self.path / file.name)
        except OSError as error:
            raise unwritable(self.path, error) from None
        self._write({"settings": settings, "outcome": outcome})
        shutil.rmtree(self.checkpoints, ignore_errors=True)

    def _write(self, record: Mapping[str, Any]) -> None:
        with writing(self.path / RECORD) as stream:
            stream.write(jsontext.encoded({_FORMAT_KEY: TRAINING_FORMAT, **record}))

    def _record(self) -> dict[str, Any]:
        record, path = None, self.path / RECORD
        with suppress(OSError, BenchError):
            # A clone of a new repository has only hidden files.
            if not self.path.exists() or all(f.name.startswith(".") for f in self.path.iterdir()):
                return {}
            record = read_json(path.read_bytes(), str(path))
        if not isinstance(record, dict) or _FORMAT_KEY not in record:
            raise BenchError(f"{self.path} exists and is not a training's folder. Choose another.")
        if record[_FORMAT_KEY] != TRAINING_FORMAT:
            raise BenchError(f"{path} is of a newer format. Upgrade nev-bench.")
        return record
