"""What a trial shows: its figures, whether they expose a habit, and one sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from nevkit.analysis.probe.trials import Pair, Trial
from nevkit.analysis.probe.variants import REPEATED
from nevkit.core.probe import Expected, Probe
from nevkit.core.verdict import Verdict, pooled, rate
from nevkit.render.numbers import percent
from nevkit.scoring.result import Result
from nevkit.scoring.statistics.differences import Difference, paired, unpaired
from nevkit.scoring.statistics.intervals import ALPHA, clusters_of, rate_interval
from nevkit.scoring.summary import breakdown

MIN_CHANGED = 0.05
"""The share of answers, beyond the model's own noise, that may change with their order."""
MIN_FALL = 0.02
"""A smaller fall of a rate is no habit, however many rows make it significant."""
KEPT = 0.9
"""A model that keeps this share of its score without a part of the request does not need it."""
_CHANGED = "changed"


def finding_of(trial: Trial, noise: Trial | None, unchanged: Result) -> dict[str, Any] | None:
    """None if its rows have no rate."""
    probe, pairs, info = trial.probe, trial.pairs, unchanged.task.info
    found = {name: gap for name in info.rates if (gap := _difference(trial, name, unchanged))}
    if not found:
        return None
    metric = probe.metric if probe.metric in found else next(iter(found))
    main, direction = found[metric], {n: info.by_name[n].higher_is_better for n in found}
    falling = [name for name, gap in found.items() if _is_worse(gap, direction[name])]
    changed = rate(sum(p.changed[0] for p in pairs), sum(p.changed[1] for p in pairs)) or 0.0
    falls = metric in falling and abs(main.a - main.b) >= MIN_FALL
    raised = {
        Expected.SAME_ANSWERS: falls or _changes_too_much(pairs, noise),
        Expected.SAME_SCORE: falls,
        Expected.LOWER_SCORE: _is_kept(main, direction[metric], changed),
    }.get(probe.expected, False)
    other = next((name for name in falling if metric not in falling), None)
    said = _figures_said(probe, metric, main, changed)
    said += f", but {other} goes {_from_to(found[other])}" if other else ""
    return {
        "metric": metric,
        **_values(main),
        "changed": changed,
        "raised": raised,
        "sentence": said + _conclusion(probe, main, raised),
        "n_rows": len({pair.after.id for pair in pairs if metric in pair.after.counts}),
        "n_unanswered": sum(not pair.after.answered for pair in pairs),
        "n_failed": trial.n_failed,
        "figures": {name: _values(gap) for name, gap in found.items()},
        **_by_group(trial, unchanged),
    }


def _difference(trial: Trial, name: str, unchanged: Result) -> Difference | None:
    if not trial.probe.is_subset:
        return paired(((pair.after, pair.before) for pair in trial.pairs), name)
    ids = {pair.after.id for pair in trial.pairs}
    inside = [pair.after for pair in trial.pairs]
    outside = [verdict for verdict in unchanged.verdicts if verdict.id not in ids]
    (right, n), (other, m) = pooled(inside, name), pooled(outside, name)
    around = [rate_interval(clusters_of(its, [name])[name]) for its in (inside, outside)]
    if around[0] is None:
        return None
    if around[1] is None:
        return Difference(right / n, right / n, (0.0, 0.0), 1.0, None)
    # The subset is part of the whole, so its gap to the whole is a share of that to the rest.
    gap, share = unpaired(right / n, around[0], other / m, around[1]), m / (n + m)
    low, high = gap.interval
    return replace(gap, b=(right + other) / (n + m), interval=(low * share, high * share))


def _values(gap: Difference) -> dict[str, Any]:
    return {
        "rate": gap.a,
        "unchanged_rate": gap.b,
        "difference": gap.a - gap.b,
        "difference_ci": list(gap.interval),
        "p_value": gap.p_value,
    }


def _is_worse(gap: Difference, higher_is_better: bool) -> bool:
    return gap.p_value < ALPHA and (gap.a < gap.b) == higher_is_better


def _is_kept(gap: Difference, higher_is_better: bool, changed: float) -> bool:
    after, before = (its if higher_is_better else 1 - its for its in (gap.a, gap.b))
    # A score of nothing cannot fall, so there the answers have to tell.
    return gap.smallest is not None and (after >= KEPT * before if before else not changed)


def _changes_too_much(pairs: Sequence[Pair], noise: Trial | None) -> bool:
    own = {pair.after.id: pair.changed[0] for pair in noise.pairs} if noise else {}
    gap = paired(
        ((_counting(p, p.changed[0]), _counting(p, own.get(p.after.id, 0))) for p in pairs),
        _CHANGED,
    )
    return gap is not None and gap.p_value < ALPHA and gap.a - gap.b >= MIN_CHANGED


def _counting(pair: Pair, n_changed: float) -> Verdict:
    counts = {_CHANGED: (n_changed, pair.changed[1])}
    return Verdict(pair.after.id, pair.after.cluster, True, None, counts, ())


def _from_to(gap: Difference) -> str:
    return f"from {percent(gap.b)} to {percent(gap.a)}"


def _figures_said(probe: Probe, metric: str, gap: Difference, changed: float) -> str:
    if probe.is_subset:
        return f"{probe.opening}, {metric} is {percent(gap.a)}, against {percent(gap.b)} on all"
    answers = f"{percent(changed)} of the answers change" if changed else "no answer changes"
    if probe is REPEATED:
        return f"{probe.opening}, {answers}"
    score = f"stays at {percent(gap.a)}" if gap.a == gap.b else f"goes {_from_to(gap)}"
    chance = " (within chance)" if gap.a != gap.b and gap.p_value >= ALPHA else ""
    return f"{probe.opening}, {answers} and {metric} {score}{chance}"


def _conclusion(probe: Probe, gap: Difference, raised: bool) -> str:
    if raised:
        return f": {probe.fault}."
    if probe is REPEATED:
        return ": that is the model's own noise."
    is_tested = probe.expected is not Expected.ANYTHING
    return "; the rows are too few to tell more." if is_tested and gap.smallest is None else "."


def _by_group(trial: Trial, unchanged: Result) -> dict[str, Any]:
    """From the task's own summary, so that they are rounded as upstream's are."""
    if (column := trial.probe.by) is None:
        return {}
    values = [pair.reference["columns"][column] for pair in trial.pairs]

    def groups(verdicts: Iterable[Verdict]) -> dict[str, Any]:
        return breakdown(unchanged.task, list(verdicts), values, unchanged.options, None)

    before = groups(pair.before for pair in trial.pairs)
    return {
        f"by_{column}": {
            group: {
                key: its[name]
                for name in trial.probe.by_metrics
                for key, its in ((name, after), (f"unchanged_{name}", before[group]))
            }
            for group, after in groups(pair.after for pair in trial.pairs).items()
        }
    }
