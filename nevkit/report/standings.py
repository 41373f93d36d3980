"""The page's leaderboard: the runs among the published rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit import catalog
from nevkit.leaderboard.layout import notes_on, rates_of
from nevkit.leaderboard.leaderboard import board_of
from nevkit.leaderboard.lines import Line
from nevkit.report.charts import rate_cell
from nevkit.report.entry import Entry
from nevkit.report.markup import Markup, Node, table, tag
from nevkit.report.wording import in_words


def standings(entries: Sequence[Entry], asked: Mapping[str, Any]) -> Markup | None:
    """None unless some run may stand beside a published row."""
    benchmark = catalog.benchmark(entries[0].result.task.benchmark)
    task, lines, ranking = board_of(benchmark, {e.name: e.result for e in entries}, asked)
    own = [line for line in lines if line.result is not None]
    if len(own) == len(lines) or all(line.reasons for line in own):
        return None
    colours = {entry.name: entry.colour for entry in entries}
    several_splits = len({line.standing.split for line in lines}) > 1

    def colour(line: Line) -> str:
        return "published" if line.result is None else colours[line.standing.name]

    def label(line: Line) -> Node:
        notes = [
            "published" if line.result is None else None,
            line.standing.split if several_splits else None,
            f"not comparable: {line.standing.caveat}" if line.reasons else None,
        ]
        name = tag(f"span.name.{colour(line)}", line.standing.name)
        return name, " ", tag("small", ", ".join(filter(None, notes)))

    cells: Sequence[Sequence[Node]]
    if laid_out := task.board([line.standing for line in lines]):
        title, header, style = laid_out.title, laid_out.header[1:], "board"
        cells = [its[1:] for its in laid_out.lines]
    else:
        rates = rates_of(task, lines, ranking)
        title, style = f"Ranked by {in_words(ranking[0]).lower()}", "board.bars"
        header = list(map(in_words, rates))
        cells = [
            [rate_cell(colour(line), line.standing.figures, rate) for rate in rates]
            for line in lines
        ]
    named = [(label(line), *its) for line, its in zip(lines, cells, strict=True)]
    return tag(
        "div.panel",
        tag("h3", title),
        table(("Model", *header), named, style),
        tag("p.note", " ".join(notes_on(lines, intervals=laid_out is None))),
    )
