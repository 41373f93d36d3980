"""The page's section on groups of rows: by site, by approach, or by any column."""

from collections.abc import Iterator, Mapping, Sequence

from nevkit.analysis.report.charts import rate_cell
from nevkit.analysis.report.entry import Entry, metrics_of
from nevkit.analysis.report.markup import Markup, Node, table, tag
from nevkit.analysis.report.privacy import Aliases
from nevkit.analysis.report.scores import stated
from nevkit.core.task import Figures
from nevkit.render.numbers import number, percent
from nevkit.scoring.breakdowns import Breakdowns, columns_for
from nevkit.scoring.result import Result
from nevkit.scoring.summary import breakdown

MAX_GROUPS = 200
_UNFOLDED = 12

Groups = Mapping[str, Figures]


def breakdowns(entries: Sequence[Entry], aliases: Aliases, by: Breakdowns) -> Iterator[Markup]:
    info = entries[0].result.task.info
    rates = stated(entries, info.brief_rates) or stated(entries, info.rates)[:1]
    asked = {column for entry in entries for column in entry.result.by}
    by_run = [_groups(entry.result, by, asked) for entry in entries]
    for column in dict.fromkeys(column for its in by_run for column in its):
        groups = [its.get(column, {}) for its in by_run]
        if rates and (max(map(len, groups)) > 1 or column in asked):
            yield _panel(column, list(zip(entries, groups, strict=True)), rates, aliases)


def _groups(result: Result, by: Breakdowns, asked: set[str]) -> dict[str, Groups]:
    """The breakdowns that it has, and those of `by` that it lacks. Their names go to `asked`."""
    found = {k.removeprefix("by_"): v for k, v in result.figures.items() if k.startswith("by_")}
    listed = "group" in found or all(str(name) in found for name in by.get("") or ())
    lacking = {
        name: values for name, values in by.items() if not (name in found if name else listed)
    }
    for name, column in columns_for(lacking, result.references).items():
        asked.add(name)
        if name not in found:
            found[name] = breakdown(result.task, result.verdicts, column, result.options, None)
    return found


def _panel(
    column: str, runs: Sequence[tuple[Entry, Groups]], rates: Sequence[str], aliases: Aliases
) -> Markup:
    labels = {name: its.label for name, its in metrics_of([e for e, _ in runs]).items()}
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
                others = [tag("p", labels[r], " ", percent(figures.get(r))) for r in rates[1:]]
                yield rate_cell(entry.colour, figures, rates[0]), others if figures else None
            else:
                yield from (rate_cell(entry.colour, figures, rate) for rate in rates)

    header = [entry.label for entry, _ in runs] if runs[1:] else [labels[r] for r in rates]
    lines = [(aliases.of(column, name), _span(sizes[name]), *cells(name)) for name in names]
    cut = f"The {len(names):,} largest of {len(sizes):,} groups."
    return tag(
        f"div.panel.{'long' if len(names) > _UNFOLDED else ''}",
        tag("h3", f"{labels[rates[0]]} by {column}" if runs[1:] else f"By {column}"),
        table((column.replace("_", " ").capitalize(), "Rows", *header), lines, "breakdown"),
        tag("p.note", cut) if len(names) < len(sizes) else None,
    )


def _span(sizes: Sequence[int]) -> str:
    """Runs may cover different rows."""
    return " to ".join(dict.fromkeys(map(number, (min(sizes), max(sizes)))))
