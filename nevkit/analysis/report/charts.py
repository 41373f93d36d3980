"""The page's charts, as inline SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nevkit.analysis.report.entry import Entry
from nevkit.analysis.report.markup import Markup, Node, tag
from nevkit.render.numbers import NOTHING, interval, percent
from nevkit.systemone.calibration import Confidences

Series = Sequence[tuple[Entry, Confidences]]

_WIDTH, _HEIGHT = 400, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 382, 14, 246
_TICKS = 5
_MAX_POINTS = 400


def whisker(value: float | None, around: Sequence[float] | None) -> Markup:
    """A rate and its interval on a track from 0 to 100%. The figures stand beside it as text."""

    def line(style: str, low: float, high: float) -> Markup:
        return tag(f"line.{style}", x1=f"{low:.1%}", x2=f"{high:.1%}", y1=7, y2=7)

    return tag(
        "svg.whisker",
        line("track", 0, 1),
        line("span", *around) if around else None,
        None if value is None else tag("circle", cx=f"{value:.1%}", cy=7, r=4.5),
        aria_hidden="true",
    )


def rate_cell(colour: str, figures: Mapping[str, Any], rate: str) -> Node:
    """A rate in a table, with its interval in figures and as a bar."""
    value, around = figures.get(rate), figures.get(f"{rate}_ci")
    if value is None:
        return NOTHING
    text = tag("b", percent(value)), tag("small", interval(around))
    return tag(f"div.cell.{colour}", text, whisker(value, around))


@dataclass(frozen=True)
class Plot:
    """Two axes of rates: from 0 to 100% across, and from 0 to `top` upwards."""

    across: str
    upwards: str
    top: float = 1.0

    def at(self, x: float, y: float) -> tuple[float, float]:
        return _LEFT + x * (_RIGHT - _LEFT), _BOTTOM - y / self.top * (_BOTTOM - _TOP)

    def line(self, style: str, points: Sequence[tuple[float, float]]) -> Markup:
        placed = (self.at(*point) for point in points)
        return tag(f"polyline.{style}", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in placed))

    def dot(self, point: tuple[float, float], radius: float, tip: str) -> Markup:
        x, y = self.at(*point)
        return tag("circle", tag("title", tip), cx=x, cy=y, r=radius)

    def drawn(self, label: str, *marks: Node) -> Markup:
        frame = []
        for step in range(_TICKS + 1):
            share = step / _TICKS
            x, y = self.at(share, share * self.top)
            frame += [
                self.line("grid", [(0, share * self.top), (1, share * self.top)]),
                tag("text", f"{share:.0%}", x=x, y=_BOTTOM + 18, text_anchor="middle"),
                tag("text", f"{share * self.top:.0%}", x=_LEFT - 8, y=y + 4, text_anchor="end"),
            ]
        turned = f"translate(11 {(_TOP + _BOTTOM) / 2}) rotate(-90)"
        frame += [
            tag("text", self.across, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 5, text_anchor="middle"),
            tag("text", self.upwards, transform=turned, text_anchor="middle"),
        ]
        box = f"0 0 {_WIDTH} {_HEIGHT}"
        return tag("svg.chart", frame, marks, viewBox=box, role="img", aria_label=label)


def reliability_diagram(series: Series) -> Markup:
    plot = Plot("Confidence", "Accuracy")
    marks = [plot.line("ideal", [(0, 0), (1, 1)])]
    for entry, confidences in series:
        bins = confidences.bins()
        dots = (
            plot.dot(
                (bin.confidence, bin.accuracy),
                2 + 9 * math.sqrt(bin.n / confidences.n),
                f"{entry.name}: {bin.n:,} answers at {percent(bin.confidence)} confidence, "
                f"{percent(bin.accuracy)} right",
            )
            for bin in bins
        )
        path = plot.line("curve.thin", [(bin.confidence, bin.accuracy) for bin in bins])
        marks.append(tag(f"g.{entry.colour}", path, dots))
    return plot.drawn("Reliability diagram", marks)


def risk_coverage_curve(series: Series) -> Markup:
    curves = [_risks(confidences) for _, confidences in series]
    worst = max(risk for curve in curves for _, risk in curve)
    top = next(top for top in (0.05, 0.1, 0.25, 0.5, 0.75, 1.0) if worst <= top)
    plot = Plot("Coverage: share of answers acted on", "Risk: share of those wrong", top)
    marks = [
        tag(
            f"g.{entry.colour}",
            plot.line("curve", curve),
            plot.dot(curve[-1], 3.5, f"{entry.name}: {percent(curve[-1][1])} wrong in all"),
        )
        for (entry, _), curve in zip(series, curves, strict=True)
    ]
    return plot.drawn("Risk-coverage curve", marks)


def _risks(confidences: Confidences) -> list[tuple[float, float]]:
    curve = confidences.curve()
    kept = [*curve[: -1 : math.ceil(len(curve) / _MAX_POINTS)], curve[-1]]
    points = [(accepted / confidences.n, wrong / accepted) for _, accepted, wrong in kept]
    # The most confident answers are accepted together, so their risk holds from the start.
    return [(0.0, points[0][1]), *points]
