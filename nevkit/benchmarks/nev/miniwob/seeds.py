"""The option `seeds`."""

import re
from collections.abc import Iterable
from itertools import groupby, islice
from numbers import Integral
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import Option

MAX_SEEDS = 1000
_PART = re.compile(r"\s*([0-9]{1,9})\s*(?:-\s*([0-9]{1,9})\s*)?")


def seeds_in(given: Any) -> list[int]:
    """Sorted, each once."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    parts = list(islice(given, MAX_SEEDS + 1)) if is_list else str(given).split(",")
    seeds: set[int] = set()
    for part in parts or [""]:
        found = _PART.fullmatch(str(part)) if isinstance(part, str | Integral) else None
        if not found or int(found[2] or found[1]) < int(found[1]):
            raise BenchError(
                f"seeds is {quoted(given)}. Give whole numbers from 0, such as 3, 0-4 or 0,7,10-19."
            )
        seeds.update(range(int(found[1]), int(found[2] or found[1]) + 1)[: MAX_SEEDS + 1])
        if len(seeds) > MAX_SEEDS:
            raise BenchError(f"seeds names more than {MAX_SEEDS:,}, the limit. Give fewer.")
    return sorted(seeds)


def _spelled(given: Any) -> str:
    """One spelling for each set, since it is stored."""
    groups = groupby(enumerate(seeds_in(given)), lambda pair: pair[1] - pair[0])
    runs = [[seed for _, seed in group] for _, group in groups]
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


SEEDS = Option(
    "seeds",
    help="the seeds of each MiniWoB++ task, such as 3, 0-19 or 0,7",
    default="0-4",
    convert=_spelled,
    annotation="str | int | Iterable[int]",
    recorded=True,
)
