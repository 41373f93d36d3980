"""How a gate's outcome reaches the user: sentences on standard error, and the exit status."""

import sys
from collections.abc import Sequence

from nevkit.core.errors import say


def conclude(failed: Sequence[str], passed: Sequence[str]) -> int:
    # A CI log joins both streams, and the outcome belongs after the table.
    sys.stdout.flush()
    for sentence in passed:
        say(f"gate passed: {sentence}")
    for sentence in failed:
        say(f"gate failed: {sentence}")
    return 1 if failed else 0
