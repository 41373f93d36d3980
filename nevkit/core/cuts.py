"""Finding the prompts that a server cut without saying so, from a whole run's token counts.

A server that keeps only what fits its context counts the same number for every longer prompt.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nevkit.core.prediction import Details, Prediction

SMALLEST_CONTEXT = 256
"""A lower count is no context's size. Some servers report a placeholder."""
_CHANCE_SPREAD = 64
"""Prompts whose lengths differ by no more characters may have equal counts by chance."""


@dataclass
class Ceiling:
    """The highest count of a run, if it is the size of the server's context."""

    _tokens: float = SMALLEST_CONTEXT
    _lengths: set[float] = field(default_factory=set)
    _n_flagged: int = 0
    _n_silent: int = 0

    def add(self, details: Details) -> None:
        tokens: Any = details.input_tokens
        if not _is_number(tokens) or tokens < self._tokens:
            return
        if tokens > self._tokens:
            self._tokens, self._lengths, self._n_flagged, self._n_silent = tokens, set(), 0, 0
        self._n_flagged += details.truncated is True
        self._n_silent += details.truncated is None
        if _is_number(length := details.input_characters) and length is not None:
            self._lengths.add(length)

    @property
    def tokens(self) -> float | None:
        count, lengths = int(self._tokens), self._lengths
        is_round = count % 512 == 0 or count % 1000 == 0 or (count + 1).bit_count() == 1
        is_context = (
            self._n_flagged
            or count.bit_count() == 1
            or (len(lengths) >= 2 and is_round)
            or (len(lengths) >= 3 and max(lengths) - min(lengths) > _CHANCE_SPREAD)
        )
        return self._tokens if self._n_silent and is_context else None

    @property
    def n_cut(self) -> int:
        """Of the prompts that are not flagged themselves."""
        return 0 if self.tokens is None else self._n_silent


def ceiling_of(predictions: Iterable[Prediction]) -> float | None:
    ceiling = Ceiling()
    for prediction in predictions:
        for details in prediction.details:
            ceiling.add(details)
    return ceiling.tokens


def is_cut(details: Details, ceiling: float | None) -> bool:
    if details.truncated is None:
        return ceiling is not None and details.input_tokens == ceiling
    return details.truncated is True


def _is_number(value: Any) -> bool:
    """A file's details may be anything, and a table's reader makes floats of them."""
    return isinstance(value, int | float) and value < 2**53
