"""The quick way to complete an answer gives what the general one gives."""

import json

from hypothesis import given
from hypothesis import strategies as st

from nevkit.inference.server.requests import read_request
from nevkit.inference.server.responses import _complete, _if_usual
from nevkit.systemone.protocol import build_answer

QUESTIONS = {
    "noul": {"type": "noul"},
    "choice": {"type": "choice", "criteria": {"1": "", "0": ""}},
    "score": {"type": "score", "criteria": ["low", "high"]},
}
KEPT = read_request(json.dumps({"state": "", "questions": QUESTIONS}).encode()).questions
ODD = st.sampled_from([None, True, 1, 0.5, -0.5, 1.5, float("nan"), "0", "x", [], {}])
KEYS = st.sampled_from(["type", *QUESTIONS, "probabilities", "scaled_from", "confidence"])
EDITS = st.dictionaries(KEYS, ODD | st.fixed_dictionaries({"0": ODD, "1": ODD}), max_size=1)


@given(st.floats(0, 1), st.lists(EDITS, min_size=20, max_size=20))
def test_both_ways_agree(p, edits):
    for name, question in QUESTIONS.items():
        usual = build_answer(question, [1 - p, p])
        assert _if_usual(KEPT[name], usual) == _complete(name, KEPT[name], usual) == usual
        for answer in (usual | edit for edit in edits):
            if quick := _if_usual(KEPT[name], answer):
                assert quick == _complete(name, KEPT[name], answer)
