"""Why a run's figures may look better than its model is. No gate passes such a run."""

from collections.abc import Iterator, Sequence

from nevkit.core.info import Metric
from nevkit.core.verdict import Verdict, pooled
from nevkit.render.numbers import percent
from nevkit.scoring.result import Result

MAX_UNANSWERED = 0.1


def lacking(result: Result) -> Iterator[str]:
    verdicts = result.leading_verdicts()
    if n := sum(not result.was_asked(verdict.id) for verdict in verdicts):
        yield f"has no prediction for {n:,} of {len(verdicts):,} rows"


def carried(result: Result) -> Iterator[str]:
    fallback = result.task.info.fallback
    if fallback and fallback.carries(result.figures):
        share, own = (percent(result.figures[n]) for n in (fallback.share, fallback.own_share))
        yield f"was carried by {fallback.name}, which made {share} of the decisions to its {own}"


def unanswered(verdicts: Sequence[Verdict], n_rows: int, metric: Metric) -> Iterator[str]:
    """Silence names no decoy and has no calibration error, so it flatters some figures."""
    silent = [verdict for verdict in verdicts if not verdict.answered]
    right, total = pooled(silent, metric.name)
    count_as_wrong = metric.higher_is_better and total and not right
    if len(silent) > MAX_UNANSWERED * n_rows and not count_as_wrong:
        yield (
            f"left {len(silent):,} of {n_rows:,} rows unanswered, which {metric.name} does not "
            "count as wrong"
        )
