"""Steps fully right, on cases worked out from the dataset card's definition."""

import json

import numpy as np
import pytest

from nevkit.core.errors import BenchWarning
from nevkit.hf.api import score
from tools.fixtures.steps import answer_with, choice, record


def scored(*pairs, **keywords):
    records = [found | {"_meta": {"id": str(n)}} for n, (found, _) in enumerate(pairs)]
    predictions = {str(n): prediction for n, (_, prediction) in enumerate(pairs)}
    return score("nev", predictions, records=records, **keywords)


CLICK_2 = record(operation="CLICK", target="2")
CASES = {
    "both right": (CLICK_2, {"operation": "CLICK", "click_target": "2"}, True),
    "wrong target": (CLICK_2, {"operation": "CLICK", "click_target": "1"}, False),
    "target under the wrong operation": (CLICK_2, {"operation": "FILL", "click_target": 2}, False),
    "another operation's target": (CLICK_2, {"operation": "CLICK", "fill_target": "2"}, False),
    "blocked": (record(operation="BLOCKED", target=None), {"operation": "BLOCKED"}, True),
    "acts when blocked": (record(operation="BLOCKED", target=None), {"operation": "CLICK"}, False),
    "done does not count": (
        record(done=True),
        {"operation": "CLICK", "click_target": 2, "done": False},
        True,
    ),
    "done only": (record(operation=None, done=True), {"done": True}, None),
    "unanswered": (CLICK_2, None, False),
}


@pytest.mark.parametrize("case", CASES)
def test_one_step(case):
    found, prediction, expected = CASES[case]
    result = scored((found, prediction), per_row=True)
    assert result["rows"][0]["fully_right"] is expected
    assert result["steps_fully_right"] == (None if expected is None else float(expected))


def test_each_rate_has_its_denominator():
    result = scored(*(case[:2] for case in CASES.values()))
    assert (result["steps_fully_right"], result["steps"]) == (3 / 8, 8)
    assert (result["steps_fully_right_answered"], result["steps_answered"]) == (3 / 7, 7)
    assert (result["accuracy_operation"], result["accuracy_target"]) == (5 / 8, 3 / 6)
    assert (result["accuracy_done"], result["accuracy"]) == (1 / 2, 9 / 16)
    assert (result["n_rows"], result["n_unanswered"], result["n_invalid"]) == (9, 1, 0)
    assert (result["steps_without_target"], result["n_not_steps"]) == (2, 1)
    assert "accuracy_value" not in result
    assert result["ece"] is None


def test_values_and_the_next_step_stay_out_of_the_step_score():
    found = record(operation="FILL")
    found["questions"] |= {"value_2": choice("ab", "a"), "next_click_target": choice("12", "1")}
    answers = {"operation": "FILL", "fill_target": 2, "value_2": "b", "next_click_target": 2}
    result = scored((found, answers))
    assert (result["steps_fully_right"], result["accuracy_target"]) == (1, 1)
    assert (result["accuracy_value"], result["accuracy_next_target"]) == (0, 0)


def test_accuracy_grades_the_choice_and_calibration_the_argmax():
    found = {"questions": {"q": choice("ab", "a")}}
    result = scored((found, {"q": answer_with(a=0.4, b=0.6) | {"choice": "a", "confidence": 0.01}}))
    assert (result["accuracy"], result["argmax_accuracy"]) == (1, 0)
    assert (result["mean_conf"], result["n_choice_not_argmax"]) == (0.6, 1)


def test_a_tie_goes_to_the_first_option_and_a_half_is_false():
    result = scored(
        ({"questions": {"q": choice("ba", "b")}}, {"q": answer_with(a=0.5, b=0.5)}),
        (record(operation=None, done=False), {"done": {"noul": 0.5}}),
    )
    assert (result["accuracy"], result["argmax_accuracy"], result["n_noul_half"]) == (1, 1, 1)


def test_accepted_options_merge_into_one_class():
    found = {"questions": {"q": choice("abc", "a", accept=["a", "b"])}}
    result = scored((found, {"q": answer_with(a=0.3, b=0.3, c=0.4)}))
    assert (result["accuracy"], result["argmax_accuracy"]) == (0, 1)
    assert (result["mean_conf"], result["brier"]) == pytest.approx((0.6, 0.32))


def test_a_one_option_question_counts_for_accuracy_alone():
    result = scored(({"questions": {"q": choice("a", "a")}}, {"q": answer_with(a=1)}))
    assert (result["accuracy"], result["n_one_option"], result["n_calibrated"]) == (1, 1, 0)


@pytest.mark.parametrize(
    "answer",
    [
        answer_with(**{"2": float("nan"), "1": 0.1}),
        answer_with(**{"2": 0.9, "1": -0.1}),
        answer_with(**{"2": float("inf")}),
        answer_with(**{"2": 10**400}),
        answer_with(**{"2": 0.9, "9": 0.1}),
        answer_with(**{"2": "0.9"}),
        answer_with(**{"2": True}),
        answer_with(**{"2": 0}),
        {"choice": "2", "probabilities": [0, 1]},
        {"choice": "2", "type": "noul"},
        {"choice": "9"},
        {"choice": ["2"]},
        {},
        "two",
        2.5,
        True,
        [2],
    ],
    ids=repr,
)
def test_a_malformed_answer_is_counted_and_wrong(answer):
    with pytest.warns(BenchWarning, match="malformed answer.*'0'.*click_target"):
        result = scored((CLICK_2, {"operation": "CLICK", "click_target": answer}))
    assert (result["n_invalid"], result["steps_fully_right"]) == (1, 0)
    assert result["accuracy_operation"] == 1


@pytest.mark.parametrize("prediction", ["{not json", 7, "[" * 5000, b"bytes", [[1]], object()])
def test_a_malformed_prediction_stops_nothing(prediction):
    result = scored((CLICK_2, prediction), CASES["both right"][:2])
    assert (result["n_invalid"], result["steps_fully_right"]) == (1, 0.5)


@pytest.mark.parametrize(
    "answer",
    [
        np.int64(2),
        2.0,
        {"choice": 2},
        {"probabilities": np.array([0.1, 0.8, 0.1], dtype="float32")},
        {"probabilities": {2: np.float32(0.9), 1: 0.1}},
        {"choice": "2", "probabilities": {"1": 0, "2": 0, "3": 0}},
    ],
    ids=repr,
)
def test_an_answer_may_be_written_loosely(answer):
    result = scored((CLICK_2, {"operation": "CLICK", "click_target": answer}))
    assert (result["n_invalid"], result["steps_fully_right"]) == (0, 1)


def test_a_whole_response_is_read():
    response = {"model": "m", "answers": CASES["both right"][1], "usage": {"input_tokens": 3}}
    assert scored((CLICK_2, response), (CLICK_2, json.dumps(response)))["steps_fully_right"] == 1


def test_answers_to_other_questions_are_warned_about():
    with pytest.warns(BenchWarning, match="same order"):
        scored((CLICK_2, {"operation": "FILL", "fill_target": 1}))
