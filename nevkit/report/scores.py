"""The page's sections on scores: the headline, the runs side by side, and the breakdowns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nevkit.compare import compare
from nevkit.errors import BenchError, hushed
from nevkit.published import standing_interval, why_not_comparable
from nevkit.render.numbers import NOTHING, interval, number, percent
from nevkit.report.charts import whisker
from nevkit.report.entry import Entry, in_words
from nevkit.report.markup import Markup, Node, joined, table, tag
from nevkit.report.privacy import Aliases
from nevkit.task import Standing
from nevkit.verdicts import pooled

MAX_GROUPS = 200
_UNFOLDED = 12
_COUNTS = {"n_rows": "Rows", "n_unanswered": "Unanswered", "n_invalid": "Invalid"}


def headline(entries: Sequence[Entry]) -> Markup:
    rates = _stated(entries, [name for entry in entries for name in entry.result.task.headline])
    published = [
        standing
        for standing in entries[0].result.task.published()
        if not standing.caveat and not why_not_comparable(entries[0].result, standing)
    ]
    cards = (_card(name, entries, published) for name in rates)
    return joined(
        tag(f"div.cards.{'one' if len(entries) == 1 else ''}", cards),
        tag(
            "p.note",
            "Bars run from 0 to 100%, with the 95% interval around each score. An interval covers "
            "more rows like these, not new sites, and holds any fitted thresholds fixed.",
        ),
    )


def _stated(entries: Sequence[Entry], names: Sequence[str]) -> list[str]:
    return [
        name
        for name in dict.fromkeys(names)
        if any(entry.result.figures.get(name) is not None for entry in entries)
    ]


def _card(name: str, entries: Sequence[Entry], published: Sequence[Standing]) -> Markup:
    lines = [
        _measure(
            entry.colour,
            entry.name,
            entry.result.figures.get(name),
            entry.result.figures.get(f"{name}_ci"),
            pooled(entry.result.leading_verdicts(), name)[1],
        )
        for entry in entries
    ] + [
        _measure(
            "published",
            f"{standing.name} (published)",
            standing.figures[name],
            standing_interval(standing, name),
            standing.counts.get(name),
        )
        for standing in published
        if standing.figures.get(name) is not None
    ]
    return tag("div.card", tag("h3", in_words(name), title=name), lines, data_rate=name)


def _measure(
    colour: str, name: str, value: float | None, around: Sequence[float] | None, count: int | None
) -> Markup:
    detail = [interval(around), f"of {count:,}" if count else ""]
    return tag(
        f"div.measure.{colour}",
        tag("span.name", name),
        tag("b", percent(value)),
        whisker(value, around),
        tag("small", ", ".join(filter(None, detail))),
    )


def side_by_side(entries: Sequence[Entry]) -> Markup:
    shown = _stated(entries, [name for entry in entries for name in entry.result.task.shown])
    names = {name: in_words(name) for name in shown} | _COUNTS
    lines = [
        (entry.label, *(number(entry.result.figures.get(name)) for name in names))
        for entry in entries
    ]
    figures = tag("div.panel", table(("Run", *names.values()), lines))
    return joined(_differences(entries[0], entries[1:]) if entries[1:] else None, figures)


def _differences(first: Entry, others: Sequence[Entry]) -> Markup:
    lines: list[Sequence[Node]] = []
    notes = []
    for entry in others:
        try:
            with hushed():
                found = compare(first.result.task.benchmark, entry.result, first.result)
        except BenchError as error:
            lines.append((entry.label, "not comparable", *[NOTHING] * 6))
            notes.append(f"{entry.name} (A) and {first.name} (B). {error}")
            continue
        # A run can win the headline and lose where it matters, as web4's useless engines do.
        lines += [
            (entry.label, *_difference(name, its))
            for name, its in found["figures"].items()
            if name == found["figure"] or {its["verdict"], found["verdict"]} == {"better", "worse"}
        ]
        notes += [f"{entry.name} (A) and {first.name} (B). {note}" for note in found["warnings"]]
    header = ("Run", "Verdict", "On", "Points", "95% interval", "p", "Rows won", "Rows lost")
    return tag(
        "div.panel",
        tag("h3", "Row by row against ", first.label),
        table(header, lines, "differences"),
        (tag("p.note", note) for note in notes),
    )


def _difference(name: str, found: Mapping[str, Any]) -> Sequence[Node]:
    return (
        tag(f"span.verdict.{found['verdict'].split()[0]}", found["verdict"]),
        in_words(name),
        f"{found['difference'] * 100:+.1f}",
        " to ".join(f"{end * 100:+.1f}" for end in found["difference_ci"]),
        "< 0.001" if found["p_value"] < 0.001 else f"{found['p_value']:.3f}",
        number(found["won"]),
        number(found["lost"]),
    )


def breakdowns(entries: Sequence[Entry], aliases: Aliases) -> Iterator[Markup]:
    keys = (key for entry in entries for key in entry.result.figures if key.startswith("by_"))
    asked = {column for entry in entries for column in entry.result.by}
    for key in dict.fromkeys(keys):
        column = key.removeprefix("by_")
        by_run = [entry.result.figures.get(key, {}) for entry in entries]
        sizes = {name: group["n_rows"] for groups in by_run for name, group in groups.items()}
        rates = _stated(entries, entries[0].result.task.headline)
        if not rates or (len(sizes) < 2 and column not in asked):
            continue
        names = list(sizes)
        if len(names) > _UNFOLDED:
            names = sorted(names, key=lambda name: -sizes[name])[:MAX_GROUPS]
        # One run has room for a second rate; several runs take a column each.
        columns = [
            (entry, groups, rate)
            for entry, groups in zip(entries, by_run, strict=True)
            for rate in rates[: 1 if entries[1:] else 3]
        ]
        header = [entry.label if entries[1:] else in_words(rate) for entry, _, rate in columns]
        lines = [
            (
                aliases.of(column, name),
                number(sizes[name]),
                *(_cell(entry, groups.get(name, {}), rate) for entry, groups, rate in columns),
            )
            for name in names
        ]
        title = f"{in_words(rates[0])} by {column}" if entries[1:] else f"By {column}"
        cut = f"The {len(names):,} largest of {len(sizes):,} groups."
        yield tag(
            f"div.panel.{'long' if len(names) > _UNFOLDED else ''}",
            tag("h3", title),
            table((in_words(column), "Rows", *header), lines, "breakdown"),
            tag("p.note", cut) if len(names) < len(sizes) else None,
        )


def _cell(entry: Entry, figures: Mapping[str, Any], rate: str) -> Node:
    value, around = figures.get(rate), figures.get(f"{rate}_ci")
    if value is None:
        return NOTHING
    text = tag("b", percent(value)), tag("small", interval(around))
    return tag(f"div.cell.{entry.colour}", text, whisker(value, around))
