"""`build`: a benchmark as a folder of Parquet files and a card, ready for the Hub."""

import inspect
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from nevkit.core.errors import BenchError, check_keywords
from nevkit.core.row import Row
from nevkit.core.task import Config, Source
from nevkit.core.views import Table
from nevkit.hf.cards import dataset_card, labelling_rule
from nevkit.hf.columns import features_of
from nevkit.hf.eval_yaml import eval_yaml
from nevkit.hf.manifest import CARD, EVAL_YAML, MANIFEST, Manifest, Shard, read_manifest
from nevkit.hf.names import builder_module
from nevkit.hf.parquet import write_rows
from nevkit.hf.publishable import check_publishable
from nevkit.predictions.selection import Selection
from nevkit.render.shown import ShownDict
from nevkit.sources.atomic import unwritable
from nevkit.sources.cache import clear_cache_drafts
from nevkit.sources.checksums import sha256_of
from nevkit.sources.drafts import clear_drafts, draft_in


def build(asked: Selection, folder: Path) -> ShownDict:
    """Write every config that may be published."""
    selections = _selections(asked)
    warnings: list[str] = []
    try:
        earlier = _earlier_build(folder)
        parent = folder.resolve().parent
        parent.mkdir(parents=True, exist_ok=True)
        clear_cache_drafts()
        clear_drafts(parent)
        clear_drafts(folder)
        # Beside its place, so that moving it in is a rename.
        with draft_in(folder if folder.exists() else parent) as scratch:
            draft = scratch / "draft"
            draft.mkdir(parents=True)
            manifest = _write(_present(selections, warnings), draft)
            if _has_own_eval_yaml(folder, manifest, earlier):
                (draft / EVAL_YAML).unlink()
                warnings.append(
                    f"{folder / EVAL_YAML} is your own, so it was kept. To get one that lists "
                    "this build's tasks, remove it and build again."
                )
            _move_in(draft, manifest, folder, earlier)
    except BenchError:
        raise
    except OSError as error:
        raise unwritable(folder, error) from None
    files = [{"path": shard.path, **vars(shard)} for shard in manifest.shards]
    notes = [f"protocol {manifest.protocol}"] if manifest.protocol else []
    notes += sorted({f"{shard.data} data" for shard in manifest.shards})
    lines = [(s.config, s.split, f"{s.rows:,}", f"{s.bytes:,}") for s in manifest.shards]
    title = f"Built {folder} ({', '.join(notes)})"
    table = Table(title, ("config", "split", "rows", "bytes"), lines)
    values = {"path": str(folder), "protocol": manifest.protocol, "files": files}
    return ShownDict(values, [table], warnings)


def _selections(asked: Selection) -> list[Selection]:
    """One for each config, with the options that it takes."""
    takes = {
        config.config: [option.name for option in config.info.all_data_options]
        for config in asked.benchmark.public_configs
    }
    stated = (name for name in ("config", "split", "sample", "ids") if getattr(asked, name))
    check_keywords("build", [*stated, *asked.given], (n for its in takes.values() for n in its))
    return [
        replace(asked, config=config, given={k: v for k, v in asked.given.items() if k in its})
        for config, its in takes.items()
        if "records" in its or "records" not in asked.given
    ]


def _present(selections: Sequence[Selection], warnings: list[str]) -> list[Selection]:
    present = []
    for selection in selections:
        if selection.chosen.info.is_absent(selection.data_options):
            warnings.append(f"The data has nothing of {selection.config}, so that was not built.")
        else:
            present.append(selection)
    return present


def _has_own_eval_yaml(folder: Path, manifest: Manifest, earlier: Manifest | None) -> bool:
    """One that the publisher wrote or edited."""
    built = (manifest.eval_sha256, earlier and earlier.eval_sha256)
    return (folder / EVAL_YAML).exists() and sha256_of(folder / EVAL_YAML) not in built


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


def _write(selections: Sequence[Selection], draft: Path) -> Manifest:
    shards, features, benchmark = [], {}, selections[0].benchmark
    rules: Counter[str | None] = Counter()
    for selection in selections:
        config, records = selection.chosen.config, selection.data_options.records
        source = selection.source()
        features[config] = features_of(selection.chosen, source)
        # `datasets` cannot load a split without rows.
        for split in selection.filled_splits():
            location = records if isinstance(records, str) else config
            if shard := _write_split(selection.chosen, split, source, location, draft, rules):
                shards.append(shard)
    if not shards:
        raise BenchError(f"{benchmark.name} has no rows in this data. Check the data.")
    page = None
    if "records" not in selections[0].given:
        builder = import_module(builder_module(benchmark.name))
        page = Path(inspect.getfile(builder)).with_suffix(".md")
    protocol = selections[0].data_options.values.get("protocol")
    card = dataset_card(benchmark, page, shards, features, protocol, rules)
    (draft / CARD).write_bytes(card.encode())
    (draft / EVAL_YAML).write_bytes(eval_yaml(benchmark, shards).encode())
    manifest = Manifest(
        benchmark.name, protocol, sha256_of(draft / CARD), shards, sha256_of(draft / EVAL_YAML)
    )
    (draft / MANIFEST).write_bytes(manifest.text().encode())
    return manifest


def _write_split(
    config: Config,
    split: str,
    source: Source,
    location: str,
    draft: Path,
    rules: Counter[str | None],
) -> Shard | None:
    """It adds each row's `labelling_rule` to `rules`."""
    kinds = set()

    def checked() -> Iterator[Row]:
        for row in source.rows(split):
            check_publishable(row.reference, location)
            kinds.add(row.reference["data"])
            rules[labelling_rule(row.reference)] += 1
            yield row

    unnamed = draft.parent / "split.parquet"
    if not (count := write_rows(config, checked(), features_of(config, source), unnamed)):
        return None
    data = "+".join(sorted(kinds))
    shard = Shard(config.config, split, count, data, unnamed.stat().st_size, sha256_of(unnamed))
    (draft / config.config).mkdir(exist_ok=True)
    unnamed.replace(draft / shard.path)
    return shard


def _move_in(draft: Path, manifest: Manifest, folder: Path, earlier: Manifest | None) -> None:
    """The card goes in after its files, so that the folder loads at every moment."""
    if not folder.exists():
        draft.replace(folder)
        return
    paths = [shard.path for shard in manifest.shards]
    tasks = [EVAL_YAML] if (draft / EVAL_YAML).exists() else []
    for path in (*paths, CARD, *tasks, MANIFEST):
        (folder / path).parent.mkdir(exist_ok=True)
        (draft / path).replace(folder / path)
    for shard in earlier.shards if earlier else ():
        if shard.path not in paths:
            (folder / shard.path).unlink(missing_ok=True)
            with suppress(OSError):
                (folder / shard.config).rmdir()
