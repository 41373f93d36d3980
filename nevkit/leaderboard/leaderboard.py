"""`leaderboard`: the published rows beside the user's runs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from nevkit import __version__
from nevkit.errors import BenchError
from nevkit.leaderboard.entries import score_entries
from nevkit.leaderboard.layout import board_parts, flat_records, records_of
from nevkit.leaderboard.lines import Line, board_task, lines_of, published_for, ranking_of
from nevkit.render import csv, markdown
from nevkit.render.shown import ShownDict
from nevkit.scoring.result import Result
from nevkit.selection import SELECTION_KEYWORDS, Selection
from nevkit.task import Benchmark, Task
from nevkit.views import Part

LEADERBOARD_FORMAT = 1


class Leaderboard(ShownDict):
    """Reads like a dict whose `rows` are the lines, and prints as a table."""

    def __init__(self, task: Task, lines: Sequence[Line], ranking: Sequence[str]) -> None:
        super().__init__(
            format=LEADERBOARD_FORMAT,
            benchmark=task.benchmark,
            config=task.config,
            ranked_by=list(ranking),
            rows=records_of(task, lines),
            version=__version__,
        )
        self._parts = board_parts(task, lines, ranking)

    def parts(self) -> Sequence[Part]:
        return self._parts

    def to_markdown(self) -> str:
        """The printed table, for a README or a model card."""
        return markdown.render(self._parts)

    def to_json(self) -> str:
        return json.dumps(self, indent=2) + "\n"

    def to_csv(self) -> str:
        """Every figure, unrounded, with its interval and its count."""
        records = flat_records(self["rows"])
        header = list(records[0]) if records else ["rank", "name"]
        return csv.render([header, *(list(record.values()) for record in records)])

    def to_pandas(self) -> Any:
        """The columns of `to_csv`, as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(flat_records(self["rows"]))


def leaderboard(benchmark: str, *runs: Any, ds: Any = None, **keywords: Any) -> Leaderboard:
    """Rank the runs among the published rows. With no run, it needs no data and no network.

    A run is whatever `score` takes, or a score; a `{name: run}` mapping names its runs.
    The keywords are those of `score`.
    """
    selection = Selection.of(benchmark, keywords)
    entries = score_entries(benchmark, runs, ds, keywords)
    if not entries:
        _check(board_task(selection.benchmark, selection.config, ()), keywords)
    return Leaderboard(*board_of(selection.benchmark, entries, keywords))


def board_of(
    benchmark: Benchmark, entries: Mapping[str, Result], asked: Mapping[str, Any]
) -> tuple[Task, Sequence[Line], Sequence[str]]:
    """The board's task, its lines in order, and the rates that they are ranked by."""
    results = list(entries.values())
    task = board_task(benchmark, asked.get("config"), results)
    published = published_for(task, results, asked)
    lines = lines_of(task, benchmark.overview, published, entries)
    return task, lines, ranking_of(task, published)


def _check(task: Task, keywords: Mapping[str, Any]) -> None:
    """What scoring a run would have refused."""
    options = {k: v for k, v in keywords.items() if k not in SELECTION_KEYWORDS and v is not None}
    if unknown := sorted(options.keys() - task.options.keys()):
        takes = ("config", "split", *task.keywords, *task.options)
        raise BenchError(
            f"The leaderboard of {task.benchmark} does not take `{unknown[0]}`. "
            f"It takes: {', '.join(takes)}."
        )
    selection = Selection.of(task.benchmark, {**keywords, "config": task.config})
    for split in selection.splits:
        task.check_split(selection.where, split)
    if options:
        task.settle([], {**task.options, **options})
