"""The progress bar of a long job."""

import sys
from typing import Any


def progress_bar(total: int | None, done: int, unit: str) -> Any:
    # tqdm.auto warns in a notebook without widgets, and the plain bar works there too.
    from tqdm import tqdm

    live = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        total=total,
        initial=done,
        unit=f" {unit}",
        smoothing=0.05,
        leave=False,
        # A log gets a line now and then, not ten a second.
        delay=0.5 if live else 30,
        mininterval=0.2 if live else 30,
        maxinterval=60,
    )
