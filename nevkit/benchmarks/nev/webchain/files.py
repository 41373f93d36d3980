"""WebChain's metadata and pages: from the Hub and their one host, a mirror, or a folder."""

import gzip
import os
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from nevkit.core.errors import BenchError, UnreachableError
from nevkit.core.jsontext import digest
from nevkit.sources.atomic import writing
from nevkit.sources.cache import cache_folder
from nevkit.sources.checksums import sha256_of
from nevkit.sources.confined import GoneError, receive
from nevkit.sources.download import WITHOUT_NETWORK, is_url, shown
from nevkit.sources.hub import snapshot
from nevkit.sources.jsonfiles import data_file
from nevkit.sources.text import MAX_UNPACKED, read_at_most, read_bytes, unreadable

MAX_PAGE = 16 * 2**20
upstream = cache(partial(data_file, __file__, "upstream.json"))


@dataclass(frozen=True)
class Files:
    root: str | None
    """A folder or a mirror's address. None for the Hub and the pages' own host."""
    token: str | bool | None = field(repr=False)

    def stamp(self) -> str:
        """What changes when the files do. An address stands for the pinned revision."""
        if self.root is None or is_url(self.root):
            return self.root or ""
        if not (top := Path(self.root).resolve()).is_dir():
            raise BenchError(f"{self.root}: no such folder. Check webchain= (--webchain).")
        named = [top / name for name in upstream()["files"].values()]
        stats = ((p, p.stat()) for p in (*named, *sorted(top.glob("pages/**/*"))) if p.is_file())
        return digest(*(repr((path, stat.st_size, stat.st_mtime_ns)) for path, stat in stats))

    def metadata(self, kind: str) -> tuple[Path, str]:
        """The file, and what messages call it."""
        repo, name = upstream()["repo"], upstream()["files"][kind]
        if self.root and not is_url(self.root):
            return Path(self.root, name), os.path.join(self.root, name)
        if self.root:
            if not (path := _cached(url := f"{self.root.rstrip('/')}/{name}")).exists():
                try:
                    _store(path, receive(url, MAX_UNPACKED))
                except GoneError as why:
                    raise BenchError(f"{shown(url)}: {why}. Check the mirror.") from None
            return path, shown(url)
        try:
            path = Path(snapshot(repo, [name], [], upstream()["revision"], self.token), name)
        except UnreachableError as error:
            advice = "Try again, or pass a local copy as webchain= (--webchain)."
            raise UnreachableError(str(error).replace(WITHOUT_NETWORK, advice)) from None
        if (known := upstream()["sha256"].get(kind)) and sha256_of(path) != known:
            raise BenchError(f"{path}: its checksum is not the known one. Delete it and try again.")
        return path, f"{repo}/{name}"

    def page(self, address: str) -> bytes:
        """Raises `GoneError` for a page that will never come."""
        name, query = _on_the_host(address)
        if self.root and not is_url(self.root):
            try:
                with Path(self.root, "pages", name).open("rb") as stream:
                    data = read_at_most(stream, MAX_PAGE)
            except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
                raise GoneError("dead link") from None
            except OSError as error:
                raise unreadable(f"{self.root}/pages/{name}", error) from None
            if len(data) > MAX_PAGE:
                raise GoneError("too large")
            return data
        base = f"{self.root.rstrip('/')}/pages" if self.root else upstream()["pages"]
        if (path := _cached(url := f"{base}/{quote(name)}{query}")).exists():
            return read_bytes(path, str(path))
        data = receive(url, MAX_PAGE)
        _store(path, gzip.compress(data, 3))
        return data


def _on_the_host(address: str) -> tuple[str, str]:
    """A row's address gives only a path and a query, so it cannot choose where a request goes."""
    try:
        parts = urlsplit(address)
    except ValueError:
        raise GoneError("page on another host") from None
    if not is_url(address) or parts.netloc.lower() != urlsplit(upstream()["pages"]).netloc:
        raise GoneError("page on another host")
    name = unquote(parts.path).lstrip("/")
    if any(s == ".." or len(s.encode()) > 255 for s in name.split("/")) or {*name} & {*"\\\0"}:
        raise GoneError("dead link")
    return name, f"?{quote(parts.query, safe='%&=+/:,;')}" if parts.query else ""


def _cached(url: str) -> Path:
    name = digest(url)
    return cache_folder() / "webchain" / name[:2] / name[2:32]


def _store(path: Path, data: bytes) -> None:
    with writing(path) as stream:
        stream.write(data)
