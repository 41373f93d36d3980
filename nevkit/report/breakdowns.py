"""The page's section on groups of rows: by site, by approach, or by any column."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nevkit.errors import BenchError
from nevkit.render.numbers import number, percent
from nevkit.report.charts import rate_cell
from nevkit.report.entry import Entry
from nevkit.report.markup import Markup, Node, table, tag
from nevkit.report.privacy import Aliases
from nevkit.report.scores import stated
from nevkit.report.wording import in_words
from nevkit.scoring.result import Result
from nevkit.scoring.sheet import by_columns
from nevkit.scoring.summary import breakdown, short_column
from nevkit.task import Figures

MAX_GROUPS = 200
_UNFOLDED = 12

Groups = Mapping[str, Figures]


def breakdowns(entries: Sequence[Entry], aliases: Aliases, by: Any) -> Iterator[Markup]:
    task = entries[0].result.task
    rates = stated(entries, task.brief_rates()) or stated(entries, task.headline)[:1]
    # A list of names means those columns, as it does where there is a dataset to ask.
    known = entries[0].result.references[0]["columns"].keys() | set(entries[0].result.by)
    names = isinstance(by, list) and all(isinstance(name, str) and name in known for name in by)
    wanted = by_columns(tuple(by) if names else by, None)
    asked = {*wanted, *(column for entry in entries for column in entry.result.by)}
    by_run = [_groups(entry.result, wanted) for entry in entries]
    for column in dict.fromkeys(column for its in by_run for column in its):
        groups = [its.get(column, {}) for its in by_run]
        if rates and (max(map(len, groups)) > 1 or column in asked):
            yield _panel(column, list(zip(entries, groups, strict=True)), rates, aliases)


def _groups(result: Result, wanted: Mapping[str, Sequence[Any] | None]) -> dict[str, Groups]:
    """The breakdowns that it has, and the wanted ones that it was scored without."""
    found = {k.removeprefix("by_"): v for k, v in result.figures.items() if k.startswith("by_")}
    for name, given in wanted.items():
        if name not in found:
            column = short_column(result.references, name) if given is None else given
            if len(column) != len(result.verdicts):
                raise BenchError(
                    f"`by` has {len(column):,} values for {len(result.verdicts):,} rows. Pass a "
                    "column's name, or one value for each row."
                )
            found[name] = breakdown(result.task, result.verdicts, column, result.options, None)
    return found


def _panel(
    column: str, runs: Sequence[tuple[Entry, Groups]], rates: Sequence[str], aliases: Aliases
) -> Markup:
    sizes: dict[str, list[int]] = {}
    for _, groups in runs:
        for name, figures in groups.items():
            sizes.setdefault(name, []).append(figures["n_rows"])
    names = list(sizes)
    if len(names) > _UNFOLDED:
        names = sorted(names, key=lambda name: -max(sizes[name]))[:MAX_GROUPS]

    # One run has a column for each rate; several have one each, with the other rates in small.
    def cells(name: str) -> Iterator[Node]:
        for entry, groups in runs:
            figures = groups.get(name, {})
            if runs[1:]:
                others = [tag("p", in_words(r), " ", percent(figures.get(r))) for r in rates[1:]]
                yield rate_cell(entry.colour, figures, rates[0]), others if figures else None
            else:
                yield from (rate_cell(entry.colour, figures, rate) for rate in rates)

    header = [entry.label for entry, _ in runs] if runs[1:] else list(map(in_words, rates))
    lines = [(aliases.of(column, name), _span(sizes[name]), *cells(name)) for name in names]
    cut = f"The {len(names):,} largest of {len(sizes):,} groups."
    return tag(
        f"div.panel.{'long' if len(names) > _UNFOLDED else ''}",
        tag("h3", f"{in_words(rates[0])} by {column}" if runs[1:] else f"By {column}"),
        table((in_words(column), "Rows", *header), lines, "breakdown"),
        tag("p.note", cut) if len(names) < len(sizes) else None,
    )


def _span(sizes: Sequence[int]) -> str:
    """Runs may cover different rows."""
    return " to ".join(dict.fromkeys(map(number, (min(sizes), max(sizes)))))
