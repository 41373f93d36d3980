"""All that touches `datasets` and `evaluate`: the functions, builders, metrics and upload."""

from pathlib import Path

import nevkit.benchmarks  # noqa: F401 (it registers them)

# A wheel has `builders/` and `metrics/` in here; a checkout has them at its top.
if not Path(__file__).with_name("builders").is_dir():
    __path__.append(str(Path(__file__).resolve().parents[2]))
