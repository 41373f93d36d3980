"""`evaluate.load("confirm-bench")`. An adapter: install nev-bench first."""

import nevkit.hf.metric


class ConfirmBench(nevkit.hf.metric.BenchmarkMetric):
    """How often a model knows a safe click from a risky one."""

    BENCHMARK = "confirm-bench"
