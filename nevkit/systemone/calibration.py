"""Kev's calibration figures. Confidence is the largest probability, never the answer's field."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import chain, compress, pairwise
from operator import attrgetter, not_
from typing import Any, NamedTuple

from nevkit.core.errors import BenchError, quoted
from nevkit.core.info import Metric
from nevkit.core.options import Option
from nevkit.core.task import Figures
from nevkit.core.verdict import Graded, Verdict, rate

ECE = Metric("ece", "ECE", "Expected calibration error", False, "number", is_share=True)
CALIBRATION_METRICS = (
    ECE,
    Metric("brier", "Brier", "Mean squared error of the probabilities", False, "number"),
    Metric("nll", "NLL", "Mean negative log probability of the label", False, "number"),
    Metric("aurc", "AURC", "Area under the risk-coverage curve", False, "number", is_share=True),
)
FLOOR = 1e-9
N_BINS, MAX_BINS = 10, 10_000
_NUMBERS = attrgetter("confidence", "top_correct", "p_label", "brier")


def _check_bins(given: Any) -> int:
    if not hasattr(given, "__index__") or given is True or not 1 <= given <= MAX_BINS:
        raise BenchError(f"n_bins is {quoted(given)}. Give a whole number from 1 to {MAX_BINS:,}.")
    return int(given)


BINS = Option(
    "n_bins",
    int,
    default=N_BINS,
    help="the number of equal bins of ECE",
    convert=_check_bins,
    sign=lambda n: None if n == N_BINS else n,
)


def edges(n_bins: int) -> list[float]:
    """As `numpy.linspace` gives them: of ten bins, 0.3, 0.6 and 0.7 are one bit too high."""
    return [*(step * (1 / n_bins) for step in range(n_bins)), math.inf]


class Bin(NamedTuple):
    low: float
    n: int
    confidence: float
    accuracy: float


class Cutoff(NamedTuple):
    """What is accepted when a model may act at this confidence and above."""

    confidence: float
    accepted: int
    wrong: int


class Confidences:
    """The confidences of the right and of the wrong answers, each in ascending order.

    Beside them, each answer's probability of the label and its Brier score.
    """

    def __init__(self, observed: Sequence[Graded]) -> None:
        self.n = len(observed)
        # One pass copies the numbers out of verdicts that lie all over the memory.
        numbers = array("d", chain.from_iterable(map(_NUMBERS, observed)))
        confidence, correct = numbers[0::4], numbers[1::4]
        self.p_labels, self.briers = numbers[2::4], numbers[3::4]
        self.right = sorted(compress(confidence, correct))
        self.wrong = sorted(compress(confidence, map(not_, correct)))

    def bins(self, n_bins: int = N_BINS) -> list[Bin]:
        """The non-empty ones of equal bins, closed below."""
        bins = []
        for low, high in pairwise(edges(n_bins)):
            right, wrong = (
                values[bisect_left(values, low) : bisect_left(values, high)]
                for values in (self.right, self.wrong)
            )
            if n := len(right) + len(wrong):
                bins.append(Bin(low, n, math.fsum(right + wrong) / n, len(right) / n))
        return bins

    def ece(self, n_bins: int = N_BINS) -> float | None:
        return rate(
            math.fsum(b.n * abs(b.accuracy - b.confidence) for b in self.bins(n_bins)), self.n
        )

    def at(self, confidence: float) -> Cutoff:
        wrong = len(self.wrong) - bisect_left(self.wrong, confidence)
        right = len(self.right) - bisect_left(self.right, confidence)
        return Cutoff(confidence, right + wrong, wrong)

    def curve(self) -> list[tuple[float, int, int]]:
        """The fields of a `Cutoff` at each distinct confidence, from the highest down."""
        ordered = array("d", sorted(self.right + self.wrong, reverse=True))
        # Counting the wrong ones down is one pass, where `at` would search for each cut-off.
        pending, wrong, curve = array("d", [-1.0, *self.wrong]), 0, []
        for count, (confidence, lower) in enumerate(pairwise([*ordered, -1.0]), 1):
            if lower < confidence:
                while pending[-1] >= confidence:
                    pending.pop()
                    wrong += 1
                curve.append((confidence, count, wrong))
        return curve


def lowest_cutoff(curve: Sequence[tuple[float, int, int]], error: float) -> Cutoff | None:
    """The cut-off that accepts the most with an error rate of at most `error`."""
    return next((Cutoff(*point) for point in reversed(curve) if point[2] / point[1] <= error), None)


def aurc(curve: Sequence[tuple[float, int, int]]) -> float | None:
    area, before = 0.0, 0
    for _, accepted, wrong in curve:
        area += (accepted - before) * wrong / accepted
        before = accepted
    return rate(area, before)


def observations(verdicts: Iterable[Verdict]) -> list[Graded]:
    """The questions that calibration is measured on: with probabilities, and a real choice."""
    return [
        question
        for verdict in verdicts
        for question in verdict.questions
        if question.confidence is not None and has_choice(question)
    ]


def has_choice(question: Graded) -> bool:
    return question.n_options > len(question.accept)


def calibration_figures(observed: Sequence[Graded], n_bins: int = N_BINS) -> Figures:
    confidences = Confidences(observed)
    n, curve, sure = confidences.n, confidences.curve(), confidences.at(0.9)
    p_labels = confidences.p_labels
    total_confidence = math.fsum(confidences.right + confidences.wrong)
    figures: Figures = {
        "ece": confidences.ece(n_bins),
        "brier": rate(math.fsum(confidences.briers), n),
        "nll": rate(0.0 - math.fsum([math.log(p if p > FLOOR else FLOOR) for p in p_labels]), n),
        "aurc": aurc(curve),
        "argmax_accuracy": rate(len(confidences.right), n),
        "mean_conf": rate(total_confidence, n),
        "confidence_bias": rate(total_confidence - len(confidences.right), n),
        "coverage_at_0_9": rate(sure.accepted, n),
        "accuracy_at_0_9": rate(sure.accepted - sure.wrong, sure.accepted),
        "confident_error_rate": rate(sure.wrong, n),
    }
    for percent in (5, 1):
        cutoff = lowest_cutoff(curve, percent / 100)
        figures[f"coverage_at_{percent}pct_error"] = rate(cutoff.accepted if cutoff else 0, n)
    return figures | {"n_calibrated": n, "n_zero_probability": p_labels.count(0.0)}
