"""Upstream's published tables, and their layout."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.javascript import round_half_up
from nevkit.render.numbers import NOTHING
from nevkit.task import Standing
from nevkit.views import Table
from nevkit.wci.protocol import (
    APPROACHES,
    BASELINE_APPROACHES,
    MIN_COVERAGE,
    PROTOCOLS,
    WCI_APPROACHES,
    data_file,
)

Cell = tuple[int, int, bool]
"""A whole percentage, the mean tokens, and whether those are an estimate."""


def published_standings(approaches: Sequence[str]) -> list[Standing]:
    """Both tables. Their replies all answered `paper` prompts; only the scoring differs."""
    published = data_file("published")
    standings = []
    for scoring in PROTOCOLS:
        for model in published["models"]:
            if scoring not in model["passed"]:
                continue
            cells = {a: _figures(model, scoring, [a], published["tasks"]) for a in approaches}
            figures = _figures(model, scoring, approaches, published["tasks"])
            standings.append(
                Standing(
                    model["id"],
                    model["name"],
                    "test",
                    figures | {"by_approach": cells},
                    {"pass_rate": figures["n_rows"]},
                    protocol="paper",
                    options={"scoring": scoring, "min_coverage": MIN_COVERAGE[scoring]},
                    credit=published["credit"],
                    caveat=model.get("caveat"),
                )
            )
    return standings


def board(standings: Sequence[Standing]) -> Table:
    columns = (*BASELINE_APPROACHES, "standard", *WCI_APPROACHES)
    lines = []
    for standing in standings:
        groups = standing.figures.get("by_approach", {})
        cells = {a: _cell(groups[a], "pass_rate") for a in APPROACHES if a in groups}
        official = {
            a: _cell(groups[a], "official_pass_rate")
            for a in cells
            if "official_pass_rate" in groups[a]
        }
        for known in (cells, official):
            if all(approach in known for approach in BASELINE_APPROACHES):
                known["standard"] = _standard([known[a] for a in BASELINE_APPROACHES])
        lines.append((standing.name, *(_text(cells.get(c), official.get(c)) for c in columns)))
    return Table("Pass rate (mean tokens; ~ marks an estimate)", ("model", *columns), lines)


def _figures(
    model: Mapping[str, Any], scoring: str, approaches: Sequence[str], tasks: int
) -> dict[str, Any]:
    passed = sum(model["passed"][scoring][approach] for approach in approaches)
    return {
        "pass_rate": passed / (tasks * len(approaches)),
        "reported_tokens": sum(model["tokens"][a] for a in approaches) / len(approaches),
        "n_passed": passed,
        "n_rows": tasks * len(approaches),
    }


def _cell(figures: Mapping[str, Any], rate: str) -> Cell:
    tokens = figures["reported_tokens" if "reported_tokens" in figures else "prompt_tokens"]
    return (
        round_half_up(figures[rate] * 100),
        round_half_up(tokens),
        "reported_tokens" not in figures,
    )


def _standard(cells: Sequence[Cell]) -> Cell:
    """Upstream averages the three baselines after rounding each."""
    percents, tokens, estimated = zip(*cells, strict=True)
    return round_half_up(sum(percents) / 3), round_half_up(sum(tokens) / 3), any(estimated)


def _text(cell: Cell | None, official: Cell | None) -> str:
    if cell is None:
        return NOTHING
    percent, tokens, estimated = cell
    beside = f", officially {official[0]}%" if official else ""
    return f"{percent}%{beside} ({'~' * estimated}{tokens:,})"
