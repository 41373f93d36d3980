"""`evaluate.load("web4-bench")`. An adapter: install nev-bench first."""

import nevkit.hf.metric


class Web4Bench(nevkit.hf.metric.BenchmarkMetric):
    """web4-bench's official score, and how much of it the engine itself earned."""

    BENCHMARK = "web4-bench"
