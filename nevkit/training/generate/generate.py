"""Making the steps, writing them, and saying what was made."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nevkit.core.errors import BenchError
from nevkit.core.options import Option, at_least
from nevkit.core.views import Table, Text
from nevkit.render.progress import progress_bar
from nevkit.render.shown import ShownDict
from nevkit.training.generate.folder import drafting, write_manifest, write_splits
from nevkit.training.generate.rule import RULE, Rule
from nevkit.training.generate.sources import PageSource, open_source
from nevkit.training.generate.splits import SPLITS, Splits, assign

SEED = Option("seed", int, help="the seed of the splits and the steps", default=0)
STEPS_PER_PAGE = Option(
    "steps_per_page",
    int,
    help="the most steps on one page",
    default=6,
    convert=at_least(1, "steps_per_page"),
)
_NOTE = f"The labels come from the rule {RULE}. No person has checked them."
_KNOWN_SITE = (
    " A score on `test` then says how a model does on new pages of a site that it knows, not on a "
    "new site."
)


@dataclass
class _Tally:
    sites: set[str] = field(default_factory=set)
    kinds: Counter[str] = field(default_factory=Counter)
    steps: int = 0

    def facts(self) -> dict[str, Any]:
        kinds, sites = dict(sorted(self.kinds.items())), sorted(self.sites)
        return {"records": self.kinds.total(), "steps": self.steps, "kinds": kinds, "sites": sites}


def generate(
    given: Sequence[str], folder: Path, pins: Mapping[str, str], seed: int, steps_per_page: int
) -> ShownDict:
    sources = list(map(open_source, given))
    tallies = {split: _Tally() for split in SPLITS}
    with drafting(folder) as draft:
        splits = assign(sources, pins, seed)
        write_splits(draft, _counted(Rule(splits, seed, steps_per_page), sources, tallies))
        skipped = [why for source in sources for why in source.skipped]
        if not any(tally.kinds for tally in tallies.values()):
            cause = skipped[0] if skipped else "None has a control. Crawl pages that scripts build."
            raise BenchError(f"No step could be made from these pages. {cause}")
        facts = {
            "rule": RULE,
            "labelled_by": "rule",
            "note": _NOTE,
            "seed": seed,
            "steps_per_page": steps_per_page,
            "split_by": "page" if splits.of_pages else "site",
            "pages_skipped": len(skipped),
            "splits": {split: tally.facts() for split, tally in tallies.items() if tally.kinds},
        }
        write_manifest(draft, facts)
    lines = [
        (split, *(f"{n:,}" for n in (len(its.sites), its.steps, its.kinds.total() - its.steps)))
        for split, its in tallies.items()
    ]
    title = f"Wrote {folder}, split by {facts['split_by']}"
    table = Table(title, ("split", "sites", "steps", "conditions"), lines)
    warnings = _warnings(splits, tallies, skipped)
    return ShownDict({"path": str(folder), **facts}, [table, Text("", _NOTE)], warnings)


def _counted(
    rule: Rule, sources: Sequence[PageSource], tallies: Mapping[str, _Tally]
) -> Iterator[tuple[str, dict[str, Any]]]:
    with progress_bar(None, 0, "records") as bar:
        for source in sources:
            for split, record in rule.records(source):
                tally = tallies[split]
                tally.sites.add(record["_meta"]["website"])
                tally.kinds[record["_meta"]["kind"]] += 1
                tally.steps += "operation" in record["questions"]
                bar.update()
                yield split, record


def _warnings(splits: Splits, tallies: Mapping[str, _Tally], skipped: Sequence[str]) -> list[str]:
    warnings = []
    if splits.of_pages:
        is_known = tallies["test"].sites & tallies["train"].sites
        warnings.append(
            "There are too few sites to give each split its own, so the steps are split by page."
            + (_KNOWN_SITE if is_known else "")
        )
    if empty := [split for split, tally in tallies.items() if not tally.kinds]:
        warnings.append(f"There are no steps for {' or '.join(empty)}. Add pages or sites.")
    if skipped:
        warnings.append(f"{len(skipped):,} of the pages could not be read. The first: {skipped[0]}")
    return warnings
