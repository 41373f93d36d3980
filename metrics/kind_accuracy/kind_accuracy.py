"""`evaluate.load("kind_accuracy")`. An adapter: install nev-bench first."""

import nevkit.hf.metric
import nevkit.systemone.general


class KindAccuracy(nevkit.hf.metric.BenchmarkMetric):
    """The accuracy of System One answers, overall and for each kind of question."""

    TASK = nevkit.systemone.general.KindAccuracy()
