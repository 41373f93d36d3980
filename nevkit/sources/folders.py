"""What `data_dir` may name: a folder, a zip, or a mirror's address. All read alike."""

import os
import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit

from nevkit.errors import BenchError, quoted
from nevkit.sources import download
from nevkit.sources.text import MAX_UNPACKED, MAX_WHOLE, read_at_most, too_large, unreadable

_SKIPPED = {"__MACOSX", "node_modules", ".git", ".cache", ".venv"}


@dataclass(frozen=True)
class Folder(ABC):
    """Files by their relative names, written with `/`."""

    root: str
    prefix: str = ""

    def read(self, name: str) -> bytes:
        """The file's bytes as stored; `nevkit.sources.text` unpacks and decodes them."""
        data = self.read_if_present(name)
        if data is None:
            raise BenchError(
                f"{self.place(name)}: no such file. Check that the source is complete and in "
                "upstream's layout."
            )
        return data

    def read_if_present(self, name: str) -> bytes | None:
        if name.startswith("/") or "\\" in name or "\0" in name or ".." in name.split("/"):
            raise BenchError(f"{self.place('')}: the name {quoted(name)} leads out of the source.")
        return self._read(self.prefix + name)

    def place(self, name: str) -> str:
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


class _Zip:
    """Members are read into memory and never extracted, so none can land outside a folder."""

    def __init__(self, path: Path, place: str) -> None:
        import zipfile

        self.place = place
        try:
            self.file = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise BenchError(
                f"{place}: not a folder, and not a zip or a damaged one. Pass the folder that "
                "holds the data, or download the zip again."
            ) from None
        except OSError as error:
            raise unreadable(place, error) from None
        members = {info.filename.replace("\\", "/"): info for info in self.file.infolist()}
        if sum(info.file_size for info in members.values()) > MAX_UNPACKED:
            raise too_large(f"{place}, unpacked", MAX_UNPACKED)
        self.members = {
            name: info
            for name, info in members.items()
            if not name.endswith("/") and not {"", "..", *_SKIPPED} & set(name.split("/"))
        }

    def read(self, name: str) -> bytes | None:
        import zipfile

        if name not in self.members:
            return None
        if self.members[name].file_size > MAX_WHOLE:
            raise too_large(f"{self.place}/{name}", MAX_WHOLE)
        try:
            with self.file.open(self.members[name]) as stream:
                return read_at_most(stream, MAX_WHOLE)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise BenchError(
                f"{self.place}/{name}: cannot be unpacked ({error}). Download the zip again."
            ) from None


@dataclass(frozen=True, kw_only=True)
class ZipFolder(Folder):
    archive: _Zip
    url: str | None = None

    def forget(self, *names: str) -> None:
        if self.url:
            download.cached_path(self.url).unlink(missing_ok=True)

    def _read(self, name: str) -> bytes | None:
        return self.archive.read(name)

    def _names(self) -> list[str]:
        return list(self.archive.members)


@dataclass(frozen=True)
class Mirror(Folder):
    pinned: bool = False

    def read(self, name: str) -> bytes:
        data = self.read_if_present(name)
        if data is None:
            raise download.AbsentError(
                f"Cannot download {self.place(name)} (HTTP 404). {download.WITHOUT_NETWORK}"
            )
        return data

    def place(self, name: str) -> str:
        return download.shown(super().place(name))

    def holding(self, marker: str) -> list[Folder]:
        return [self]

    def forget(self, *names: str) -> None:
        for name in names:
            download.cached_path(self._url(self.prefix + name)).unlink(missing_ok=True)

    def _url(self, name: str) -> str:
        return f"{self.root.rstrip('/')}/{quote(name)}"

    def _read(self, name: str) -> bytes | None:
        try:
            return _read_file(download.download(self._url(name), pinned=self.pinned))
        except download.AbsentError:
            return None

    def _names(self) -> list[str]:
        return []


def open_folder(location: str, *, pinned: bool = False) -> Folder:
    """Open a `data_dir`. A `pinned` address names a commit, so it is downloaded only once."""
    if not download.is_url(location):
        if Path(location).is_dir():
            return LocalFolder(location)
        return ZipFolder(location, archive=_Zip(Path(location), location))
    if not urlsplit(location).path.lower().endswith(".zip"):
        return Mirror(location, pinned=pinned)
    path, place = download.download(location, pinned=pinned), download.shown(location)
    try:
        return ZipFolder(place, archive=_Zip(path, place), url=location)
    except BenchError:
        path.unlink()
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
