"""`evaluate.load("wci-bench")`. An adapter: install nev-bench first."""

import nevkit.hf.metric


class WciBench(nevkit.hf.metric.BenchmarkMetric):
    """WCI's pass rate and final-action accuracy, judged without a browser."""

    BENCHMARK = "wci-bench"
