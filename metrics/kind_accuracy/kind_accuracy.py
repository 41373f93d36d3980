"""`evaluate.load("kind_accuracy")`. Install nev-bench first: this script is only its adapter."""

import nevkit.hf.metric
import nevkit.systemone.general


class KindAccuracy(nevkit.hf.metric.BenchmarkMetric):
    """The accuracy of System One answers, overall and for each kind of question."""

    TASK = nevkit.systemone.general.KindAccuracy()
