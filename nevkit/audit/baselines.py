"""What the engines that need no model score."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from nevkit.errors import hushed
from nevkit.render.numbers import interval, percent
from nevkit.rows import Row
from nevkit.scoring.judging import score_pairs
from nevkit.scoring.result import Result
from nevkit.task import Finding, Options, Task

PREFIX = "baseline:"


def baseline_findings(task: Task, rows: Sequence[Row], options: Options) -> Iterator[Finding]:
    references = [row.reference for row in rows]
    for name, baseline in task.baselines().items():
        # A score's warnings are addressed to whoever made the predictions.
        with hushed():
            result = score_pairs(task, references, list(map(baseline, rows)), options)
        rates = [rate for rate in task.headline if result.get(rate) is not None]
        if rates:
            yield _finding(name, result, rates, briefed=baseline.briefing is not None)


def _finding(name: str, result: Result, rates: Sequence[str], briefed: bool) -> Finding:
    lead, bar = rates[0], (1 + _chance(result)) / 2
    ci = result[f"{lead}_ci"]
    raised = not briefed and ci[0] > bar
    summary = f"`{name}` scores {percent(result[lead])} ({interval(ci)}) on {lead}"
    if raised:
        summary += f" with no model: clearly above {bar:.0%}, halfway from guessing to perfect"
    elif briefed:
        summary += ", and is told more than a model is"
    figures = {key: result[key] for rate in rates for key in (rate, f"{rate}_ci")}
    return Finding(PREFIX + name, raised, f"{summary}.", figures)


def _chance(result: Result) -> float:
    """What guessing gets on a question. A free reply cannot be guessed."""
    questions = [q for verdict in result.leading_verdicts() for q in verdict.questions]
    return fmean([len(q.accept) / q.n_options for q in questions]) if questions else 0.0
