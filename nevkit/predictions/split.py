"""One split of opened data. Its references are kept, and its requests read again when needed."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from nevkit.core.row import Reference, Row, Slimmer
from nevkit.core.spool import Spool, Spooled, fetched
from nevkit.core.task import Source

_FEW = 100
"""So many rows are kept whole, which spares a small sample further passes over a large file."""


class Split:
    """Rows go by their positions, counted from 0."""

    def __init__(self, source: Source, name: str) -> None:
        self._source, self._name, self._index = source, name, source.indexes.get(name)
        self._references: dict[int, Reference] = {}
        self._few: dict[int, Row] = {}

    @cached_property
    def ids(self) -> Sequence[str]:
        if self._index:
            return self._index.ids
        references = (row.reference for row in self._source.rows(self._name))
        self._references = dict(enumerate(map(Slimmer(), references)))
        return [reference["id"] for reference in self._references.values()]

    def references(self, positions: Sequence[int]) -> list[Reference]:
        if self.ids and (lacking := sorted(set(positions) - self._references.keys())):
            made = map(Slimmer(), (row.reference for row in self.rows(lacking)))
            self._references.update(zip(lacking, made, strict=True))
        return [self._references[at] for at in positions]

    def rows(self, positions: Sequence[int]) -> Iterator[Row]:
        """In the order given, which names no position twice."""
        if len(positions) <= _FEW:
            if not self._few.keys() >= set(positions):
                self._few = dict(self._made(positions))
            yield from [self._few[at] for at in positions]
            return
        spool, early, done = Spool(), dict[int, Spooled | Row](), 0
        for at, row in self._made(positions):
            early[at] = row if at == positions[done] else spool.put(row)
            while done < len(positions) and positions[done] in early:
                yield fetched(early.pop(positions[done]))
                done += 1

    def _made(self, positions: Sequence[int]) -> Iterator[tuple[int, Row]]:
        wanted = set(positions)
        if self._index:
            rows = self._index.rows_at(wanted)
        else:
            rows = (row for at, row in enumerate(self._source.rows(self._name)) if at in wanted)
        # The positions come first, so that reading stops after the last of them.
        return zip(sorted(wanted), rows, strict=False)
