"""A score accounts for all that it was given. Every benchmark and every route passes through here.

A task reports what only it can see, as a verdict's `faults`. The rest is found here.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from nevkit.core import faults
from nevkit.core.cuts import ceiling_of, is_cut
from nevkit.core.errors import some
from nevkit.core.faults import Cause, Fault
from nevkit.core.prediction import Details, Prediction, Run, early_ending
from nevkit.core.verdict import Verdict

# A row without an answer that has one of these needs no further explanation.
_EXPLAINING = (faults.FAILED, faults.CUT, faults.FILTERED, faults.UNASKED, faults.MALFORMED)


@dataclass
class _Found:
    n: int = 0
    ids: dict[str, str] = field(default_factory=dict)
    """Each with its first detail."""
    details: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Accounted:
    cause: Cause
    n: int
    warning: str


def account(
    run: Run,
    predictions: Sequence[Prediction],
    verdicts: Sequence[Verdict],
    figures: Mapping[str, Any],
    earlier: Iterable[tuple[str, Fault]],
) -> list[Accounted]:
    """An entry for each cause that occurs. `earlier` are those found before judging, by id."""
    found: dict[Cause, _Found] = {}

    def add(id: str, fault: Fault) -> None:
        its = found.get(fault.cause) or found.setdefault(fault.cause, _Found())
        its.n += fault.n
        its.ids.setdefault(id, fault.detail)
        its.details.add(fault.detail)

    for id, fault in chain((("", fault) for fault in run.faults), earlier):
        add(id, fault)
    lacking = found.get(faults.NO_LINE, _Found()).ids
    ceiling = ceiling_of(run.predictions.values() or predictions)
    for prediction, verdict in zip(predictions, verdicts, strict=True):
        if verdict.id not in lacking and (not run.predictions or verdict.id in run.predictions):
            for fault in _of_row(prediction.details, verdict, run, ceiling):
                add(verdict.id, fault)
    return [
        Accounted(cause, its.n, _warning(cause, its, len(verdicts), run))
        for cause, its in sorted(found.items(), key=lambda pair: (-pair[1].n, pair[0].name))
        if cause.figure is None or figures.get(cause.figure) is not None
    ]


def _of_row(
    details: Sequence[Details], verdict: Verdict, run: Run, ceiling: float | None
) -> Sequence[Fault]:
    found = [fault for its in details for fault in _of_reply(its, run, ceiling)]
    # A whole response may say what its line says too.
    said = [fault.cause for fault in found]
    found += [fault for fault in verdict.faults if fault.cause not in said]
    if verdict.problem is not None:
        found.append(Fault(faults.MALFORMED, verdict.problem.rstrip(".")))
    if not found and verdict.answered:
        return found
    causes = {fault.cause: fault for fault in found}
    if faults.EMPTY in causes and faults.CUT in causes:
        del causes[faults.CUT]
        why = "was cut off by the token limit before it began; raise `max_tokens`"
        return list((causes | {faults.EMPTY: Fault(faults.EMPTY, why)}).values())
    if not verdict.answered and causes.keys().isdisjoint(_EXPLAINING):
        found.append(Fault(faults.UNANSWERED))
    return found


def _of_reply(details: Details, run: Run, ceiling: float | None) -> Iterator[Fault]:
    if details.error is not None:
        yield Fault(faults.FAILED)
    if is_cut(details, ceiling):
        yield Fault(faults.TRUNCATED)
    if isinstance(details.declined, int | float) and 1 <= details.declined < 2**53:
        yield Fault(faults.DECLINED, n=int(details.declined))
    if details.from_reasoning is True:
        yield Fault(faults.FROM_REASONING)
    if _used_all_tokens(details.output_tokens, run.meta.get("settings")):
        yield Fault(faults.CUT)
    else:
        yield from early_ending(details.finish_reason)


def _used_all_tokens(used: object, settings: object) -> bool:
    """Some servers say `stop` even then."""
    if not isinstance(used, int | float) or not isinstance(settings, dict):
        return False
    return used in (settings.get("max_tokens"), settings.get("max_completion_tokens"))


def _warning(cause: Cause, found: _Found, n_rows: int, run: Run) -> str:
    """The same in any order of rows."""
    ids = sorted(found.ids, key=lambda id: (len(id), id))
    return cause.warning.format(
        n=f"{found.n:,}",
        rows=f"{n_rows:,}",
        ids=some(ids),
        details=some(sorted(found.details), 5),
        first=found.ids[ids[0]],
        run=run.location,
    )
