"""The work that reading one page may take. It is counted, not timed, so every machine agrees."""

import math

from nevkit.core.errors import BenchError

MAX_WORK = 5_000_000
"""A unit takes under a microsecond."""

TAG, ELEMENT, ATTRIBUTE, CONTROL, VISIT = 1, 14, 3, 25, 4
"""The units of each. A visit is a look at an element for the sake of a name."""
CHARACTERS = 64
"""How many characters of a text that is only copied make a unit."""


class Budget:
    def __init__(self, units: float = math.inf) -> None:
        self._left = units

    def spend(self, units: int, on: str) -> None:
        self._left -= units
        if self._left < 0:
            raise BenchError(
                f"The page is too much work to read: the limit was reached at its {on}. "
                "Pass a part of it, or its controls as elements=."
            )
