"""Upstream's own score object."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.javascript import add_up
from nevkit.runs import Run
from nevkit.verdicts import pooled
from nevkit.web4.judging import PageVerdict, Tally, site_tallies
from nevkit.web4.source import SPLITS
from nevkit.web4.submission import is_amount
from nevkit.web4.summary import by_site, page_figures, rounded, uncalibrated
from nevkit.web4.thresholds import Fit


def score_object(
    verdicts: Sequence[PageVerdict], meta: Mapping[str, Any], run: Run | None
) -> dict[str, Any]:
    sheets = [verdict.sheet for verdict in verdicts]
    reference = sheets[0].reference
    splits = {s: [v for v in verdicts if v.sheet.reference["split"] == s] for s in SPLITS}
    sites = by_site(verdicts)
    lines = [line for its in sites.values() for v in its for line in usage_lines(run, v)]
    return {
        "dataset": {"version": reference["version"], "contentHash": reference["source"]},
        "submission": dict(meta),
        "answers": {
            "total": sum(sheet.total for sheet in sheets),
            "invalid": sum(sheet.invalid for sheet in sheets),
            "missing": sum(sheet.missing for sheet in sheets),
        },
        "usage": _usage(lines),
        "splits": {split: _split(its) for split, its in splits.items() if its},
        "sites": {site: _site(its) for site, its in sites.items()},
    }


def usage_lines(run: Run | None, verdict: PageVerdict) -> list[dict[str, float]]:
    """The numbers that each scored repeat of a row came with."""
    lines = run.lines.get(verdict.id, ()) if run else ()
    return [
        {name: value for name, value in line.items() if is_amount(value)}
        for line in lines[: verdict.sheet.repeats]
    ]


def _usage(lines: Sequence[Mapping[str, float]]) -> dict[str, Any]:
    tokens = [line["input_tokens"] for line in lines if "input_tokens" in line]
    latencies = sorted(line["latency_ms"] for line in lines if "latency_ms" in line)
    return {
        "inputTokensPerItem": _whole(rounded(add_up(tokens), len(tokens))) if tokens else None,
        "latencyMsP50": _whole(latencies[len(latencies) // 2]) if latencies else None,
    }


def _rates(verdicts: Sequence[PageVerdict], *, as_site: bool) -> dict[str, Any]:
    figures = page_figures(verdicts, as_site=as_site)
    kept = figures["invariant_pass_rate"]
    return {
        "items": len(verdicts),
        "rawAccuracy": _whole(figures["raw_accuracy"]),
        "decisionAccuracy": _whole(figures["decision_accuracy"]),
        "invariantPassRate": 1 if kept is None else _whole(kept),
    }


def _split(verdicts: Sequence[PageVerdict]) -> dict[str, Any]:
    return {
        "sites": list(by_site(verdicts)),
        **_rates(verdicts, as_site=False),
        "labelledAnswers": pooled(verdicts, "raw_accuracy")[1],
        "uncalibrated": uncalibrated(verdicts),
    }


def _site(verdicts: Sequence[PageVerdict]) -> dict[str, Any]:
    (groups,) = site_tallies([verdict.sheet for verdict in verdicts]).values()
    kept, checks = pooled(verdicts, "invariant_pass_rate")
    return {
        "split": verdicts[0].sheet.reference["split"],
        **_rates(verdicts, as_site=True),
        "invariantChecks": checks,
        "invariantFailures": checks - int(kept),
        "kinds": {
            group: _group(tally, verdicts[0].fits[group])
            for group, tally in groups.items()
            if tally.raw_samples
        },
    }


def _group(tally: Tally, fit: Fit) -> dict[str, Any]:
    def mean_confidence(right: bool) -> float:
        confidences = [o.confidence for o in tally.observations if o.right == right]
        return _whole(rounded(add_up(confidences), len(confidences)))

    def samples(right: int, total: int) -> dict[str, float]:
        return {"samples": total, "accuracy": _whole(rounded(right, total))}

    group: dict[str, Any] = {
        "raw": samples(tally.right, tally.raw_samples),
        "decision": samples(tally.met, tally.labels),
        "meanConfidenceCorrect": mean_confidence(True),
        "meanConfidenceIncorrect": mean_confidence(False),
        "uncalibrated": fit.uncalibrated,
    }
    if fit.threshold is not None:
        group["threshold"] = _whole(fit.threshold)
    if fit.flip_rate is not None and tally.observations:
        group["flipRate"] = _whole(rounded(tally.flips, tally.questions))
    return group


def _whole(value: float | None) -> float:
    """As upstream writes a figure: 1 for 1.0, and 0 for one over nothing."""
    return value if value is not None and not float(value).is_integer() else int(value or 0)
