"""The versions of each row that a list of probes asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nevkit.core.draws import Draws
from nevkit.core.probe import Changed, Probe
from nevkit.core.row import Row, request_digest
from nevkit.inference.runner.plan import Rows

UNCHANGED = "unchanged"
REPEATED = Probe("repeated", lambda row, _: Changed(row), opening="Asked the same again")
"""The model's own noise."""


@dataclass(frozen=True)
class Variant:
    """One row under one probe and seed."""

    probe: Probe
    seed: int
    changed: Changed
    asked_as: str
    """The id of the request that answers it."""
    is_new: bool
    """False where an answer to another request serves."""


@dataclass(frozen=True)
class Variants:
    rows: Rows
    probes: Sequence[Probe]
    n_seeds: int
    asks_always: bool = False
    """Whether a request is asked again when only its reference has changed."""

    def of(self, row: Row) -> Iterator[Variant]:
        digest = request_digest(row.request)
        for probe in self.probes:
            for seed in range(self.n_seeds if probe.is_random else 1):
                if (changed := probe.change(row, Draws(probe.name, seed, row.id))) is None:
                    continue
                is_new = probe is REPEATED or (self.asks_always and not probe.is_subset)
                is_new = is_new or request_digest(changed.row.request) != digest
                name = f"{probe.name}-{seed}" if probe.is_random else probe.name
                yield Variant(
                    probe, seed, changed, id_of(name if is_new else UNCHANGED, row), is_new
                )

    def to_ask(self) -> Iterator[Row]:
        """Each under an id of its own. A changed one comes first, for a dry run to show."""
        for row in self.rows():
            for variant in self.of(row):
                if variant.is_new:
                    yield _named(variant.changed.row, variant.asked_as)
            yield _named(row, id_of(UNCHANGED, row))


def id_of(name: str, row: Row) -> str:
    return f"{name}/{row.id}"


def _named(row: Row, id: str) -> Row:
    return Row(row.request, {**row.reference, "id": id})
