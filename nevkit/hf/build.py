"""`build`: a benchmark as a folder of Parquet files and a card, ready for the Hub."""

import inspect
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import datasets.load

from nevkit import catalog
from nevkit.errors import BenchError
from nevkit.hf.builder import features_of
from nevkit.hf.cards import dataset_card
from nevkit.hf.manifest import CARD, MANIFEST, Manifest, Shard, read_manifest, sha256_of
from nevkit.hf.names import builder_module
from nevkit.hf.parquet import write_rows
from nevkit.hf.publishable import check_publishable
from nevkit.render.shown import ShownDict
from nevkit.rows import Row
from nevkit.task import Benchmark, Source, Task, Where
from nevkit.views import Part, Table


class Built(ShownDict):
    """What was written: `path`, `protocol`, and `files`, each with its config, split and rows."""

    def parts(self) -> Sequence[Part]:
        notes = [f"protocol {self['protocol']}"] if self["protocol"] else []
        notes += sorted({f"{file['data']} data" for file in self["files"]})
        lines = [
            (file["config"], file["split"], f"{file['rows']:,}", f"{file['bytes']:,}")
            for file in self["files"]
        ]
        title = f"Built {self['path']} ({', '.join(notes)})"
        return [Table(title, ("config", "split", "rows", "bytes"), lines)]


def build(benchmark: str, out: str | os.PathLike[str], **keywords: Any) -> Built:
    """Write every config that may be published. The keywords say where the data is."""
    room = catalog.benchmark(benchmark)
    sources = _sources(room, {k: v for k, v in keywords.items() if v is not None})
    folder = Path(out).expanduser()
    try:
        earlier = _earlier_build(folder)
        parent = folder.resolve().parent
        parent.mkdir(parents=True, exist_ok=True)
        # Beside its place, so that moving it in is a rename.
        beside = folder if folder.exists() else parent
        with tempfile.TemporaryDirectory(prefix=".nev-bench-", dir=beside) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            manifest = _write(room, sources, draft)
            _move_in(draft, manifest, folder, earlier)
    except BenchError:
        raise
    except OSError as error:
        raise BenchError(
            f"{folder}: cannot be written ({error.strerror or error}). "
            "Free some space or choose another place."
        ) from None
    files = [{"path": shard.path, **vars(shard)} for shard in manifest.shards]
    return Built(path=str(folder), protocol=manifest.protocol, files=files)


def _sources(room: Benchmark, keywords: Mapping[str, Any]) -> list[tuple[Task, Where]]:
    tasks = [room.task(config) for config in room.hub_configs]
    taken = [k for k in catalog.DATASET_KEYWORDS if any(k in task.keywords for task in tasks)]
    for name in keywords:
        if name not in (*taken, "token"):
            raise BenchError(
                f"build does not take `{name}`: it writes the whole of {room.name}'s configs that "
                f"may be published ({', '.join(room.hub_configs)}). It takes: {', '.join(taken)}."
            )
    if "records" in keywords:
        tasks = [task for task in tasks if "records" in task.keywords]
    return [
        (t, catalog.where(t, {k: v for k, v in keywords.items() if k in (*t.keywords, "token")}))
        for t in tasks
    ]


def _earlier_build(folder: Path) -> Manifest | None:
    """Refuse a place where writing would lose anything that `build` did not make."""
    if not folder.exists():
        return None
    earlier = read_manifest(folder) if folder.is_dir() else None
    if earlier is None:
        # A fresh clone of an empty repository holds only hidden files, and they are left alone.
        if folder.is_dir() and all(path.name.startswith(".") for path in folder.iterdir()):
            return None
        raise BenchError(
            f"{folder} exists and is not an earlier build. Choose another name, or remove it."
        )
    written = {CARD: earlier.card_sha256} | {shard.path: shard.sha256 for shard in earlier.shards}
    for name, sha256 in written.items():
        if (folder / name).exists() and sha256_of(folder / name) != sha256:
            raise BenchError(
                f"{folder / name} has been edited since it was built, and building would lose "
                "that. Move it away, or build into another folder."
            )
    return earlier


def _write(room: Benchmark, sources: Sequence[tuple[Task, Where]], draft: Path) -> Manifest:
    shards, features = [], {}
    for task, where in sources:
        source = task.open(where)
        features[task.config] = features_of(source.columns)
        for split in task.splits(where):
            place = where.records if isinstance(where.records, str) else task.config
            # `datasets` cannot load a split without rows.
            if split in source.empty:
                continue
            if shard := _write_split(task.config, split, source, place, draft):
                shards.append(shard)
    if not shards:
        raise BenchError(f"{room.name} has no rows in this data. Check the data.")

    builder = datasets.load.import_main_class(builder_module(room.name))
    own = sources[0][1].records is not None
    page = None if own else Path(inspect.getfile(builder)).with_suffix(".md")
    protocol = next((where.protocol for _, where in sources if where.protocol), None)
    card = dataset_card(room, builder, page, shards, features, protocol)
    (draft / CARD).write_bytes(card.encode())
    manifest = Manifest(room.name, protocol, sha256_of(draft / CARD), shards)
    (draft / MANIFEST).write_bytes(manifest.text().encode())
    return manifest


def _write_split(config: str, split: str, source: Source, place: str, draft: Path) -> Shard | None:
    kinds = set()

    def checked() -> Iterator[Row]:
        for row in source.rows(split):
            check_publishable(row.reference, place)
            kinds.add(row.reference["data"])
            yield row

    unnamed = draft.parent / "split.parquet"
    if not (count := write_rows(checked(), features_of(source.columns), unnamed)):
        return None
    data = "+".join(sorted(kinds))
    shard = Shard(config, split, count, data, unnamed.stat().st_size, sha256_of(unnamed))
    (draft / config).mkdir(exist_ok=True)
    unnamed.replace(draft / shard.path)
    return shard


def _move_in(draft: Path, manifest: Manifest, folder: Path, earlier: Manifest | None) -> None:
    """The card goes in after its files, so that the folder loads at every moment."""
    if not folder.exists():
        draft.replace(folder)
        return
    paths = [shard.path for shard in manifest.shards]
    for path in (*paths, CARD, MANIFEST):
        (folder / path).parent.mkdir(exist_ok=True)
        (draft / path).replace(folder / path)
    for shard in earlier.shards if earlier else ():
        if shard.path not in paths:
            (folder / shard.path).unlink(missing_ok=True)
            with suppress(OSError):
                (folder / shard.config).rmdir()
