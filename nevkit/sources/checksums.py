"""A file's checksum."""

import hashlib
from pathlib import Path

from nevkit.sources.text import unreadable


def sha256_of(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(str(path), error) from None
