"""What the reader of a web4 score must be told."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nevkit.benchmarks.web4.judging import RULES_ENGINE, PageVerdict
from nevkit.benchmarks.web4.page import RULE
from nevkit.benchmarks.web4.source import SPLITS
from nevkit.benchmarks.web4.summary import by_site, summarise_items
from nevkit.benchmarks.web4.thresholds import MIN_OBSERVATIONS
from nevkit.render.numbers import percent


def warnings_of(verdicts: Sequence[PageVerdict], meta: Mapping[str, Any] | None) -> Iterator[str]:
    if not verdicts:
        return
    yield from _of_the_rows(verdicts)
    yield from _of_the_repeats(verdicts, meta or {})
    if meta is not None and meta.get("engine") == RULES_ENGINE:
        yield (
            "The engine is named `rules`, so every page is the rules' own, whatever was answered. "
            "Decision accuracy says nothing about the answers."
        )
        return
    for split in SPLITS:
        if its := [v for v in verdicts if v.item.reference["split"] == split]:
            yield from _of_the_rules(its, meta, split)


def _of_the_rows(verdicts: Sequence[PageVerdict]) -> Iterator[str]:
    parts = [
        f"{site}: {len(its):,} of {whole:,} items"
        for site, its in by_site(verdicts).items()
        if len(its) < (whole := its[0].item.reference["n_rows"])
    ]
    if parts:
        yield (
            f"Only part of a site was scored ({'; '.join(parts)}). Its thresholds were fitted on "
            "that part, so the figures cannot be compared with those of the whole site."
        )


def _of_the_repeats(verdicts: Sequence[PageVerdict], meta: Mapping[str, Any]) -> Iterator[str]:
    scored = verdicts[0].item.repeats
    if meta.get("repeats", scored) > scored:
        yield (
            f"meta declares {meta['repeats']:g} repeats, but the predictions hold {scored}, and "
            "were scored so. Give each row a list with one set of answers for each repeat."
        )


def _of_the_rules(
    verdicts: Sequence[PageVerdict], meta: Mapping[str, Any] | None, split: str
) -> Iterator[str]:
    groups = {
        f"{verdict.item.site}:{group}": verdict.fits[group].uncalibrated
        for verdict in verdicts
        for name, by in verdict.deciders.items()
        if by == RULE and (group := verdict.item.group(name.partition(":")[0]))
    }
    figures = summarise_items(verdicts, meta)
    shown = {name: percent(value) for name, value in figures.items() if isinstance(value, float)}
    if groups:
        reasons = {True: "uncalibrated", False: f"with under {MIN_OBSERVATIONS} valid answers"}
        listed = "; ".join(
            f"{reason}: {', '.join(its)}"
            for why, reason in reasons.items()
            if (its := sorted(group for group in groups if groups[group] == why))
        )
        yield (
            f"On {split}, the rules made {shown['rules_share']} of the labelled decisions and the "
            f"engine {shown['engine_share']} ({listed}). Decision accuracy is "
            f"{shown['decision_accuracy']}; from the engine's answers alone it is "
            f"{shown['engine_only_decision_accuracy']}. Raw accuracy is {shown['raw_accuracy']}."
        )
    if (figures["default_share"] or 0) > 0.5:
        yield (
            f"On {split}, the sources' defaults made {shown['default_share']} of the labelled "
            "decisions, in place of answers that were missing, invalid or below their threshold."
        )
    if figures["challenge_through_rules"]:
        yield (
            "This entry meets the challenge only through the rules: the pages built from its own "
            f"answers have a test decision accuracy of {shown['engine_only_decision_accuracy']} "
            f"and keep {shown['engine_only_invariant_pass_rate']} of the invariants."
        )
