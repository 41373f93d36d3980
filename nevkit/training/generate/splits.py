"""Which split each site goes to; or each page, where the sites are too few."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from nevkit.browser.crawl.starts import named_host
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted, some
from nevkit.training.generate.sources import Location, PageSource, site_name

T = TypeVar("T")

SPLITS = ("train", "calibration", "test")
_SHARES = {"test": 0.15, "calibration": 0.15, "train": 0.7}


@dataclass(frozen=True)
class Splits:
    of_sites: Mapping[str, str]
    of_pages: Mapping[Location, str]
    """Empty if it is split by site."""

    def of(self, location: Location) -> str:
        # A crawl that is still running adds pages between the two readings.
        return self.of_sites.get(location.site) or self.of_pages.get(location, "")


def pins_of(pin: object) -> Mapping[str, str]:
    if not isinstance(pin, Mapping | None):
        raise BenchError(
            f'pin is {quoted(pin)}. Give a mapping, such as {{"example.com": "test"}}.'
        )
    for name, split in (pin or {}).items():
        if split not in SPLITS:
            raise BenchError(
                f"pin: {quoted(name)} is pinned to {quoted(split)}, which is no split. "
                f"Choose from: {', '.join(SPLITS)}."
            )
    return {str(name): split for name, split in (pin or {}).items()}


def assign(sources: Sequence[PageSource], pins: Mapping[str, str], seed: int) -> Splits:
    sites = {source: {its.site for its in source.locations()} for source in sources}
    if empty := [source.given for source, its in sites.items() if not its]:
        raise BenchError(
            f"{empty[0]}: there is no page in it. Name a crawl file, or a folder of .html files."
        )
    pinned = _pinned(pins, sites)
    free = set[str]().union(*sites.values()) - pinned.keys()
    lacking = [split for split in SPLITS if split not in pinned.values()]
    if len(free) >= len(lacking):
        return Splits(pinned | _dealt(dict.fromkeys(free, 1), SPLITS, lacking, seed), {})
    # A split that has a site of its own gets no page of another split's site.
    locations = (its for source in sources for its in source.locations() if its.site in free)
    # A form that a walk has filled field by field has many states, and counts for as many.
    return Splits(pinned, _dealt(Counter(locations), lacking, lacking, seed))


def _pinned(pins: Mapping[str, str], sites: Mapping[PageSource, Iterable[str]]) -> dict[str, str]:
    every = sorted({site for its in sites.values() for site in its})
    splits: defaultdict[str, set[str]] = defaultdict(set)
    for name, split in pins.items():
        path = Path(name).expanduser().resolve()
        pattern = site_name(("://" in name and named_host(name)) or name)
        named = [site for site in every if site == pattern or fnmatchcase(site, pattern)]
        named += [
            site for source, its in sites.items() if source.path.resolve() == path for site in its
        ]
        if not named:
            raise BenchError(
                f"pin: {quoted(name)} is neither a source nor a site. "
                f"The sites are {some(every, 20)}."
            )
        for site in named:
            splits[site].add(split)
    if twice := [site for site, its in splits.items() if len(its) > 1]:
        raise BenchError(f"pin: {quoted(min(twice))} is pinned to two splits. Pin it to one.")
    return {site: its.pop() for site, its in splits.items()}


def _dealt(
    sizes: Mapping[T, int], among: Sequence[str], lacking: Sequence[str], seed: int
) -> dict[T, str]:
    """In a seeded order, with at least one for each split that has nothing yet."""
    left = sorted(sizes, key=lambda key: jsontext.digest(str(seed), str(key)))
    *smaller, largest = (split for split in _SHARES if split in among)
    whole, dealt = sum(sizes.values()) / sum(_SHARES[split] for split in among), dict[T, str]()
    for split in smaller:
        chosen, wanted = [], _SHARES[split] * whole
        for key in left:
            if sizes[key] / 2 <= wanted:
                chosen.append(key)
                wanted -= sizes[key]
        if split in lacking:
            chosen = chosen or sorted(left, key=sizes.__getitem__)[:1]
        dealt |= dict.fromkeys(chosen[: max(len(left) - (largest in lacking), 0)], split)
        left = [key for key in left if key not in dealt]
    return dealt | dict.fromkeys(left, largest)
