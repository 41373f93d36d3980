"""`web4_bench.submit`."""

import os
from pathlib import Path
from typing import Any

from nevkit.scoring.score import score
from nevkit.web4.entry import Entry, write_entry
from nevkit.web4.items import BENCHMARK


def submit(
    predictions: Any,
    ds: Any = None,
    *,
    out: str | os.PathLike[str],
    name: str | None = None,
    version: str | None = None,
    open_weights: bool | None = None,
    weights_gb: float | None = None,
    offline: bool | None = None,
    training_data: str | None = None,
    notes: str | None = None,
    data_dir: str | os.PathLike[str] | None = None,
) -> Entry:
    """Write upstream's submission file and leaderboard entry into the folder `out`.

    `predictions` and `ds` are as for `score`, and must cover `dev` and `test`. A fact that is
    left out is taken from the predictions' own meta, and is otherwise undeclared. The result
    reads like a dict, and prints each condition of the challenge as met, unmet or undeclared.
    """
    facts = {
        "name": name,
        "version": version,
        "open_weights": open_weights,
        "weights_gb": weights_gb,
        "offline": offline,
        "training_data": training_data,
        "notes": notes,
    }
    result = score(BENCHMARK, predictions, ds, data_dir=data_dir)
    return write_entry(result, Path(out).expanduser(), facts)
