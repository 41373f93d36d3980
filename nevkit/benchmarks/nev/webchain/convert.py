"""Running the rule over as many steps as are wanted, with a count of those that are skipped."""

from collections.abc import Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tqdm.auto import tqdm

from nevkit.benchmarks.nev.mind2web.tally import counted
from nevkit.benchmarks.nev.webchain.files import Files
from nevkit.benchmarks.nev.webchain.rule import convert
from nevkit.benchmarks.nev.webchain.traces import read_steps
from nevkit.core.errors import BenchError, say
from nevkit.core.jsontext import digest
from nevkit.sources.confined import GoneError
from nevkit.sources.rebuilt import Add

CONNECTIONS, BATCH = 8, 32
MAX_IN_A_ROW = 200
"""So many skips without a row mean a host that refuses us, or pages of another kind."""


def convert_steps(
    files: Files, heldout: Set[str], sample: int | None, rule: str, add: Add
) -> tuple[Sequence[str], dict[str, Any]]:
    steps, skipped, source = read_steps(files, heldout)
    # The order in which `sample` chooses, so that a sample lies within every larger one.
    steps.sort(key=lambda step: digest(step.id))
    wanted = min(sample or len(steps), len(steps))
    if steps and files.root is None:
        say(f"Fetching pages of about 2 MB each for {wanted:,} steps. They are then cached.")
    ids: list[str] = []
    tried = in_a_row = 0
    with (
        ThreadPoolExecutor(CONNECTIONS) as pool,
        tqdm(desc="Converting", total=wanted, leave=False, unit="step", delay=1) as progress,
    ):
        # A batch is never more than is still wanted, so that no page is fetched in vain.
        while batch := steps[tried : tried + min(wanted - len(ids), BATCH)]:
            pages = pool.map(lambda step: _page(files, step.page), batch)
            for step, page in zip(batch, pages, strict=True):
                record = page if isinstance(page, str) else convert(step, page, rule)
                if isinstance(record, str):
                    skipped[record] += 1
                    in_a_row += 1
                else:
                    add(step.id, record)
                    ids.append(step.id)
                    in_a_row = 0
                    progress.update()
            tried += len(batch)
            if in_a_row >= MAX_IN_A_ROW:
                break
    reasons = dict(sorted(skipped.items(), key=lambda count: (-count[1], count[0])))
    if not ids or in_a_row >= MAX_IN_A_ROW:
        which = f"{in_a_row:,} steps in a row gave no record" if ids else "no step gives a record"
        why = counted(reasons) or "there is no step"
        raise BenchError(f"WebChain: {which} ({why}). Check the pages and where they come from.")
    source = digest(source, *sorted(heldout))[:16]
    return ids, {"source": source, "skipped": reasons, "untried": len(steps) - tried}


def _page(files: Files, address: str) -> bytes | str:
    try:
        return files.page(address)
    except GoneError as why:
        return str(why)
