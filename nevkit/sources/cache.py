"""Where downloads and rebuilt rows are kept."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if own := os.environ.get("NEV_BENCH_CACHE"):
        return Path(own).expanduser()
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    return Path(os.environ.get("HF_HOME") or default).expanduser() / "nev-bench"
