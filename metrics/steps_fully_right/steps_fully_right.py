"""`evaluate.load("steps_fully_right")`. Install nev-bench first: this script is only its adapter."""

import nevkit.hf.metric
import nevkit.systemone.general


class StepsFullyRight(nevkit.hf.metric.BenchmarkMetric):
    """The share of browser steps whose operation and target are both right."""

    TASK = nevkit.systemone.general.StepsFullyRight()
