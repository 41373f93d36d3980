"""`evaluate.load("calibration_error")`. An adapter: install nev-bench first."""

import nevkit.hf.metric
import nevkit.systemone.general


class CalibrationError(nevkit.hf.metric.BenchmarkMetric):
    """ECE, Brier score, NLL and AURC of System One answers or a classifier, as Kev defines them."""

    TASK = nevkit.systemone.general.CalibrationError()
