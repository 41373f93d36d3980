"""What rows share: duplicates within and across splits, and sites that stand in two."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from nevkit.analysis.audit.likeness import host_of, request_likeness, site_of
from nevkit.core.benchmark import Finding
from nevkit.core.errors import some
from nevkit.core.row import Row
from nevkit.predictions.selection import Selection


@dataclass(frozen=True)
class Sketch:
    """What is kept of a row, so that a large split need not stay in memory."""

    id: str
    request: str
    site: str | None
    labels: Mapping[str, frozenset[object]]
    private: bool

    @classmethod
    def of(cls, row: Row) -> "Sketch":
        questions = row.reference.get("questions", {})
        labels = {name: frozenset(q["accept"]) for name, q in questions.items() if "accept" in q}
        request = request_likeness(row.request)
        site = site_of(row.columns) or host_of(row.request)
        return cls(row.id, request, site, labels, row.reference["private"])


Splits = Mapping[str, Sequence[Sketch]]


def overlap_findings(selection: Selection) -> Iterator[Finding]:
    """Of the chosen rows, among themselves and with the whole of every other split."""
    task = selection.task
    audited: defaultdict[str, list[Sketch]] = defaultdict(list)
    for row in selection.rows():
        audited[row.reference["split"]].append(Sketch.of(row))
    yield _within(audited)
    others = {
        split: [Sketch.of(row) for row in selection.source().rows(split)]
        for split in selection.filled_splits()
        if split not in audited
    }
    splits = {**audited, **others}
    # The row that is named is the audited one; of an entry's splits, the later.
    pairs = [*combinations(reversed(audited), 2), *((a, b) for a in audited for b in others)]
    if selection.data_options.has_own_splits:
        # The user made every split, so a leak between any two is theirs to fix.
        pairs += combinations(reversed(others), 2)
    if pairs:
        yield _across(splits, pairs)
    if pairs and all(any(sketch.site for sketch in sketches) for sketches in splits.values()):
        yield _sites(splits, pairs, fitted_on=(task.info.tuning_split, "train"))


def _within(splits: Splits) -> Finding:
    groups: defaultdict[tuple[str, str], list[Sketch]] = defaultdict(list)
    for split, sketches in splits.items():
        for sketch in sketches:
            groups[split, sketch.request].append(sketch)
    repeats = [sketch.id for group in groups.values() for sketch in group[1:]]
    conflicts = sum(map(_disagree, groups.values()))
    total = sum(map(len, splits.values()))
    summary = f"{len(repeats):,} of {total:,} rows repeat an earlier request of their split."
    if conflicts:
        summary += f" For {conflicts:,} requests the copies' labels contradict each other."
    figures = {"rows": len(repeats), "of": total, "contradictions": conflicts}
    return Finding("duplicates_within", bool(repeats), summary, figures, repeats)


def _disagree(copies: Sequence[Sketch]) -> bool:
    """Whether some question has no answer that every copy accepts."""
    common: dict[str, frozenset[object]] = {}
    for sketch in copies:
        for name, accepted in sketch.labels.items():
            common[name] = common.get(name, accepted) & accepted
    return not all(common.values())


def _across(splits: Splits, pairs: Sequence[tuple[str, str]]) -> Finding:
    ids: list[str] = []
    figures, said = {}, []
    for split, other in pairs:
        known = {sketch.request for sketch in splits[other]}
        found = [sketch.id for sketch in splits[split] if sketch.request in known]
        figures[f"{split} in {other}"] = len(found)
        said.append(f"{len(found):,} of {len(splits[split]):,} {split} rows are also in {other}")
        ids += found
    summary = f"{'; '.join(said)}."
    return Finding("duplicates_across", bool(ids), summary, figures, list(dict.fromkeys(ids)))


def _sites(
    splits: Splits, pairs: Sequence[tuple[str, str]], fitted_on: Sequence[str | None]
) -> Finding:
    ids: list[str] = []
    figures, said = {}, []
    for split, other in pairs:
        sites = {sketch.site for sketch in splits[split] if sketch.site}
        shared = sites & {sketch.site for sketch in splits[other]}
        figures[f"{split} in {other}"] = len(shared)
        sentence = f"{len(shared):,} of {len(sites):,} {split} sites are also in {other}"
        if shared and (split in fitted_on or other in fitted_on):
            ids += [sketch.id for sketch in splits[split] if sketch.site in shared]
            if not splits[split][0].private and not splits[other][0].private:
                sentence += f" ({some(sorted(shared))})"
        elif shared:
            sentence += ", and nothing is fitted on either"
        said.append(sentence)
    summary = f"{'; '.join(said)}."
    return Finding("shared_sites", bool(ids), summary, figures, list(dict.fromkeys(ids)))
