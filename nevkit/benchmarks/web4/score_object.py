"""Upstream's own score object."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.benchmarks.web4.judging import PageVerdict, Tally, page_verdicts, site_tallies
from nevkit.benchmarks.web4.source import SPLITS
from nevkit.benchmarks.web4.submission import is_amount
from nevkit.benchmarks.web4.summary import by_site, page_figures, rounded, uncalibrated
from nevkit.benchmarks.web4.thresholds import Fit
from nevkit.core.arithmetic import add_up
from nevkit.core.prediction import Prediction
from nevkit.core.task import Scored
from nevkit.core.verdict import pooled


def score_object_of(scores: Sequence[Scored]) -> dict[str, Any]:
    (scored,) = scores
    verdicts, meta = page_verdicts(scored.verdicts), scored.options["meta"] or {}
    item = verdicts[0].item
    known: dict[str, Any] = {"engine": scored.name, "engineVersion": scored.name}
    known |= {"dataset": item.reference["version"], "repeats": item.repeats}
    # A submission's own meta comes back unchanged; any other lacks what upstream requires.
    meta = meta if "dataset" in meta else known | meta
    return score_object(verdicts, meta, scored.predictions_by_id())


def score_object(
    verdicts: Sequence[PageVerdict], meta: Mapping[str, Any], predictions: Mapping[str, Prediction]
) -> dict[str, Any]:
    items = [verdict.item for verdict in verdicts]
    reference = items[0].reference
    splits = {s: [v for v in verdicts if v.item.reference["split"] == s] for s in SPLITS}
    sites = by_site(verdicts)
    ordered = (verdict for its in sites.values() for verdict in its)
    lines = [line for v in ordered for line in usage_lines(predictions[v.id], v)]
    return {
        "dataset": {"version": reference["version"], "contentHash": reference["source"]},
        "submission": dict(meta),
        "answers": {
            "total": sum(item.total for item in items),
            "invalid": sum(item.invalid for item in items),
            "missing": sum(item.missing for item in items),
        },
        "usage": _usage(lines),
        "splits": {split: _split(its) for split, its in splits.items() if its},
        "sites": {site: _site(its) for site, its in sites.items()},
    }


def usage_lines(prediction: Prediction, verdict: PageVerdict) -> list[dict[str, float]]:
    """The numbers that each scored repeat of a row came with."""
    return [
        {name: value for name, value in details.stated().items() if is_amount(value)}
        for details in prediction.details[: verdict.item.repeats]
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
    (groups,) = site_tallies([verdict.item for verdict in verdicts]).values()
    kept, checks = pooled(verdicts, "invariant_pass_rate")
    return {
        "split": verdicts[0].item.reference["split"],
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
