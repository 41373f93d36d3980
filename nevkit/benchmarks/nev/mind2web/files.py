"""Finding a split's files in what `mind2web=` names."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from nevkit.benchmarks.nev.mind2web.facts import SPLITS, variant_of
from nevkit.core.errors import BenchError, some
from nevkit.sources.folders import LocalFolder
from nevkit.sources.text import unreadable

Kind = Literal["records", "parquet", "json"]
_KINDS: tuple[Kind, ...] = ("records", "parquet", "json")
"""Where a folder holds several, the first wins."""

_SPLIT = re.compile(rf"(?:m2w_)?({'|'.join(SPLITS)})(?![a-z])")
_RECORDS = re.compile(rf"(?:m2w_)?(?:{'|'.join(SPLITS)})\.(.+)\.jsonl(?:\.gz)?")
_NUMBERED = re.compile(r"-\d+-of-(\d+)")
_EXPECTED = (
    "Multimodal-Mind2Web's {split}-*.parquet, Mind2Web's unzipped {split}_*.json, or "
    "{split}.<variant>.jsonl from upstream's m2w_build.py"
)


@dataclass(frozen=True)
class Files:
    kind: Kind
    paths: tuple[Path, ...]
    warnings: tuple[str, ...] = ()

    def stamps(self) -> list[object]:
        """What changes when a file does. Reading gigabytes for a digest would not be cheap."""
        try:
            stats = [(path.resolve(), path.stat()) for path in self.paths]
        except OSError as error:
            raise unreadable(error.filename, error) from None
        return [[str(path), s.st_size, s.st_mtime_ns, s.st_ctime_ns] for path, s in stats]


def splits_in(location: str, variant: str) -> list[str]:
    found = {split for split, _, _ in _known(location, variant)}
    return [split for split in SPLITS if split in found]


def find_files(location: str, split: str, variant: str) -> Files:
    if not Path(location).exists():
        raise BenchError(
            f"{location}: no such folder. mind2web= (--mind2web) takes a local folder of "
            f"{_EXPECTED.format(split=split)}."
        )
    known = _known(location, variant)
    for kind in _KINDS:
        if paths := [path for *about, path in known if about == [split, kind]]:
            return _checked(Files(kind, tuple(sorted(paths, key=_natural))), location)
    others = splits_in(location, variant)
    fix = f" It holds {', '.join(others)}: name that in mind2web_splits (--split)." * bool(others)
    raise BenchError(
        f"{location}: there is no file of the split {split} ({variant}). mind2web= (--mind2web) "
        f"takes a folder of {_EXPECTED.format(split=split)}.{fix}"
    )


def _known(location: str, variant: str) -> list[tuple[str, Kind, Path]]:
    top = Path(location)
    names = LocalFolder(location).names() if top.is_dir() else [""] if top.exists() else []
    known = []
    for name in names:
        path = top / name
        # The file's own name says its split, else the nearest folder's does.
        parts = [*reversed(PurePosixPath(name).parts), top.absolute().name]
        split = next(filter(None, (_split_of(part, part == path.name) for part in parts)), None)
        hidden = any(part.startswith(".") for part in PurePosixPath(name).parts)
        if split and not hidden and (kind := _kind_of(path.name.lower(), variant)):
            known.append((split, kind, path))
    return known


def _split_of(part: str, is_file: bool) -> str | None:
    found = _SPLIT.match(part.lower()) if is_file else _SPLIT.fullmatch(part.lower())
    return found[1] if found else None


def _kind_of(name: str, variant: str) -> Kind | None:
    if built := _RECORDS.fullmatch(name):
        return "records" if variant_of(built[1]) == variant else None
    if name.endswith(".parquet"):
        return "parquet"
    return "json" if name.endswith(".json") and _SPLIT.match(name) else None


def _checked(files: Files, location: str) -> Files:
    names = [str(path) for path in files.paths]
    if files.kind == "records" and len(names) > 1:
        raise BenchError(
            f"{location}: several files could hold these records: {some(names)}. Pass one of them "
            "as mind2web= (--mind2web)."
        )
    numbered = _NUMBERED.search(files.paths[0].name)
    if numbered and len(names) < int(numbered[1]):
        note = f"{location}: only {len(names)} of the split's {int(numbered[1])} shards are there."
        return Files(files.kind, files.paths, (note,))
    return files


def _natural(path: Path) -> list[str]:
    """`train_2` before `train_10`."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
