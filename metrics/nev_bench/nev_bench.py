"""`evaluate.load("nev-bench")`. An adapter: install nev-bench first."""

import nevkit.hf.metric


class NevBench(nevkit.hf.metric.BenchmarkMetric):
    """nev-bench's score: steps fully right, accuracy by kind, and calibration."""

    BENCHMARK = "nev-bench"
