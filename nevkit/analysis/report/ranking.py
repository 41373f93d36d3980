"""The page's leaderboard: the runs among the published rows."""

from collections.abc import Sequence
from dataclasses import replace

from nevkit.analysis.leaderboard.blind import blind_lines
from nevkit.analysis.leaderboard.layout import BLIND, n_cut, notes_on, rates_of
from nevkit.analysis.leaderboard.leaderboard import terms_of
from nevkit.analysis.leaderboard.lines import Line
from nevkit.analysis.report.charts import rate_cell
from nevkit.analysis.report.entry import Entry
from nevkit.analysis.report.markup import Markup, Node, table, tag
from nevkit.core import registry
from nevkit.scoring.score import Scoring


def leaderboard_panel(entries: Sequence[Entry], scoring: Scoring) -> Markup | None:
    """None unless some run may stand beside a published row."""
    benchmark = registry.benchmark(entries[0].result.task.benchmark)
    scoring = replace(scoring, selection=replace(scoring.selection, benchmark=benchmark))
    terms = terms_of({entry.name: entry.result for entry in entries}, scoring)
    task, lines, ranking = terms.task, terms.lines(), terms.ranking
    own = [line for line in lines if line.result is not None]
    if len(own) == len(lines) or all(line.reasons for line in own):
        return None
    lines += blind_lines(terms, lines)
    colours = {entry.name: entry.colour for entry in entries}
    several_splits = len({line.row.split for line in lines}) > 1

    def colour(line: Line) -> str:
        return "published" if line.result is None else colours[line.row.name]

    def label(line: Line) -> Node:
        notes = [
            "published" if line.is_published else None,
            f"{BLIND}, not ranked" if line.blind else None,
            line.row.split if several_splits else None,
            f"{n_cut(line):,} requests cut" if n_cut(line) else None,
            f"not comparable: {line.row.caveat}" if line.reasons else None,
        ]
        name = tag(f"span.name.{colour(line)}", line.row.name)
        return name, " ", tag("small", ", ".join(filter(None, notes)))

    cells: Sequence[Sequence[Node]]
    if laid_out := benchmark.board(task, [line.row for line in lines]):
        title, header, style = laid_out.title, laid_out.header[1:], "board"
        cells = [its[1:] for its in laid_out.lines]
    else:
        rates = rates_of(task, lines, ranking)
        title, style = f"Ranked by {task.info.by_name[ranking[0]].label.lower()}", "board.bars"
        header = [task.info.by_name[rate].label for rate in rates]
        cells = [
            [rate_cell(colour(line), line.row.figures, rate) for rate in rates] for line in lines
        ]
    named = [(label(line), *its) for line, its in zip(lines, cells, strict=True)]
    return tag(
        "div.panel",
        tag("h3", title),
        table(("Model", *header), named, style),
        tag("p.note", " ".join(notes_on(lines, intervals=laid_out is None))),
    )
