"""What the engines that need no model score."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import Any

from nevkit.core.benchmark import Finding
from nevkit.core.info import Metric
from nevkit.core.options import Options
from nevkit.core.prediction import Prediction, Run
from nevkit.core.spool import Spool
from nevkit.core.verdict import Verdict
from nevkit.predictions.selection import Selection
from nevkit.render.numbers import interval, percent
from nevkit.scoring.judging import score_pairs
from nevkit.scoring.result import Result
from nevkit.scoring.summary import leading

PREFIX = "baseline:"
_MAX_GROUPS = 8


def baseline_findings(selection: Selection, options: Options) -> Iterator[Finding]:
    task, references, spool = selection.task, selection.references(), Spool()
    baselines = selection.benchmark.baselines(task)
    answers = [[spool.put(its(row)) for its in baselines.values()] for row in selection.rows()]
    for at, (name, baseline) in enumerate(baselines.items()):
        predictions = [Prediction(held[at]) for held in answers]
        run = Run(name, name, meta={"engine": name})
        result = score_pairs(task, references, predictions, options, run=run)
        rates = [rate for rate in task.info.rates if result.get(rate) is not None]
        if rates:
            yield _finding(name, result, rates, briefed=baseline.briefing is not None)


def _finding(name: str, result: Result, rates: Sequence[str], briefed: bool) -> Finding:
    lead = rates[0]
    figures = {key: result[key] for rate in rates for key in (rate, f"{rate}_ci")}
    beside = [rate for rate in result.task.info.brief_rates if rate in rates[1:]]
    summary = f"`{name}` scores {_said(result, lead)} on {lead}"
    if beside:
        summary += f", with {' and '.join(f'{rate} {percent(result[rate])}' for rate in beside)}"
    column, groups = _groups(result, lead)
    if groups:
        keys = (*rates, f"{lead}_ci")
        figures[f"by_{column}"] = {
            group: {key: its.get(key) for key in keys} for group, (its, _) in groups.items()
        }
    metric = result.task.info.by_name[lead]
    raised = _is_high(result, metric, result.leading_verdicts())
    # A pooled score can hide a part of the benchmark that is given away.
    high = [
        f"{_said(its, lead)} on {group}"
        for group, (its, verdicts) in groups.items()
        if _is_high(its, metric, verdicts)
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
    column = next(iter(result.task.info.breakdowns), "")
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


def _is_high(figures: Mapping[str, Any], metric: Metric, verdicts: Sequence[Verdict]) -> bool:
    """Whether its whole interval lies above the middle between guessing and a perfect score."""
    questions = [question for verdict in verdicts for question in verdict.questions]
    # A free reply cannot be guessed.
    chance = fmean([len(q.accept) / q.n_options for q in questions]) if questions else 0.0
    low, high = figures[f"{metric.name}_ci"]
    return bool((low if metric.higher_is_better else 1 - high) > (1 + chance) / 2)
