"""`evaluate.load("calibration_error")`. An adapter: install nev-bench first."""

import nevkit.hf.metric
import nevkit.systemone.general


class CalibrationError(nevkit.hf.metric.BenchmarkMetric):
    """ECE, Brier score, NLL and AURC of System One answers, by Kev's definitions."""

    TASK = nevkit.systemone.general.CalibrationError()
