"""Plain HTTP downloads into the cache."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from nevkit.core.errors import UnreachableError
from nevkit.core.jsontext import digest
from nevkit.sources.atomic import writing
from nevkit.sources.cache import cache_folder, clear_cache_drafts, own_cache
from nevkit.sources.text import MAX_UNPACKED, too_large

TIMEOUT = 8
ARCHIVE_TIMEOUT = 60
"""GitHub builds an archive before it sends the first byte."""
WITHOUT_NETWORK = (
    "Pass a local copy as data_dir (--data), or try the made-up demo data with "
    "data_dir=nev_bench.DEMO (--demo)."
)


class AbsentError(UnreachableError):
    """The server says that there is no such file."""


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def is_archive(url: str) -> bool:
    return urlsplit(url).path.lower().endswith(".zip")


def shown(url: str) -> str:
    """The address without the parts that may hold a secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def is_offline() -> bool:
    switches = ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE")
    if any(os.environ.get(name, "").upper() in {"1", "ON", "YES", "TRUE"} for name in switches):
        return True
    return bool(getattr(sys.modules.get("huggingface_hub.constants"), "HF_HUB_OFFLINE", False))


def cached_path(url: str) -> Path:
    return cache_folder() / "downloads" / digest(url)[:32]


def forget(url: str) -> None:
    with own_cache().explaining():
        cached_path(url).unlink(missing_ok=True)


def download(url: str, warnings: list[str], *, pinned: bool, fallback: str | None = None) -> Path:
    """The cached copy of `url`. Only a `pinned` address is trusted not to change.

    `fallback` has the same file, and is asked after a 404.
    """
    path = cached_path(url)
    clear_cache_drafts()
    if os.path.exists(path) and (pinned or is_offline()):
        return path
    try:
        try:
            _fetch(url, path)
        except AbsentError:
            if fallback is None:
                raise
            _fetch(fallback, path)
    except UnreachableError as error:
        if isinstance(error, AbsentError) or not os.path.exists(path):
            raise
        warnings.append(f"{shown(url)} cannot be reached; using the copy downloaded earlier.")
    return path


def _fetch(url: str, path: Path) -> None:
    import http.client

    from nevkit.sources.attempts import describe, retrying
    from nevkit.sources.failures import IncompleteError, refusal_of

    def failure(cause: object) -> str:
        return f"Cannot download {shown(url)} ({cause}). {WITHOUT_NETWORK}"

    if is_offline():
        raise UnreachableError(failure("offline mode is on, and it is not in the cache"))
    with writing(path) as stream:
        try:
            retrying(partial(_receive, url, stream), shown(url), has_copy=os.path.exists(path))
        except http.client.InvalidURL:
            raise UnreachableError(failure("not a valid address")) from None
        except (OSError, http.client.HTTPException, IncompleteError) as error:
            refusal = refusal_of(error)
            kind = AbsentError if refusal and refusal.status == 404 else UnreachableError
            raise kind(failure(describe(error))) from None


def _receive(url: str, stream: IO[bytes]) -> None:
    from urllib.error import HTTPError

    from nevkit.sources.failures import IncompleteError
    from nevkit.sources.opener import open_url

    stream.seek(0)
    stream.truncate()
    try:
        response = open_url(url, TIMEOUT, ARCHIVE_TIMEOUT if is_archive(url) else TIMEOUT)
    except HTTPError as error:
        error.close()
        raise
    with response:
        length = response.length
        size = _copy(response, stream, length, url)
    if length is not None and size < length:
        raise IncompleteError(f"cut off after {size:,} of {length:,} bytes")


def _copy(response: IO[bytes], stream: IO[bytes], length: int | None, url: str) -> int:
    from tqdm.auto import tqdm

    name = urlsplit(url).path.rpartition("/")[2]
    size = 0
    with tqdm(desc=name, total=length, unit="B", unit_scale=True, leave=False) as progress:
        while chunk := response.read(2**16):
            size += len(chunk)
            if max(size, length or 0) > MAX_UNPACKED:
                raise too_large(shown(url), MAX_UNPACKED)
            stream.write(chunk)
            progress.update(len(chunk))
    return size
