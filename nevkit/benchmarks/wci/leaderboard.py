"""Upstream's published tables, and their layout."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.benchmarks.wci import protocol
from nevkit.core.arithmetic import round_half_up
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.views import Table
from nevkit.render.numbers import NOTHING

Cell = tuple[int, int, bool]
"""A whole percentage, the mean tokens, and whether those are an estimate."""


def published_rows(approaches: Sequence[str]) -> list[LeaderboardRow]:
    """Both tables. Their replies all answered `paper` prompts; only the scoring differs."""
    published = protocol.data_file("published.json")
    rows = []
    for scoring in protocol.PROTOCOLS:
        for model in published["models"]:
            if scoring not in model["passed"]:
                continue
            cells = {a: _figures(model, scoring, [a], published["tasks"]) for a in approaches}
            figures = _figures(model, scoring, approaches, published["tasks"])
            rows.append(
                LeaderboardRow(
                    model["id"],
                    model["name"],
                    "test",
                    figures | {"by_approach": cells},
                    {"pass_rate": figures["n_rows"]},
                    protocol="paper",
                    options={"scoring": scoring, "min_coverage": protocol.MIN_COVERAGE[scoring]},
                    credit=published["credit"],
                    caveat=model.get("caveat"),
                )
            )
    return rows


def board(rows: Sequence[LeaderboardRow]) -> Table:
    columns = (*protocol.BASELINE_APPROACHES, "standard", *protocol.WCI_APPROACHES)
    lines = []
    for row in rows:
        groups = row.figures.get("by_approach", {})
        cells = {a: _cell(groups[a], "pass_rate") for a in protocol.APPROACHES if a in groups}
        official = {
            a: _cell(groups[a], "official_pass_rate")
            for a in cells
            if "official_pass_rate" in groups[a]
        }
        for known in (cells, official):
            if all(approach in known for approach in protocol.BASELINE_APPROACHES):
                known["standard"] = _standard([known[a] for a in protocol.BASELINE_APPROACHES])
        lines.append((row.name, *(_text(cells.get(c), official.get(c)) for c in columns)))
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
