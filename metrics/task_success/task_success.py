"""`evaluate.load("task_success")`. An adapter: install nev-bench first."""

import nevkit.hf.metric


class TaskSuccess(nevkit.hf.metric.BenchmarkMetric):
    """The share of whole tasks that a model finishes in a real browser."""

    BENCHMARK = "nev-bench"
    CONFIG = "miniwob"
