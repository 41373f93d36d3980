"""`evaluate.load("wci-bench")`. Install nev-bench first: this script is only its adapter."""

import nevkit.hf.metric


class WciBench(nevkit.hf.metric.BenchmarkMetric):
    """WCI's pass rate and final-action accuracy, judged without a browser."""

    BENCHMARK = "wci-bench"
