"""nev-bench's lists of Mind2Web steps: `mind2web-ids/m2w_<split>.<variant>.txt`."""

import re
from dataclasses import dataclass

from nevkit.benchmarks.nev.mind2web.facts import EXPLICIT, variant_of
from nevkit.core.errors import BenchError, some
from nevkit.sources.folders import Folder, Mirror
from nevkit.sources.idlists import read_ids

FOLDER = "mind2web-ids"
_NAME = re.compile(rf"(?:(?:.*/)?{FOLDER}/)?m2w_(\w+)\.([^/]+)\.txt")
_MIRRORED = ("goal", "goal_only", "goal-only")


@dataclass(frozen=True)
class IdList:
    location: str
    ids: list[str]


def find_list(folder: Folder, split: str, variant: str) -> IdList | None:
    if isinstance(folder, Mirror):
        # A mirror cannot be listed, and upstream's word for the goal-only lists is not known.
        suffixes = (EXPLICIT,) if variant == EXPLICIT else _MIRRORED
        tried = (f"{FOLDER}/m2w_{split}.{suffix}.txt" for suffix in suffixes)
        names = [name for name in tried if folder.read_if_present(name) is not None]
    else:
        parsed = filter(None, map(_NAME.fullmatch, folder.names()))
        names = [m[0] for m in parsed if m[1] == split and variant_of(m[2]) == variant]
    if len(names) > 1:
        raise BenchError(
            f"{folder.location('')}: several files could be the {variant} list of {split}: "
            f"{some(names)}. Keep one of them."
        )
    if not names:
        return None
    location = folder.location(names[0])
    return IdList(location, read_ids(folder.read(names[0]), location))


def no_list(folder: Folder, split: str, variant: str) -> str:
    return f"{folder.location('')} has no {FOLDER}/m2w_{split}.{variant}.txt"
