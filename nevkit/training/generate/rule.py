"""The rule: which records each page gives."""

from collections.abc import Iterator
from typing import Any

import xxhash

from nevkit.core import jsontext
from nevkit.core.draws import Draws
from nevkit.pages.recorded import Move, Page
from nevkit.pages.wording import MAX_RECENT_ACTIONS
from nevkit.training.generate.conditions import Side, conditions_on, made_up_change
from nevkit.training.generate.instructions import Instructions
from nevkit.training.generate.records import Made, record_of
from nevkit.training.generate.sources import Location, PageSource
from nevkit.training.generate.splits import SPLITS, Splits

RULE = "generated-steps-1"
"""Any change to the records that a page gives needs a new version."""


class Rule:
    def __init__(self, splits: Splits, seed: int, steps_per_page: int) -> None:
        self._splits, self._seed, self._n_steps = splits, seed, steps_per_page
        self._n_pairs = max(round(steps_per_page / 6), 1)
        self._instructions = {split: Instructions(split == "test") for split in SPLITS}
        self._known: set[int] = set()
        """Digests of the pages and conditions so far, so that none is used twice."""

    def records(self, source: PageSource) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each with its split."""
        earlier: tuple[Side, Location] | None = None
        for seen in source.pages():
            location, page = seen.location, seen.page
            if not (split := self._splits.of(location)):
                continue
            digest = _digest(page)
            draws = Draws(RULE, self._seed, digest)
            history = _made_up_history(page, draws) if seen.history is None else seen.history
            side, before = Side(page, history, split), earlier
            if self._is_new(digest):
                for made in self._instructions[split].on(page, history, self._n_steps, draws):
                    yield split, _record(made, digest, location, source)
                if seen.history is None:
                    before, side = (side, location), made_up_change(side, draws)
            elif seen.history is None:
                continue
            if before and (seen.is_effect or seen.history is None):
                draws = Draws(RULE, self._seed, _digest(before[0].page), digest)
                for _ in range(self._n_pairs):
                    shown, pair = conditions_on(before[0], side, draws)
                    own, where = _digest(shown.page), location if shown is side else before[1]
                    if all(self._is_new(own, made.sentence.casefold()) for made in pair):
                        yield from ((shown.split, _record(its, own, where, source)) for its in pair)
            earlier = side, location

    def _is_new(self, *parts: str) -> bool:
        size = len(self._known)
        self._known.add(xxhash.xxh3_64_intdigest(jsontext.encoded(parts)))
        return len(self._known) > size


def _digest(page: Page) -> str:
    """Without the address, so that a copy of a page counts as that page."""
    controls = [(its.role, its.name, its.within, its.value, its.checked) for its in page.controls]
    return xxhash.xxh3_64_hexdigest(jsontext.encoded([controls, page.content, page.title]).lower())


def _made_up_history(page: Page, draws: Draws) -> list[Move]:
    """Or else a saved page would be known by its empty history."""
    links = [its for its in page.controls if its.role == "link"]
    count = min(len(links), MAX_RECENT_ACTIONS + 2)
    return [Move(draws.one_of(links), "", "unknown") for _ in range(count)]


def _record(made: Made, digest: str, location: Location, source: PageSource) -> dict[str, Any]:
    meta = {
        "id": jsontext.digest(digest, made.sentence)[:16],
        "source": source.kind,
        "website": location.site,
        "group": jsontext.digest(location.site, location.page)[:12],
        "rule": RULE,
        "labelled_by": "rule",
    }
    return record_of(made, meta)
