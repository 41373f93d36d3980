"""The page's sections on answers: their calibration, and which operations they confuse."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from nevkit.analysis.report.charts import reliability_diagram, risk_coverage_curve
from nevkit.analysis.report.entry import Entry
from nevkit.analysis.report.markup import Markup, table, tag
from nevkit.render.numbers import number
from nevkit.systemone.calibration import Confidences, observations

_MAX_OPERATIONS = 12
_SHADES = 5


def calibration(entries: Sequence[Entry]) -> Markup | None:
    """None when no run gives probabilities."""
    series = [
        (entry, Confidences(observed))
        for entry in entries
        if (observed := observations(entry.result.leading_verdicts()))
    ]
    if not series:
        return None

    def figure(title: str, chart: Markup, key: str, caption: str) -> Markup:
        legend = (
            tag("span", entry.label, " ", f"{key.upper()} {number(entry.result.figures.get(key))}")
            for entry, _ in series
        )
        return tag(
            "figure.panel",
            tag("h3", title),
            tag("p.legend", legend),
            chart,
            tag("figcaption.note", caption),
        )

    return tag(
        "div.pair",
        figure(
            "Reliability",
            reliability_diagram(series),
            "ece",
            "A dot for each tenth of confidence, larger where it has more answers. Below the "
            "dashed line a model is too sure of itself.",
        ),
        figure(
            "Risk and coverage",
            risk_coverage_curve(series),
            "aurc",
            "The error rate when a model acts only on its most confident answers. Lower is better.",
        ),
    )


def confusion_matrices(entries: Sequence[Entry]) -> Iterator[Markup]:
    for entry in entries:
        pairs = Counter(
            (
                str(question.chosen if question.correct else question.accept[0]),
                str(question.chosen) if question.status == "valid" else f"({question.status})",
            )
            for verdict in entry.result.leading_verdicts()
            for question in verdict.questions
            if question.kind == "operation"
        )
        if pairs:
            note = tag("p.note", "Rows are the right operation, columns the chosen one.")
            yield tag("div.panel", tag("h3", entry.label), _matrix(_folded(pairs)), note)


def _folded(pairs: Counter[tuple[str, str]]) -> Counter[tuple[str, str]]:
    """With the rarest operations as one, since a user's records may have any number."""
    names = Counter(name for pair in pairs.elements() for name in pair)
    kept = {name: name for name, _ in names.most_common(_MAX_OPERATIONS)}
    return Counter((kept.get(a, "(other)"), kept.get(b, "(other)")) for a, b in pairs.elements())


def _matrix(pairs: Counter[tuple[str, str]]) -> Markup:
    totals = Counter(label for label, _ in pairs.elements())
    labels = sorted(totals, key=lambda label: (-totals[label], label))
    others = {chosen for _, chosen in pairs} - set(labels)
    columns = labels + sorted(others, key=lambda name: (name.startswith("("), name))

    def cell(label: str, chosen: str) -> Markup:
        count = pairs[label, chosen]
        shade = math.ceil(count / totals[label] * _SHADES)
        return tag(f"span.{'hit' if label == chosen else 'miss'}.shade{shade}", number(count))

    lines = [(label, *(cell(label, chosen) for chosen in columns)) for label in labels]
    return table(("Right", *columns), lines, "matrix")
