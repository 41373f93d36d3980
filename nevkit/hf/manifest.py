"""The list of what `build` wrote: it marks a folder as ours, and gives the format's version."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from nevkit.core.errors import BenchError, quoted
from nevkit.sources.jsonfiles import read_json

BUILD_FORMAT = 1
MANIFEST = "nev-bench-build.json"
CARD = "README.md"
EVAL_YAML = "eval.yaml"
SHARD_PATH = re.compile(r"\w[\w-]*/\w+-[0-9a-f]{16}\.parquet")


@dataclass(frozen=True)
class Shard:
    """One split of one config."""

    config: str
    split: str
    rows: int
    data: str
    bytes: int
    sha256: str

    @property
    def path(self) -> str:
        # `datasets` keys its cache by the card, so a name must change whenever its rows do.
        return f"{self.config}/{self.split}-{self.sha256[:16]}.parquet"


@dataclass(frozen=True)
class Manifest:
    benchmark: str
    protocol: str | None
    card_sha256: str
    shards: Sequence[Shard]
    eval_sha256: str | None = None
    """Of the `eval.yaml` that `build` made. The earliest builds of this format have none."""

    def text(self) -> str:
        return json.dumps({"format": BUILD_FORMAT, **asdict(self)}, indent=2) + "\n"


def read_manifest(folder: Path) -> Manifest | None:
    """None for a folder that `build` did not write."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    stored = read_json(path, str(path))
    if isinstance(stored, dict) and stored.get("format", BUILD_FORMAT) != BUILD_FORMAT:
        raise BenchError(
            f"{path} has format {quoted(stored['format'])}, and this version reads format "
            f"{BUILD_FORMAT}. Upgrade nev-bench."
        )
    try:
        shards = [Shard(**shard) for shard in stored["shards"]]
        # These paths are deleted and uploaded, so none may lead out of the folder.
        if shards and all(SHARD_PATH.fullmatch(shard.path) for shard in shards):
            facts = stored["benchmark"], stored["protocol"], stored["card_sha256"]
            return Manifest(*facts, shards, stored.get("eval_sha256"))
    except (KeyError, TypeError):
        pass
    raise BenchError(f"{path} is damaged. Build again, into a new folder.")
