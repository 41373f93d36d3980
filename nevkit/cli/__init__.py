"""The `nev-bench` command."""

import nevkit.benchmarks  # noqa: F401 (it registers them)
