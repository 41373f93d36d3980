"""What `data_dir` may name: a folder, a zip, or a mirror's address. All read alike."""

import os
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from nevkit.core.errors import BenchError, quoted
from nevkit.sources import download
from nevkit.sources.text import MAX_UNPACKED, MAX_WHOLE, read_at_most, too_large, unreadable

_SKIPPED = {"__MACOSX", "node_modules", ".git", ".cache", ".venv"}


@dataclass(frozen=True)
class Folder(ABC):
    """Files by their relative names, written with `/`."""

    root: str
    prefix: str = ""
    warnings: list[str] = field(default_factory=list, compare=False)
    """What reading has had to say so far. The folders below this one share the list."""

    def read(self, name: str) -> bytes:
        """The file's bytes as stored; `nevkit.sources.text` unpacks and decodes them."""
        data = self.read_if_present(name)
        if data is None:
            raise BenchError(
                f"{self.location(name)}: no such file. Check that the source is complete and in "
                "upstream's layout."
            )
        return data

    def read_if_present(self, name: str) -> bytes | None:
        if name.startswith("/") or "\\" in name or "\0" in name or ".." in name.split("/"):
            raise BenchError(
                f"{self.location('')}: the name {quoted(name)} leads out of the source."
            )
        return self._read(self.prefix + name)

    def location(self, name: str) -> str:
        """What a message calls the file."""
        return f"{self.root.rstrip('/')}/{self.prefix}{name}"

    def below(self, name: str) -> "Folder":
        return replace(self, prefix=f"{self.prefix}{name}/") if name else self

    def names(self) -> list[str]:
        """Every file at any depth, sorted. A mirror cannot be listed, and gives none."""
        inside = (name for name in self._names() if name.startswith(self.prefix))
        return sorted(name.removeprefix(self.prefix) for name in inside)

    def holding(self, marker: str) -> list["Folder"]:
        """The folders, at any depth and the shallowest first, that hold the file `marker`."""
        found = [name for name in self.names() if f"/{name}".endswith(f"/{marker}")]
        found.sort(key=lambda name: name.count("/"))
        return [self.below(name.removesuffix(marker).rstrip("/")) for name in found]

    def forget(self, *names: str) -> None:  # noqa: B027 (only a download has anything to forget)
        """Drop the cached copies of downloads that turned out wrong."""

    @abstractmethod
    def _read(self, name: str) -> bytes | None: ...

    @abstractmethod
    def _names(self) -> list[str]: ...


@dataclass(frozen=True)
class LocalFolder(Folder):
    def _read(self, name: str) -> bytes | None:
        return _read_file(Path(self.root, name))

    def _names(self) -> list[str]:
        names = []
        top = Path(self.root, self.prefix)
        entered = [top.resolve()]
        for folder, inner, files in os.walk(top, followlinks=True):
            kept = (Path(folder, name) for name in sorted(set(inner) - _SKIPPED))
            inner[:] = [path.name for path in kept if _enters(path, entered)]
            relative = PurePosixPath(Path(folder).relative_to(self.root).as_posix())
            names += [str(relative / file) for file in files]
        return names


def _enters(folder: Path, entered: list[Path]) -> bool:
    """A link is followed unless it leads into a tree that is walked already, or above one."""
    if not folder.is_symlink():
        return True
    target = folder.resolve()
    if any(target.is_relative_to(tree) or tree.is_relative_to(target) for tree in entered):
        return False
    entered.append(target)
    return True


@dataclass(frozen=True, kw_only=True)
class ZipFolder(Folder):
    """Members are read into memory and never extracted, so none can land outside a folder."""

    archive: zipfile.ZipFile
    members: Mapping[str, zipfile.ZipInfo]
    url: str | None = None

    def forget(self, *names: str) -> None:
        if self.url:
            download.forget(self.url)

    def _read(self, name: str) -> bytes | None:
        if name not in self.members:
            return None
        if self.members[name].file_size > MAX_WHOLE:
            raise too_large(f"{self.root}/{name}", MAX_WHOLE)
        try:
            with self.archive.open(self.members[name]) as stream:
                return read_at_most(stream, MAX_WHOLE)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise BenchError(
                f"{self.root}/{name}: cannot be unpacked ({error}). Download the zip again."
            ) from None

    def _names(self) -> list[str]:
        return list(self.members)


def _open_zip(path: Path, location: str) -> ZipFolder:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile:
        raise BenchError(
            f"{location}: not a folder, and not a zip or a damaged one. Pass the folder that "
            "holds the data, or download the zip again."
        ) from None
    except OSError as error:
        raise unreadable(location, error) from None
    if sum(info.file_size for info in archive.infolist()) > MAX_UNPACKED:
        raise too_large(f"{location}, unpacked", MAX_UNPACKED)
    named = ((info.filename.replace("\\", "/"), info) for info in archive.infolist())
    members = {name: info for name, info in named if not {"", "..", *_SKIPPED} & {*name.split("/")}}
    return ZipFolder(location, archive=archive, members=members)


@dataclass(frozen=True)
class Mirror(Folder):
    pinned: bool = False
    fallback: str | None = None
    """Another address of the same files, for those that `root` lacks."""

    def read(self, name: str) -> bytes:
        data = self.read_if_present(name)
        if data is None:
            raise download.AbsentError(
                f"Cannot download {self.location(name)} (HTTP 404). {download.WITHOUT_NETWORK}"
            )
        return data

    def location(self, name: str) -> str:
        return download.shown(super().location(name))

    def holding(self, marker: str) -> list[Folder]:
        return [self]

    def forget(self, *names: str) -> None:
        for name in names:
            download.forget(self._url(self.prefix + name))

    def _url(self, name: str) -> str:
        return f"{self.root.rstrip('/')}/{quote(name)}"

    def _read(self, name: str) -> bytes | None:
        url, fallback = self._url(name), self.fallback and f"{self.fallback}/{quote(name)}"
        try:
            path = download.download(url, self.warnings, pinned=self.pinned, fallback=fallback)
        except download.AbsentError:
            return None
        return _read_file(path)

    def _names(self) -> list[str]:
        return []


def open_folder(source: str, *, pinned: bool = False, fallback: str | None = None) -> Folder:
    """Open a `data_dir`. A `pinned` address names a commit, so it is downloaded only once."""
    if not download.is_url(source):
        return LocalFolder(source) if Path(source).is_dir() else _open_zip(Path(source), source)
    if not download.is_archive(source):
        return Mirror(source, pinned=pinned, fallback=fallback)
    warnings: list[str] = []
    path = download.download(source, warnings, pinned=pinned, fallback=fallback)
    try:
        return replace(_open_zip(path, download.shown(source)), url=source, warnings=warnings)
    except BenchError:
        download.forget(source)
        raise


def _read_file(path: Path) -> bytes | None:
    try:
        if path.stat().st_size > MAX_WHOLE:
            raise too_large(str(path), MAX_WHOLE)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise unreadable(str(path), error) from None
