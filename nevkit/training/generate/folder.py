"""The folder that `generate` writes: a file for each split, and one on how they were made."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.sources.atomic import unwritable
from nevkit.sources.checksums import sha256_of
from nevkit.sources.drafts import clear_drafts, draft_in
from nevkit.sources.jsonfiles import read_json
from nevkit.training.generate.splits import SPLITS

FOLDER_FORMAT = 1
MANIFEST = "generated.json"
_FILES = {split: f"{split}.jsonl" for split in SPLITS}


def check_folder(folder: Path) -> None:
    """Refuse a place where writing would lose anything that `generate` did not make."""
    if folder.exists() and not folder.is_dir():
        raise BenchError(f"{folder} exists and is not a folder. Choose another name.")
    known: dict[str, object] = {}
    with suppress(BenchError, KeyError, TypeError, ValueError):
        known = dict(read_json(folder / MANIFEST, MANIFEST)["sha256"], **{MANIFEST: None})
    for name in (*_FILES.values(), MANIFEST):
        path = folder / name
        if path.exists() and (name not in known or known[name] not in (None, sha256_of(path))):
            raise BenchError(
                f"{path} was not written by `generate`, or has been edited since, and would be "
                "lost. Move it away, or choose another folder."
            )


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A folder whose files take the place of the earlier ones once the block ends well."""
    try:
        check_folder(folder)
        home = folder if folder.exists() else folder.resolve().parent
        home.mkdir(parents=True, exist_ok=True)
        clear_drafts(home)
        with draft_in(home) as draft:
            draft.mkdir()
            yield draft
            check_folder(folder)
            folder.mkdir(exist_ok=True)
            # The old go first: splits of two seeds must never stand side by side.
            for name in _FILES.values():
                (folder / name).unlink(missing_ok=True)
            for name in (MANIFEST, *_FILES.values()):
                if (draft / name).exists():
                    (draft / name).replace(folder / name)
    except BenchError:
        raise
    except OSError as error:
        raise unwritable(folder, error) from None


def write_splits(draft: Path, records: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
    """A split without records gets no file."""
    with ExitStack() as stack:
        streams = {}
        for split, record in records:
            if split not in streams:
                streams[split] = stack.enter_context((draft / _FILES[split]).open("wb"))
            streams[split].write(jsontext.encoded(record) + b"\n")


def write_manifest(draft: Path, facts: Mapping[str, Any]) -> None:
    digests = {name: sha256_of(draft / name) for name in _FILES.values() if (draft / name).exists()}
    manifest = {"format": FOLDER_FORMAT, **facts, "sha256": digests}
    (draft / MANIFEST).write_bytes(json.dumps(manifest, indent=2).encode() + b"\n")
