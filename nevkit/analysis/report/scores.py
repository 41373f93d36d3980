"""The page's sections on scores: the headline, and the runs side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.analysis.compare import compare
from nevkit.analysis.report.charts import whisker
from nevkit.analysis.report.entry import Entry, metrics_of
from nevkit.analysis.report.markup import Markup, Node, joined, table, tag
from nevkit.core.errors import BenchError
from nevkit.core.info import Metric
from nevkit.core.verdict import pooled
from nevkit.render.numbers import NOTHING, interval, number, percent
from nevkit.scoring.score import Scoring
from nevkit.scoring.statistics.intervals import ALPHA

_COUNTS = {"n_rows": "Rows", "n_unanswered": "Unanswered", "n_invalid": "Invalid"}
_LISTED = (
    f"The main rates, and every other rate whose p is below {ALPHA:g}. Each is tested on its own, "
    "so among many, one may differ by chance."
)


def headline(entries: Sequence[Entry]) -> Markup:
    rates = stated(entries, [name for entry in entries for name in entry.result.task.info.rates])
    # Rows of three or four cards, the first as wide as two where that fills the last row.
    columns = 4 if len(rates) in (4, 7, 8) else 3 if rates[2:] else 1
    layout = f"of{columns}.{'wide' if len(rates) % columns == columns - 1 > 0 else ''}"
    cards = (_card(metrics_of(entries)[name], entries) for name in rates)
    return joined(
        tag(f"div.cards.{layout}.{'' if entries[1:] else 'one'}", cards),
        tag(
            "p.note",
            "Bars run from 0 to 100%, with the 95% interval around each score. An interval covers "
            "more rows like these, not new sites, and holds any fitted thresholds fixed.",
        ),
    )


def stated(entries: Sequence[Entry], names: Sequence[str]) -> list[str]:
    return [
        name
        for name in dict.fromkeys(names)
        if any(entry.result.figures.get(name) is not None for entry in entries)
    ]


def _card(metric: Metric, entries: Sequence[Entry]) -> Markup:
    name = metric.name
    title = tag("h3", metric.label, title=name), tag("p.meaning", metric.explained)
    return tag("div.card", title, (_measure(entry, name) for entry in entries), data_rate=name)


def _measure(entry: Entry, name: str) -> Markup:
    value, around = (entry.result.figures.get(key) for key in (name, f"{name}_ci"))
    count = pooled(entry.result.leading_verdicts(), name)[1]
    detail = [interval(around), f"of {count:,}" if count else ""]
    return tag(
        f"div.measure.{entry.colour}",
        tag("span.name", entry.name, title=entry.name),
        tag("b", percent(value)),
        whisker(value, around),
        tag("small", ", ".join(filter(None, detail))),
    )


def side_by_side(entries: Sequence[Entry], scoring: Scoring) -> Markup:
    shown = stated(entries, [name for entry in entries for name in entry.result.task.info.others])
    names = {name: metrics_of(entries)[name].label for name in shown} | _COUNTS
    lines = [
        (entry.label, *(number(entry.result.figures.get(name)) for name in names))
        for entry in entries
    ]
    figures = joined(tag("div.panel", table(("Run", *names.values()), lines)), _faults(entries))
    return joined(_differences(entries[0], entries[1:], scoring) if entries[1:] else None, figures)


def _faults(entries: Sequence[Entry]) -> Markup | None:
    lines = [
        (entry.label, found.cause.label.capitalize(), number(found.n))
        for entry in entries
        for found in entry.result.accounted
    ]
    return tag("div.panel", table(("Run", "Fault", "Count"), lines), id="faults") if lines else None


def _differences(first: Entry, others: Sequence[Entry], scoring: Scoring) -> Markup:
    lines: list[Sequence[Node]] = []
    notes, metrics = [], metrics_of([first, *others])
    for entry in others:
        try:
            found = compare(entry.result, first.result, scoring, None)
        except BenchError as error:
            lines.append((entry.label, "not comparable", *[NOTHING] * 6))
            notes.append(f"{entry.name} (A) and {first.name} (B). {error}")
            continue
        # A run can win the headline and lose where it matters, as web4's useless engines do.
        differing = [name for name, its in found["figures"].items() if its["p_value"] < ALPHA]
        names = dict.fromkeys([found["figure"], *first.result.task.info.brief_rates, *differing])
        lines += [
            (None if at else entry.label, *_difference(metrics[name].label, found["figures"][name]))
            for at, name in enumerate(name for name in names if name in found["figures"])
        ]
        notes += [f"{entry.name} (A) and {first.name} (B). {note}" for note in found["warnings"]]
    header = ("Run", "Verdict", "On", "Points", "95% interval", "p", "Rows won", "Rows lost")
    return tag(
        "div.panel",
        tag("h3", "Row by row against ", first.label),
        table(header, lines, "differences"),
        (tag("p.note", note) for note in (*notes, _LISTED)),
    )


def _difference(label: str, found: Mapping[str, Any]) -> Sequence[Node]:
    verdict = found["verdict"]
    return (
        tag(f"span.verdict.{verdict.split()[0]}", verdict),
        label,
        f"{found['difference'] * 100:+.1f}",
        " to ".join(f"{end * 100:+.1f}" for end in found["difference_ci"]),
        "< 0.001" if found["p_value"] < 0.001 else f"{found['p_value']:.3f}",
        number(found["won"]),
        number(found["lost"]),
    )
