"""One answer by upstream's rules, and the threshold fitted on many."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nevkit.benchmarks.javascript import round_to
from nevkit.benchmarks.web4.answers import MISSING, read_answer
from nevkit.benchmarks.web4.thresholds import Observation, fit_threshold

NOUL = {"type": "noul"}
SCORE = {"type": "score", "options": ["0", "1", "2"]}
CHOICE = {"type": "choice", "options": ["a", "b"]}


@pytest.mark.parametrize("answer", [None, False, 0, 0.0, ""])
def test_what_javascript_calls_false_is_missing(answer):
    assert read_answer(NOUL, answer) is MISSING


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        *((NOUL, answer) for answer in ({}, [], True, "yes", 0.7, [0.7])),
        *((NOUL, {"noul": p}) for p in (True, "0.5", 1.01, -0.01, float("nan"), None)),
        (NOUL, {"type": None, "noul": 0.5}),
        (NOUL, {"type": "score", "noul": 0.5}),
        (SCORE, {"score": 2.01, "probabilities": [0, 0, 1]}),
        (SCORE, {"score": 1, "probabilities": [0, 1]}),
        (SCORE, {"score": 1}),
        (CHOICE, {"choice": "c", "probabilities": {"a": 1, "b": 0}}),
        (CHOICE, {"choice": ["a"], "probabilities": {"a": 1, "b": 0}}),
        (CHOICE, {"choice": "a", "probabilities": [1, 0]}),
        (CHOICE, {"choice": "a", "probabilities": {"a": 1}}),
        *(
            (CHOICE, {"choice": "a", "probabilities": {"a": 1, "b": p}})
            for p in (-1, False, float("inf"), float("nan"), 10**400)
        ),
    ],
)
def test_invalid_answers(question, answer):
    read = read_answer(question, answer)
    assert read.outcome is None
    assert read.fault


@pytest.mark.parametrize(
    ("question", "answer", "outcome", "value", "confidence"),
    [
        (NOUL, {"noul": 0.5, "confidence": 1}, True, True, 0),
        (NOUL, {"noul": 0}, False, False, 1),
        (NOUL, {"noul": 0.95}, True, True, 0.8999999999999999),
        (SCORE, {"score": 0.5, "probabilities": [2, 1, 1, "more"]}, 1, 0.5, 0.25),
        (
            SCORE,
            {"score": 0.49999999999999994, "probabilities": [0, 0, 0]},
            0,
            0.49999999999999994,
            0,
        ),
        (CHOICE, {"choice": "a", "probabilities": {"b": 3, "a": 1, "c": None}}, "a", "a", 0.5),
        (CHOICE, {"choice": "b", "probabilities": {"a": 1.7e308, "b": 1e308}}, "b", "b", 0),
    ],
)
def test_valid_answers(question, answer, outcome, value, confidence):
    read = read_answer(question, answer)
    assert (read.outcome, read.value, read.confidence) == (outcome, value, confidence)


def observed(*runs):
    return [Observation(confidence, right) for n, confidence, right in runs for _ in range(n)]


@pytest.mark.parametrize(
    ("observations", "flip_rate", "threshold", "uncalibrated"),
    [
        (observed((29, 1, True)), None, None, False),
        (observed((30, 0, True)), None, 0, False),
        (observed((38, 0.5, True), (2, 0.5, False)), None, 0.5, False),
        (observed((37, 0.5, True), (2, 0.5, False)), None, None, True),
        (observed((3, 0.9, True), (27, 0.1, False)), None, 0.9, False),
        (observed((3, 0.9, True), (28, 0.1, False)), None, None, True),
        (observed((1, 0.9, False), (39, 0.0625, True)), None, 0.063, False),
        (observed((30, 0.5, True)), 0.05, 0.5, False),
        (observed((30, 0.5, True)), 0.051, 0.55, False),
        (observed((30, 0.98, True)), 0.5, 1, False),
    ],
)
def test_thresholds(observations, flip_rate, threshold, uncalibrated):
    fit = fit_threshold(observations, flip_rate)
    assert (fit.threshold, fit.uncalibrated) == (threshold, uncalibrated)


@pytest.mark.slow
@given(
    st.lists(
        st.builds(Observation, st.integers(0, 9).map(lambda n: n / 9), st.integers(0, 9).map(bool)),
        min_size=30,
        max_size=90,
    )
)
def test_the_threshold_is_the_lowest_cutoff_that_qualifies(observations):
    def qualifies(cutoff):
        rights = [right for confidence, right in observations if confidence >= cutoff]
        return len(rights) / len(observations) >= 0.1 and rights.count(False) / len(rights) <= 0.05

    cutoffs = [confidence for confidence, _ in observations if qualifies(confidence)]
    expected = round_to(min(cutoffs), 3) if cutoffs else None
    assert fit_threshold(observations, None).threshold == expected
