"""What became of a split's steps: which gave a record, and why the others did not."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from nevkit.benchmarks.nev.mind2web.lists import IdList
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, some

MISSING = "not in the source"


@dataclass
class Tally:
    listed: IdList | None
    location: str
    """What messages call the source."""
    digests: dict[str, str] = field(default_factory=dict)
    """Of each record, by id."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, by id."""

    def __contains__(self, id: object) -> bool:
        return id in self.digests or id in self.skipped

    def close(self, data: str) -> tuple[list[str], dict[str, Any]]:
        """The ids of the rows in order, and a summary."""
        order = list(self.digests)
        if self.listed:
            if not self.digests and not self.skipped:
                raise BenchError(
                    f"{self.listed.location}: none of its {len(self.listed.ids):,} IDs, such as "
                    f"{some(self.listed.ids[:1])}, is the action_uid of a step in {self.location}. "
                    "Check that both are of the same split."
                )
            self.skipped |= {id: MISSING for id in self.listed.ids if id not in self}
            order = [id for id in self.listed.ids if id in self.digests]
        if not order:
            why = counted(reasons_of(self.skipped)) or "it holds no step"
            raise BenchError(f"{self.location}: no step gives a record ({why}). Check the files.")
        return order, {
            "data": data,
            "source": jsontext.digest(*sorted(self.digests.values()))[:16],
            "listed": len(self.listed.ids) if self.listed else None,
            "skipped": self.skipped,
        }


def reasons_of(skipped: Mapping[str, str]) -> dict[str, int]:
    """The commonest first."""
    counts: Iterable[tuple[str, int]] = Counter(skipped.values()).items()
    return dict(sorted(counts, key=lambda count: (-count[1], count[0])))


def counted(reasons: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())


def account(n_rows: int, listed: int | None, reasons: Mapping[str, int]) -> str:
    left_out = sum(reasons.values())
    whole = f"{listed:,} listed IDs" if listed else f"{n_rows + left_out:,} steps"
    rest = f"{left_out:,} missing or skipped ({counted(reasons)})" if reasons else "none skipped"
    return f"{n_rows:,} rows from {whole}; {rest}"
