"""Rows for a run of any size: references stay in memory, and requests are read when needed."""

from collections.abc import Iterator
from dataclasses import replace

from nevkit.core.row import Row
from nevkit.core.task import Source
from nevkit.predictions.selection import Selection


class StreamedSelection(Selection):
    """Its rows have empty requests, which is enough to choose and to score them."""

    def source(self) -> Source:
        whole = super().source()
        return replace(whole, rows=lambda split: (Row({}, r.reference) for r in whole.rows(split)))

    def with_requests(self) -> Iterator[Row]:
        """The chosen rows, one at a time, in the order of the data."""
        wanted = {row.id for row in self.rows()}
        for split in self.splits:
            for row in super().source().rows(split):
                if row.id in wanted:
                    wanted.remove(row.id)
                    yield row
                if not wanted:
                    return
