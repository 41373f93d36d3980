import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typesafe_sdk import SystemOneResponse

from nevkit.core.errors import BenchError
from nevkit.inference.engines.answers import answers

REQUEST = {
    "state": "a page",
    "questions": {
        "done": {"type": "noul", "instructions": "Done?"},
        "target": {"type": "choice", "instructions": "?", "criteria": {"2": "a", "10": "b"}},
        "size": {"type": "score", "instructions": "?", "criteria": ["small", "medium", "large"]},
    },
}


def test_all_three_types_from_probabilities():
    built = answers(REQUEST, probabilities=[0.25, [1, 3], np.array([0.5, 0, 0.5], np.float32)])
    assert built["done"] == {"type": "noul", "noul": 0.25}
    assert built["target"] == {
        "type": "choice",
        "choice": "10",
        "probabilities": {"2": 0.25, "10": 0.75},
        "confidence": 0.5,
    }
    assert built["size"]["score"] == 1
    usage = {"input_tokens": 1, "output_tokens": 1}
    SystemOneResponse.model_validate_json(
        json.dumps({"model": "m", "answers": built, "usage": usage})
    )


@pytest.mark.parametrize(
    "entry", [math.log(3), [math.log(3)], [5, 5 + math.log(3)], {True: math.log(3), False: 0}]
)
def test_a_nouls_logits(entry):
    assert answers(REQUEST, logits={"done": entry})["done"]["noul"] == pytest.approx(0.75)


def test_names_json_text_and_gaps():
    built = answers(json.dumps(REQUEST), logits={"target": {10: -3.0}, "size": None})
    assert list(built) == ["target"]
    assert built["target"]["probabilities"] == {"2": 0.0, "10": 1.0}


@pytest.mark.model
def test_tensors_with_gradients_half_precision_and_a_batch_axis():
    import torch

    logits = torch.tensor([[0.0, 2.0]], dtype=torch.bfloat16, requires_grad=True)
    built = answers(REQUEST, logits={"target": logits, "done": torch.tensor(0.0)})
    assert (built["target"]["choice"], built["done"]["noul"]) == ("10", 0.5)


@given(st.lists(st.floats(allow_nan=False, min_value=-1e308), min_size=3, max_size=3))
def test_any_logits_give_a_distribution(logits):
    shares = list(answers(REQUEST, logits={"size": logits})["size"]["probabilities"].values())
    assert sum(shares) == pytest.approx(1)
    assert shares[logits.index(max(logits))] == max(shares)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "either logits= or probabilities="),
        ({"logits": [0], "probabilities": [0]}, "not both"),
        ({"logits": [[0, 1]]}, "3 questions"),
        ({"logits": {"other": [0]}}, "does not ask 'other'"),
        ({"logits": {"target": [0, 1, 2]}}, "3 numbers for 2 options"),
        ({"logits": {"target": {"3": 0}}}, "its options are '2', '10'"),
        ({"logits": {"target": [0, math.nan]}}, "NaN"),
        ({"logits": {"target": ["0", "1"]}}, "list of numbers"),
        ({"logits": {"target": [-math.inf] * 2}}, "minus infinity"),
        ({"probabilities": {"target": [-1, 2]}}, "logits="),
        ({"probabilities": {"target": [0, 0]}}, "all zero"),
        ({"probabilities": {"done": 1.5}}, "between 0 and 1"),
    ],
)
def test_bad_numbers_are_named(given, message):
    with pytest.raises(BenchError, match=message):
        answers(REQUEST, **given)


@pytest.mark.parametrize("wrong", ["{", {"messages": []}, [REQUEST], None])
def test_anything_but_a_request_is_refused(wrong):
    with pytest.raises(BenchError, match="needs a System One request"):
        answers(wrong, logits=[])
