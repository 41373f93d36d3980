"""Running the rule over a split's files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm.auto import tqdm

from nevkit.benchmarks.nev.mind2web.original import read_original
from nevkit.benchmarks.nev.mind2web.rule import SkippedError, rebuild_step
from nevkit.benchmarks.nev.mind2web.shards import read_shard
from nevkit.benchmarks.nev.mind2web.steps import ID, Stored
from nevkit.benchmarks.nev.mind2web.tally import Tally
from nevkit.sources.rebuilt import Add


def rebuild(
    files: Iterable[tuple[Path, str]], variant: str, rule: str, tally: Tally, add: Add
) -> None:
    wanted = set(tally.listed.ids) if tally.listed else None
    rows = _rows(files, wanted)
    total = len(wanted) if wanted else None
    for number, row in enumerate(tqdm(rows, "Rebuilding", total, False, unit="step", delay=1), 1):
        id = row[ID]
        if not isinstance(id, str) or not id:
            tally.skipped[f"(step {number})"] = "no action_uid"
        elif id not in tally:
            try:
                tally.digests[id] = add(id, rebuild_step(row, variant, rule))
            except SkippedError as reason:
                tally.skipped[id] = str(reason)
        elif wanted is None:
            tally.skipped[f"{id} (step {number})"] = "repeated action_uid"


def _rows(files: Iterable[tuple[Path, str]], wanted: set[str] | None) -> Iterator[Stored]:
    for path, location in files:
        read = read_original if path.suffix.lower() == ".json" else read_shard
        yield from read(path, location, wanted)
