"""What the engines that need no model score."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import Any

from nevkit.errors import hushed
from nevkit.render.numbers import interval, percent
from nevkit.rows import Row
from nevkit.runs import Run
from nevkit.scoring.judging import score_pairs
from nevkit.scoring.result import Result
from nevkit.scoring.summary import leading
from nevkit.task import Finding, Options, Task
from nevkit.verdicts import Verdict

PREFIX = "baseline:"
_MAX_GROUPS = 8


def baseline_findings(task: Task, rows: Sequence[Row], options: Options) -> Iterator[Finding]:
    references = [row.reference for row in rows]
    for name, baseline in task.baselines().items():
        # A score's warnings are addressed to whoever made the predictions.
        with hushed():
            run = Run(name, name, {}, {"engine": name})
            result = score_pairs(task, references, list(map(baseline, rows)), options, run=run)
        rates = [rate for rate in task.headline if result.get(rate) is not None]
        if rates:
            yield _finding(name, result, rates, briefed=baseline.briefing is not None)


def _finding(name: str, result: Result, rates: Sequence[str], briefed: bool) -> Finding:
    lead = rates[0]
    figures = {key: result[key] for rate in rates for key in (rate, f"{rate}_ci")}
    beside = [rate for rate in result.task.brief_rates() if rate in rates[1:]]
    summary = f"`{name}` scores {_said(result, lead)} on {lead}"
    if beside:
        summary += f", with {' and '.join(f'{rate} {percent(result[rate])}' for rate in beside)}"
    column, groups = _groups(result, lead)
    if groups:
        keys = (*rates, f"{lead}_ci")
        figures[f"by_{column}"] = {
            group: {key: its.get(key) for key in keys} for group, (its, _) in groups.items()
        }
    raised = _is_high(result, lead, result.leading_verdicts())
    # A pooled score can hide a part of the benchmark that is given away.
    high = [
        f"{_said(its, lead)} on {group}"
        for group, (its, verdicts) in groups.items()
        if _is_high(its, lead, verdicts)
    ]
    if briefed:
        return Finding(PREFIX + name, False, f"{summary}. It is told more than a model.", figures)
    if high and not raised:
        summary += f", but {' and '.join(high)}"
    if raised or high:
        summary += ". With no model, that is clearly more than halfway from guessing to perfect"
    return Finding(PREFIX + name, raised or bool(high), f"{summary}.", figures)


def _groups(
    result: Result, lead: str
) -> tuple[str, dict[str, tuple[Mapping[str, Any], list[Verdict]]]]:
    """The task's first breakdown, with each group's figures and verdicts, if it is a short one."""
    column = next(iter(result.task.breakdowns), "")
    groups = result.get(f"by_{column}", {})
    if not 1 < len(groups) <= _MAX_GROUPS or any(ref["private"] for ref in result.references):
        return column, {}
    verdicts = defaultdict(list)
    pairs = zip(result.references, result.verdicts, strict=True)
    for reference, verdict in compress(pairs, leading(result.task, result.references)):
        verdicts[reference["columns"].get(column)].append(verdict)
    return column, {
        group: (its, verdicts[group])
        for group, its in groups.items()
        if its.get(lead) is not None and group in verdicts
    }


def _said(figures: Mapping[str, Any], rate: str) -> str:
    return f"{percent(figures[rate])} ({interval(figures[f'{rate}_ci'])})"


def _is_high(figures: Mapping[str, Any], rate: str, verdicts: Sequence[Verdict]) -> bool:
    """Whether its whole interval lies above the middle between guessing and a perfect score."""
    questions = [question for verdict in verdicts for question in verdict.questions]
    # A free reply cannot be guessed.
    chance = fmean([len(q.accept) / q.n_options for q in questions]) if questions else 0.0
    return bool(figures[f"{rate}_ci"][0] > (1 + chance) / 2)
