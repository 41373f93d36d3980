"""The figures of a set of verdicts, rounded and pooled as upstream does."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.benchmarks.javascript import round_to
from nevkit.benchmarks.web4.challenge import challenge_figures
from nevkit.benchmarks.web4.judging import PageVerdict, site_tallies
from nevkit.benchmarks.web4.page import DEFAULT, RULE
from nevkit.core.arithmetic import add_up
from nevkit.core.task import Figures
from nevkit.core.verdict import Count, pooled, rate
from nevkit.systemone.calibration import calibration_figures, observations

DECIMALS = 6
_CALIBRATION = ("ece", "brier", "nll", "aurc", "n_calibrated")


def rounded(right: float, total: int) -> float | None:
    return round_to(right / total, DECIMALS) if total else None


def summarise_items(verdicts: Sequence[PageVerdict], meta: Mapping[str, Any] | None) -> Figures:
    items = [verdict.item for verdict in verdicts]
    deciders = Counter([by for verdict in verdicts for by in verdict.deciders.values()])
    calibration = calibration_figures(observations(verdicts))
    figures = page_figures(verdicts)
    test = [verdict for verdict in verdicts if verdict.item.reference["split"] == "test"]
    on_test = None
    if has_bar(test):
        on_test = figures if len(test) == len(verdicts) else page_figures(test)
    return {
        **figures,
        **challenge_figures(meta, on_test),
        "rules_share": rate(deciders[RULE], deciders.total()),
        "default_share": rate(deciders[DEFAULT], deciders.total()),
        "uncalibrated": uncalibrated(verdicts),
        "labels": pooled(verdicts, "decision_accuracy")[1],
        "labelled_answers": pooled(verdicts, "raw_accuracy")[1],
        "invariant_checks": pooled(verdicts, "invariant_pass_rate")[1],
        "repeats": max([item.repeats for item in items], default=0),
        "answers_total": sum([item.total for item in items]),
        "answers_missing": sum([item.missing for item in items]),
        "answers_invalid": sum([item.invalid for item in items]),
        **{name: calibration[name] for name in _CALIBRATION},
    }


def page_figures(verdicts: Sequence[PageVerdict], *, as_site: bool = False) -> Figures:
    """The headline rates. A site's are exact ratios; a split's come from its rounded groups."""
    sites = site_tallies([verdict.item for verdict in verdicts])
    tallies = [t for groups in sites.values() for t in groups.values()]
    as_site = as_site or (len(sites) == 1 and len(verdicts[0].item.reference["sites"]) > 1)

    def accuracy(counts: list[Count]) -> float | None:
        if as_site:
            right = add_up(right for right, _ in counts)
        else:
            right = add_up((rounded(*count) or 0.0) * count[1] for count in counts)
        return rounded(right, sum(total for _, total in counts))

    return {
        "decision_accuracy": accuracy([(t.met, t.labels) for t in tallies]),
        "raw_accuracy": accuracy([(t.right, t.raw_samples) for t in tallies]),
        "invariant_pass_rate": rounded(*pooled(verdicts, "invariant_pass_rate")),
        "engine_share": rate(*pooled(verdicts, "engine_share")),
        "engine_only_decision_accuracy": accuracy(
            [(t.met_by_engine_alone, t.labels) for t in tallies]
        ),
        "engine_only_invariant_pass_rate": rounded(
            *pooled(verdicts, "engine_only_invariant_pass_rate")
        ),
    }


def by_site(verdicts: Sequence[PageVerdict]) -> dict[str, list[PageVerdict]]:
    """In site order."""
    sites: dict[str, list[PageVerdict]] = {}
    for verdict in sorted(verdicts, key=lambda verdict: verdict.item.reference["order"]):
        sites.setdefault(verdict.item.site, []).append(verdict)
    return sites


def uncalibrated(verdicts: Sequence[PageVerdict]) -> list[str]:
    return [
        f"{site}:{group}"
        for site, its in by_site(verdicts).items()
        for group, fit in its[0].fits.items()
        if fit.uncalibrated
    ]


def is_whole(split: Sequence[PageVerdict]) -> bool:
    """Whether these verdicts, all of one split, cover every item of its every site."""
    sites = by_site(split)
    return (
        bool(split)
        and list(sites) == split[0].item.reference["sites"]
        and all(len(its) == its[0].item.reference["n_rows"] for its in sites.values())
    )


def has_bar(test: Sequence[PageVerdict]) -> bool:
    """The challenge is set on the whole of the published test split, and on nothing else."""
    return is_whole(test) and test[0].item.reference["data"] == "official"
