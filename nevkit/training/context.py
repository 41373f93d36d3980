"""The `--max_state` that Kev's trainer needs for a record. It drops those that do not fit."""

import json
import math
from collections.abc import Mapping
from typing import Any

from nevkit.systemone.protocol import SENT

BYTES_PER_TOKEN = 2.5
"""Of compact JSON. SmolLM2's tokenizer gives 2.54 to 4.71 on the benchmarks' real requests."""
DEFAULT_MAX_STATE, HIGHEST_MAX_STATE = 384, 7552
# The limits on a state with one question and on a whole record rise in step with `--max_state`.
_FOR_ONE_QUESTION, _FOR_ALL_QUESTIONS = 1024 - DEFAULT_MAX_STATE, 2048 - DEFAULT_MAX_STATE


def needed_max_state(record: Mapping[str, Any]) -> int:
    """An estimate, meant to be too high: the trainer's tokenizer is not at hand."""
    questions = [
        _tokens({name: {key: value for key, value in question.items() if key in SENT}})
        for name, question in record["questions"].items()
    ]
    excess = max(0, max(questions) - _FOR_ONE_QUESTION, sum(questions) - _FOR_ALL_QUESTIONS)
    return max(DEFAULT_MAX_STATE, _tokens(record.get("state")) + excess)


def _tokens(value: object) -> int:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    # Bytes, because a character beyond ASCII takes more tokens.
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)
