"""What `push` uploads: a built dataset or a metric, checked and ready to send."""

import importlib.util
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nevkit.core.errors import BenchError, quoted, some
from nevkit.hf.cards import metric_card, metric_page, with_repo
from nevkit.hf.manifest import BUILD_FORMAT, CARD, EVAL_YAML, MANIFEST, Manifest, read_manifest
from nevkit.hf.names import metric_module, metric_names
from nevkit.hf.parquet import read_references
from nevkit.hf.publishable import check_publishable
from nevkit.sources.checksums import sha256_of
from nevkit.sources.text import read_text

METRIC_PREFIX = "metric:"
ADDITIONS = ("LICENSE", "LICENSE.md", "LICENSE.txt", "CITATION.cff", EVAL_YAML)
"""What a publisher may add to a built folder, change or take out."""
_LITTER = ("Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Upload:
    repo_type: Literal["dataset", "space"]
    name: str
    files: Mapping[str, Path | bytes]
    """By path in the repository."""


def upload_of(given: str, repo: str) -> Upload:
    """`given` is a built folder, a metric's folder, or `metric:NAME`."""
    if given.startswith(METRIC_PREFIX):
        return _metric(_installed_metric(given.removeprefix(METRIC_PREFIX)), repo)
    folder = Path(given).expanduser()
    if not folder.is_dir():
        raise BenchError(
            f"{folder} is not a folder. Pass one that `nev-bench build` wrote, or a metric, as "
            f"in {METRIC_PREFIX}{metric_names()[0]}."
        )
    if manifest := read_manifest(folder):
        return _dataset(folder, manifest, repo)
    name = folder.resolve().name
    if name in metric_names() and (folder / f"{name}.py").is_file():
        return _metric(folder.resolve(), repo)
    raise BenchError(
        f"{folder} has no {MANIFEST}, so it is not a build, and could hold private test text. "
        "Write the folder with `nev-bench build`."
    )


def _dataset(folder: Path, manifest: Manifest, repo: str) -> Upload:
    built = [CARD, MANIFEST, *(shard.path for shard in manifest.shards)]
    present = _visible_files(folder)
    if missing := [name for name in built if name not in present]:
        raise BenchError(f"{folder} lacks {some(missing)}. Build it again.")
    if strays := [name for name in present if name not in (*built, *ADDITIONS)]:
        raise BenchError(
            f"{folder} holds {some(strays)}, which `build` did not write and which could hold "
            "private test text. Move that out of the folder."
        )
    for shard in manifest.shards:
        path = folder / shard.path
        if sha256_of(path) != shard.sha256:
            raise BenchError(
                f"{path} has changed since it was built, and could hold private test text. "
                "Remove it, and build again."
            )
        for reference in read_references(path):
            check_publishable(reference, str(path))
    card = with_repo(_text(folder / CARD), repo)
    if unnamed := [shard.path for shard in manifest.shards if shard.path not in card]:
        raise BenchError(
            f"{folder / CARD} does not name {some(unnamed)}, so the dataset would not load. "
            "Keep the header that `build` wrote, and edit only the rest."
        )
    files: dict[str, Path | bytes] = {name: folder / name for name in present}
    return Upload("dataset", manifest.benchmark, files | {CARD: card.encode()})


def _visible_files(folder: Path) -> list[str]:
    """Hidden ones, such as git's, are never uploaded."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        shown = (name for name in names if not name.startswith(".") and name not in _LITTER)
        found += [Path(parent, name).relative_to(folder).as_posix() for name in shown]
    return sorted(found)


def _installed_metric(name: str) -> Path:
    known = name.replace("-", "_")
    spec = importlib.util.find_spec(metric_module(known)) if known in metric_names() else None
    if spec is None or spec.origin is None:
        raise BenchError(
            f"There is no metric {quoted(name)}. Choose from: {', '.join(metric_names())}."
        )
    return Path(spec.origin).parent


def _metric(folder: Path, repo: str) -> Upload:
    # `evaluate` fetches the script that is named after the Space, and imports it by that name.
    script = repo.partition("/")[2]
    if "." in script:
        raise BenchError(
            f"evaluate cannot load a metric named {quoted(script)}. Leave out the dot."
        )
    card = metric_card(folder.name, _text(folder / CARD), repo)
    texts = {
        CARD: card,
        MANIFEST: json.dumps({"format": BUILD_FORMAT, "metric": folder.name}, indent=2) + "\n",
        "index.html": metric_page(folder.name, card),
        f"{script}.py": _text(folder / f"{folder.name}.py"),
    }
    return Upload("space", folder.name, {name: text.encode() for name, text in texts.items()})


def _text(path: Path) -> str:
    """As UTF-8 with plain line ends, however an editor saved it."""
    return read_text(path, str(path)).replace("\r\n", "\n")
