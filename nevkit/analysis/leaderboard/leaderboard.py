"""`leaderboard`: the published rows beside the user's runs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nevkit import __version__
from nevkit.analysis.leaderboard.blind import blind_lines
from nevkit.analysis.leaderboard.entries import Named, score_entries
from nevkit.analysis.leaderboard.layout import board_parts, flat_records, records_of
from nevkit.analysis.leaderboard.lines import Terms, board_task, published_for
from nevkit.render import csv, markdown
from nevkit.render.shown import ShownDict
from nevkit.scoring.judging import resolve_options
from nevkit.scoring.result import Result
from nevkit.scoring.score import Scoring

LEADERBOARD_FORMAT = 1


class Leaderboard(ShownDict):
    """Reads like a dict whose `rows` are the lines, and prints as a table."""

    def to_markdown(self) -> str:
        """The printed table, for a README or a model card.

        Returns:
            Markdown text.

        Example:
            >>> import nev_bench
            >>> "| rank | name |" in nev_bench.leaderboard().to_markdown()
            True
        """
        return markdown.render(self._parts)

    def to_json(self) -> str:
        """The whole dict.

        Returns:
            JSON text.

        Example:
            >>> import nev_bench
            >>> '"ranked_by"' in nev_bench.leaderboard().to_json()
            True
        """
        return json.dumps(self, indent=2) + "\n"

    def to_csv(self) -> str:
        """Every figure, unrounded, with its interval and its count.

        Returns:
            CSV text.

        Example:
            >>> import nev_bench
            >>> nev_bench.leaderboard().to_csv().startswith("rank,name,")
            True
        """
        records = flat_records(self["rows"])
        header = list(records[0]) if records else ["rank", "name"]
        return csv.render([header, *(list(record.values()) for record in records)])

    def to_pandas(self) -> Any:
        """The columns of `to_csv`.

        Returns:
            A pandas `DataFrame`.

        Example:
            >>> import nev_bench
            >>> int(nev_bench.leaderboard().to_pandas()["rank"][0])
            1
        """
        import pandas as pd

        return pd.DataFrame(flat_records(self["rows"]))


def leaderboard(runs: Sequence[Named], scoring: Scoring) -> Leaderboard:
    """Rank the runs among the published rows. With no run, it needs no data and no network."""
    entries, warnings = score_entries(runs, scoring)
    terms = terms_of(entries, scoring)
    task, lines, ranking = terms.task, terms.lines(), terms.ranking
    if not entries:
        # What scoring a run would have refused.
        task.check_splits(replace(scoring.selection, config=task.config).data_options)
        resolve_options(task, [], scoring.options)
    values = {"format": LEADERBOARD_FORMAT, "benchmark": task.benchmark, "config": task.config}
    lines += blind_lines(terms, lines)
    records = list(zip(records_of(task, lines), lines, strict=True))
    values |= {
        "ranked_by": list(ranking),
        "rows": [record for record, line in records if not line.blind],
        # Apart from `rows`, where a program takes whatever is not published for its own run.
        "blind_baselines": [record for record, line in records if line.blind],
        "version": __version__,
    }
    return Leaderboard(values, board_parts(task, lines, ranking), warnings)


def terms_of(entries: Mapping[str, Result], scoring: Scoring) -> Terms:
    results, benchmark = list(entries.values()), scoring.selection.benchmark
    task = board_task(benchmark, scoring.selection.config, results)
    return Terms(task, benchmark.overview, published_for(task, results, scoring), entries)
