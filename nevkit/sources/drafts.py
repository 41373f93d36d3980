"""Files and folders that are not finished yet, and clearing those that a killed process left.

A draft's process holds a lock beside it, which the system releases however that process ends.
"""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_DRAFT = re.compile(r"(\.nev-bench-[0-9a-f]{16})\.(?:part|lock)")
_UNLOCKED_FILE = re.compile(r"\.(.+)\.[0-9a-f]{8}\.part")
_UNLOCKED_FOLDER = re.compile(r"\.nev-bench-[a-z0-9_]{8}")
_UNLOCKED_AGE = 24 * 3600
"""Seconds. Version 0.1.0 takes no lock, so only their age shows that its drafts are abandoned."""
# An old `filelock` raises the second where the file system has no locks.
_NOT_LOCKED = (OSError, NotImplementedError)


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A new path for a file or a folder. What is still there when the block ends is removed."""
    with ExitStack() as stack:
        # Another process may clear a new lock before it is held. Without locks, nobody clears.
        for _ in range(3):
            draft = folder / f".nev-bench-{secrets.token_hex(8)}.part"
            stack.callback(_remove, draft.with_suffix(".lock"))
            with suppress(*_NOT_LOCKED):
                stack.enter_context(_locked(draft))
                break
        stack.callback(_remove, draft)
        yield draft


def clear_drafts(folder: Path, target: str | None = None) -> None:
    """Remove the drafts of processes that have ended, as far as that is permitted.

    The draft files of 0.1.0 are named only after their target, and another program's may look the
    same. They go if that name is `target`, or with `"*"` in a folder that is ours alone.
    """
    try:
        names = [name for name in os.listdir(folder) if name.startswith(".")]
    except OSError:
        return
    for name in names:
        with suppress(*_NOT_LOCKED):
            if found := _DRAFT.fullmatch(name):
                with _locked(draft := folder / f"{found[1]}.part"):
                    _remove(draft)
            elif _is_unlocked_draft(path := folder / name, target) and _is_old(path):
                _remove(path)


@contextmanager
def _locked(draft: Path) -> Iterator[None]:
    from filelock import FileLock

    path = draft.with_suffix(".lock")
    with FileLock(path, timeout=0):
        path.stat()  # A lock on a file that has just been cleared would guard nothing.
        try:
            yield
        finally:
            _remove(path)


def _is_unlocked_draft(path: Path, target: str | None) -> bool:
    if found := _UNLOCKED_FILE.fullmatch(path.name):
        return target is not None and target[:100] in ("*", found[1]) and path.is_file()
    if not _UNLOCKED_FOLDER.fullmatch(path.name):
        return False
    return set(os.listdir(path)) - {"split.parquet"} == {"draft"}


def _is_old(path: Path) -> bool:
    changed = max(its.lstat().st_mtime for its in (path, *path.glob("*")))
    return time.time() - changed > _UNLOCKED_AGE


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
