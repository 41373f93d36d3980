"""Where downloads and rebuilt rows are kept."""

import os
from functools import cache
from pathlib import Path

from nevkit.core.jsontext import digest


def cache_folder() -> Path:
    if own := os.environ.get("NEV_BENCH_CACHE"):
        return Path(own).expanduser()
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    return Path(os.environ.get("HF_HOME") or default).expanduser() / "nev-bench"


@cache
def code_digest() -> str:
    """Of the package's own code and data, so that no upgrade meets rows made before it."""
    package = Path(__file__).parents[1]
    files = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".json", ".gz"))
    return digest(*(path.read_bytes() for path in files))
