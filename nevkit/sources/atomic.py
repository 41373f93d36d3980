"""Writing a file whole or not at all, and never over somebody else's."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from nevkit.core.errors import BenchError
from nevkit.sources.cache import own_cache
from nevkit.sources.drafts import clear_drafts, draft_in


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `path` once the block ends well."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        clear_drafts(path.parent, path.name)
        with draft_in(path.parent) as draft:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path)
    except BenchError:
        raise
    except OSError as error:
        if path.is_relative_to((cache := own_cache()).folder):
            raise cache.unwritable(error) from None
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> BenchError:
    return BenchError(
        f"{path}: cannot be written ({error.strerror or error}). "
        "Free some space or choose another location."
    )


def check_replaceable(path: Path, is_ours: Callable[[Path], bool], what: str) -> None:
    """Refuse an output path that holds anything but an earlier `what` of ours."""
    try:
        if not path.exists() or (path.is_file() and (not path.stat().st_size or is_ours(path))):
            return
    except (OSError, BenchError):
        pass
    raise BenchError(f"{path} exists and is not {what}. Choose another name, or remove it.")
