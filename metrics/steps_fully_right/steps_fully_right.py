"""`evaluate.load("steps_fully_right")`. An adapter: install nev-bench first."""

import nevkit.hf.metric
import nevkit.systemone.general


class StepsFullyRight(nevkit.hf.metric.BenchmarkMetric):
    """The share of browser steps whose operation and target are both right."""

    TASK = nevkit.systemone.general.StepsFullyRight()
