"""The best engine that never reads the instruction, as a line beside a leaderboard's models."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import resources
from importlib.resources.abc import Traversable
from itertools import islice

from nevkit.analysis.leaderboard.lines import Blind, Line, Terms, best_first
from nevkit.core import registry
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.options import Options
from nevkit.core.prediction import Prediction
from nevkit.core.row import COMPARABLE_DATA, Row
from nevkit.core.task import Task
from nevkit.scoring.judging import score_pairs
from nevkit.scoring.result import Result
from nevkit.scoring.summary import leading

MAX_ROWS = 1_000
"""Of a run's rows, so that a large run's leaderboard takes hardly longer than its score."""


def blind_lines(terms: Terms, lines: Sequence[Line]) -> list[Line]:
    """For each split, the line that ships for its official rows, and one for any other rows."""
    if terms.task.info.request_format == "episode":
        return []
    official = [
        line.row
        for line in lines
        if line.result is not None and line.result.signature.data in COMPARABLE_DATA
    ]
    found = list(_shipped(terms.task, terms.published or official[:1]))
    shipped, measured = {line.row.split for line in found}, set()
    runs = [(line, line.result) for line in lines if line.result is not None]
    runs.sort(key=lambda run: (bool(run[0].reasons), not run[0].whole, -run[1].signature.n_rows))
    for line, result in runs:
        split = line.row.split
        if split in shipped and result.signature.data in COMPARABLE_DATA:
            continue
        if split not in measured and (its := _on_rows_of(line.row.name, result, terms)):
            measured.add(split)
            found.append(its)
    return found


def best_blind(
    task: Task, rows: Iterable[Row], options: Options, ranking: Sequence[str]
) -> tuple[str, Result, Blind] | None:
    baselines = registry.benchmark(task.benchmark).baselines(task)
    blind = {name: baseline for name, baseline in baselines.items() if baseline.is_blind}
    references, answers = [], []
    for row in rows if blind else ():
        references.append(row.reference)
        answers.append([Prediction(baseline(row)) for baseline in blind.values()])
    if not references:
        return None
    results = {
        name: score_pairs(task, references, its, options)
        for name, its in zip(blind, zip(*answers, strict=True), strict=True)
    }
    rates = [name for name in (*ranking, *task.info.rates) if name in task.info.by_name]
    name = min(results, key=lambda name: best_first(task, results[name], rates))
    signature = results[name].signature
    return name, results[name], Blind(list(blind), task.config, signature.data, str(signature))


def shipped_file(benchmark: str) -> Traversable:
    """`tools/measure_blind.py` writes it, where the official data may be had."""
    return resources.files(registry.BENCHMARKS[benchmark]) / "blind.json"


def _shipped(task: Task, beside: Sequence[LeaderboardRow]) -> Iterator[Line]:
    path = shipped_file(task.benchmark)
    wanted = [(task.config, row.split, row.protocol, row.options) for row in beside]
    for stored in json.loads(path.read_bytes()) if wanted and path.is_file() else ():
        row, blind = LeaderboardRow(**stored["row"]), Blind(**stored["blind"])
        if (blind.config, row.split, row.protocol, row.options) in wanted:
            yield Line(row, [], blind=blind)


def _on_rows_of(run: str, result: Result, terms: Terms) -> Line | None:
    task = result.task
    if result.signature.is_edited or task.info.request_format == "episode":
        return None
    # What is not signed describes the entrant, and a switch may turn on a costly judge.
    signed = {name: result.options[name] for name in task.info.signed(result.options)}
    options = {name: value for name, value in signed.items() if not isinstance(value, bool)}
    main = zip(result.rows(), leading(task, result.references), strict=False)
    rows = islice((row for row, leads in main if leads), MAX_ROWS)
    try:
        best = best_blind(task, rows, options, terms.ranking)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration):
        # Scoring reads no request, so a score's may be absent, gone with their file, or malformed.
        return None
    if best is None:
        return None
    name, scored, blind = best
    return replace(terms.line(name, scored), result=None, blind=replace(blind, run=run))
