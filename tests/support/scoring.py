"""Scoring and judging plain values, below the public functions."""

from nevkit.core.errors import warn
from nevkit.core.options import checked
from nevkit.core.prediction import Prediction, Run, prediction_of
from nevkit.scoring import judging


def _predictions(values):
    return [value if isinstance(value, Prediction) else prediction_of(value) for value in values]


def score_pairs(task, references, values, options, run=None, **more):
    options = checked(task.info.scoring_options, options)
    result = judging.score_pairs(
        task, references, _predictions(values), options, run=run or Run(), **more
    )
    warn(*result.warnings)
    return result


def judge_values(task, references, values, options):
    options = judging.resolve_options(task, references, checked(task.info.scoring_options, options))
    return task.judge(references, _predictions(values), options)
