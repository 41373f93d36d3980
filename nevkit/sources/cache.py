"""Where downloads and rebuilt rows are kept, and what to say if a cache cannot be written."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nevkit.core.errors import BenchError
from nevkit.core.jsontext import digest
from nevkit.sources.drafts import clear_drafts


@dataclass(frozen=True)
class Cache:
    """Ours, or that of a Hugging Face library."""

    folder: Path
    setting: str
    """What the user changes to move it."""

    @classmethod
    def of(cls, default: str | Path, *variables: str, cache_dir: object = None) -> "Cache":
        """`variables` are those that move this cache alone, the strongest first."""
        if cache_dir:
            return cls(Path(os.path.expanduser(str(cache_dir))), "cache_dir")
        stated = (name for name in variables if os.environ.get(name))
        return cls(Path(default), next(stated, f"HF_HOME (or {variables[0]})"))

    def unwritable(self, error: OSError) -> BenchError:
        return BenchError(
            f"{self.folder}: the cache cannot be written ({error.strerror or error}). "
            f"Set {self.setting} to a folder that can be."
        )

    def fault(self, error: BaseException | None) -> BenchError | None:
        """The message, if this cache is why a library failed. Libraries wrap such errors."""
        while error is not None and not isinstance(error, BenchError):
            if isinstance(error, OSError) and self._is_behind(error):
                return self.unwritable(error)
            error = error.__cause__ or error.__context__
        return None

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if fault := self.fault(error):
                raise fault from None
            raise

    def _is_behind(self, error: OSError) -> bool:
        if not isinstance(error.filename, str | os.PathLike):
            return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
        path, folder = (Path(os.path.realpath(its)) for its in (error.filename, self.folder))
        # A file that is missing inside the cache is only not cached.
        inside = path.is_relative_to(folder) and error.errno != errno.ENOENT
        return inside or folder.is_relative_to(path)


def own_cache() -> Cache:
    return Cache.of(cache_folder(), "NEV_BENCH_CACHE")


def hub_cache() -> Cache:
    from huggingface_hub import constants

    return Cache.of(constants.HF_HUB_CACHE, "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")


def cache_folder() -> Path:
    if own := os.environ.get("NEV_BENCH_CACHE"):
        return Path(own).expanduser()
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    return Path(os.environ.get("HF_HOME") or default).expanduser() / "nev-bench"


def clear_cache_drafts() -> None:
    """Those of any killed process, even if nothing is written into their folder again."""
    _clear_once(cache_folder())


@cache
def _clear_once(folder: Path) -> None:
    with suppress(OSError):
        for inner in (*folder.glob("*/"), *folder.glob("*/*/")):
            clear_drafts(inner)


@cache
def code_digest(*parts: str) -> str:
    """Of the package's own code and data, so that no upgrade meets rows made before it.

    `parts` are the only folders that matter, where rows are slow to make.
    """
    folders = [Path(__file__).parents[1] / part for part in parts or [""]]
    paths = (path for folder in folders for path in folder.rglob("*"))
    files = sorted(path for path in paths if path.suffix in (".py", ".js", ".json", ".gz"))
    return digest(*(path.read_bytes() for path in files))
