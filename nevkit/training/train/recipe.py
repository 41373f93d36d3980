"""How a model is trained. docs/training.md has the measurements behind these values."""

import math
import os
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import Option

EPOCHS, MIN_STEPS, MAX_STEPS = 3, 100, 1500
"""Without `max_steps`: so many passes, within these bounds."""
EVALUATIONS, MAX_STEPS_APART = 4, 500
ROWS_TO_PICK_BY, ROWS_TO_CALIBRATE_ON = 150, 1000
"""Held-out rows of each source."""


def _number(name: str, help: str, default: float | None, lowest: float, highest: float) -> Option:
    is_whole = isinstance(highest, int)

    def convert(given: Any) -> Any:
        is_number = type(given) is not bool and isinstance(given, Integral if is_whole else Real)
        if not (is_number and lowest <= given <= highest):
            what = f"a {'whole ' * is_whole}number from {lowest:,} to {highest:,}"
            raise BenchError(f"{name} is {quoted(given)}. Give {what}.")
        return int(given) if is_whole else float(given)

    return Option(name, int if is_whole else float, help=help, default=default, convert=convert)


def _base(given: Any) -> str:
    if not (given and isinstance(given, str | os.PathLike)):
        raise BenchError(f"base is {quoted(given)}. Give a model's name on the Hub, or its folder.")
    return str(given)


OPTIONS = (
    Option(
        "base",
        Path,
        convert=_base,
        help="the encoder to start from, by its name on the Hub or its folder",
        default="cross-encoder/ms-marco-MiniLM-L4-v2",
    ),
    _number(
        "max_steps",
        f"training steps; by default {EPOCHS} passes, but {MIN_STEPS} to {MAX_STEPS:,} steps",
        None,
        1,
        10**8,
    ),
    _number("batch_size", "the examples in a step, on each device", 8, 1, 4096),
    _number("learning_rate", "the highest learning rate", 2e-4, 1e-9, 1.0),
    _number("seed", "the seed of the order, the negatives and a new head", 0, 0, 2**32 - 1),
)


@dataclass(frozen=True)
class Recipe:
    base: str
    max_steps: int | None
    batch_size: int
    learning_rate: float
    seed: int

    def steps(self, n_examples: int, n_processes: int) -> int:
        passes = math.ceil(EPOCHS * n_examples / (self.batch_size * n_processes))
        return self.max_steps or min(max(passes, MIN_STEPS), MAX_STEPS)


def steps_apart(steps: int) -> int:
    """Between two checkpoints."""
    return min(math.ceil(steps / EVALUATIONS), MAX_STEPS_APART)
