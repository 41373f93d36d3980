"""What a chat prompt offers to choose from, for a model that writes no text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Candidate(NamedTuple):
    answer: str
    """How a reply names it."""
    text: str
    """What the prompt says of it."""


@dataclass(frozen=True)
class Candidates:
    goal: str
    listed: Sequence[Candidate]
    reply: Callable[[Candidate | None], str]
    """The reply that chooses one, in the form that the prompt asks for."""
