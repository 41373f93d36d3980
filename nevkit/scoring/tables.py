"""A score's figures as tables to read."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core.task import Figures, Task
from nevkit.core.verdict import Verdict, pooled
from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import interval, number, percent
from nevkit.scoring.accounting import Accounted
from nevkit.scoring.signature import Signature

# More lines than this are printed only for a breakdown that was asked for.
_MAX_GROUPS = 12


def score_parts(
    task: Task,
    figures: Figures,
    verdicts: Sequence[Verdict],
    accounted: Sequence[Accounted],
    signature: Signature,
    asked: Sequence[str],
    name: str | None,
) -> list[Part]:
    parts: list[Part] = [headline_table(task, figures, verdicts, title(signature, name))]
    for key, groups in figures.items():
        column = key.removeprefix("by_")
        if key != column and (column in asked or 1 < len(groups) <= _MAX_GROUPS):
            parts.append(breakdown_table(task, column, groups))
    if accounted:
        lines = [(entry.cause.label, f"{entry.n:,}") for entry in accounted]
        parts.append(Table("", ("fault", "count"), lines))
    counts = (
        f"{figures['n_rows']:,} rows, {figures['n_unanswered']:,} unanswered, "
        f"{figures['n_invalid']:,} invalid"
    )
    return [*parts, Text("", f"{counts}\n{signature}")]


def title(signature: Signature, name: str | None = None) -> str:
    about = [signature.config, signature.split, signature.protocol]
    if signature.data not in ("official", "edited"):
        about.append(f"{signature.data} data")
    if signature.is_edited:
        about.append("edited requests")
    heading = f"{signature.benchmark} ({', '.join(filter(None, about))})"
    return f"{heading}: {name}" if name else heading


def headline_table(task: Task, figures: Figures, verdicts: Sequence[Verdict], title: str) -> Table:
    lines = []
    for name in task.info.rates:
        if figures.get(name) is not None:
            size = f"{pooled(verdicts, name)[1]:,}"
            lines.append((name, percent(figures[name]), interval(figures[f"{name}_ci"]), size))
    for name in task.info.others:
        if figures.get(name) is not None:
            lines.append(
                (name, cell(task, name, figures), interval(figures.get(f"{name}_ci"), False), "")
            )
    return Table(title, ("figure", "value", "95% interval", "of"), lines)


def breakdown_table(task: Task, column: str, groups: Mapping[str, Mapping[str, Any]]) -> Table:
    # Records that are not steps have only a part of the task's figures.
    info = task.info
    rates = present(info.brief, groups) or present(info.rates, groups) or info.others[:1]
    lines = []
    for group, figures in groups.items():
        cells = [cell(task, name, figures) for name in rates]
        first = interval(figures.get(f"{rates[0]}_ci"))
        lines.append((group, f"{figures['n_rows']:,}", cells[0], first, *cells[1:]))
    return Table("", (column, "rows", rates[0], "95% interval", *rates[1:]), lines)


def present(names: Sequence[str], groups: Mapping[str, Mapping[str, Any]]) -> list[str]:
    return [name for name in names if any(g.get(name) is not None for g in groups.values())]


def cell(task: Task, name: str, figures: Mapping[str, Any]) -> str:
    return (number if task.info.by_name[name].kind == "number" else percent)(figures.get(name))
