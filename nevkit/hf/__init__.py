"""All that touches `datasets` and `evaluate`: builders, metrics, names, export and upload."""

from pathlib import Path

# A wheel has `builders/` and `metrics/` in here; a checkout has them at its top.
if not Path(__file__).with_name("builders").is_dir():
    __path__.append(str(Path(__file__).resolve().parents[2]))
