"""`evaluate.load("nev-bench")`. Install nev-bench first: this script is only its adapter."""

import nevkit.hf.metric


class NevBench(nevkit.hf.metric.BenchmarkMetric):
    """nev-bench's score: steps fully right, accuracy by kind, and calibration."""

    BENCHMARK = "nev-bench"
