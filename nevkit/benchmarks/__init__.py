"""The benchmarks, each registered by its name and its package."""

from nevkit.core.registry import BENCHMARKS

BENCHMARKS["nev-bench"] = "nevkit.benchmarks.nev"
BENCHMARKS["web4-bench"] = "nevkit.benchmarks.web4"
BENCHMARKS["wci-bench"] = "nevkit.benchmarks.wci"
