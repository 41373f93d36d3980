"""What the held-out rows say of a model: its scores, and its temperature."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object

from nevkit.core.prediction import Prediction
from nevkit.core.spool import Spool, fetched
from nevkit.inference.engines.encoder.model import Encoder
from nevkit.scoring.judging import score_pairs
from nevkit.scoring.result import Result
from nevkit.systemone.temperature import HIGHEST, LOWEST, fit_temperature, observe, tempered
from nevkit.training.train.sources import Part

MIN_MISTAKES = 5
"""With fewer, the best temperature is near 0, and says nothing of new rows."""


class HeldOut:
    def __init__(self, part: Part) -> None:
        self.task, self.references, spool = part.selection.task, part.references, Spool()
        self._requests = [spool.put(row.request) for row in part.rows()]

    def answers(self, encoder: Encoder) -> list[Any]:
        """Each process answers its share of the rows."""
        state = PartialState()
        own = range(state.process_index, len(self._requests), state.num_processes)
        found = [(at, encoder.answer(fetched(self._requests[at])).prediction) for at in own]
        return [answers for _, answers in sorted(gather_object(found), key=lambda pair: pair[0])]

    def score(self, answers: Sequence[Any], temperature: float | None = None) -> Result:
        if temperature is not None:
            pairs = zip(self.references, answers, strict=True)
            answers = [
                its and tempered(reference, its, (), temperature) for reference, its in pairs
            ]
        return score_pairs(self.task, self.references, list(map(Prediction, answers)), {})

    def metric(self, result: Result) -> str:
        """The first rate that these rows have: conditions alone, for one, have no steps."""
        names = filter(None, [self.task.info.training_metric, *self.task.info.rates])
        return next(name for name in names if result.figures.get(name) is not None)


def mean_score(encoder: Encoder, parts: Sequence[HeldOut]) -> float:
    """Each source counts the same."""
    results = [(part, part.score(part.answers(encoder))) for part in parts]
    return fmean(result.figures[part.metric(result)] for part, result in results)


def temperature_of(parts: Sequence[HeldOut], answers: Sequence[Sequence[Any]]) -> float | None:
    observed = [
        found
        for part, given in zip(parts, answers, strict=True)
        for reference, its in zip(part.references, given, strict=True)
        for found in observe(reference, its, ())
    ]
    mistakes = sum(max(logits) > max(logits[at] for at in right) for logits, right in observed)
    return fit_temperature(observed) if mistakes >= MIN_MISTAKES else None


def doubts_about(temperature: float | None) -> list[str]:
    if temperature is None:
        return [
            f"The model makes fewer than {MIN_MISTAKES} mistakes on the held-out rows, which is "
            "too few to fit a temperature. It stays 1. Hold out more rows, or harder ones."
        ]
    if not 1.01 * LOWEST < temperature < 0.99 * HIGHEST:
        return [
            f"The temperature, {temperature:.2f}, is at the end of its range, so the model's "
            "probabilities say little. Train for longer, or on rows more like the held-out ones."
        ]
    return []
