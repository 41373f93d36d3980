"""What tokens cost, at a price that the user gives."""

import math
from typing import NamedTuple

from nevkit.core.errors import BenchError, quoted


class Price(NamedTuple):
    """In dollars for a million tokens."""

    input: float
    output: float | None = None

    @classmethod
    def read(cls, text: str) -> "Price":
        try:
            numbers = [float(part.strip().removeprefix("$")) for part in text.split("/")]
        except ValueError:
            numbers = []
        if len(numbers) not in (1, 2) or not all(0 <= number < math.inf for number in numbers):
            raise BenchError(
                f"--price {quoted(text)} is not a price. Give the dollars for a million input "
                "tokens, such as 0.04, or for input and output, such as 2.5/15."
            )
        return cls(*numbers)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * (self.output or 0)) / 1e6


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.6f}".rstrip("0")
