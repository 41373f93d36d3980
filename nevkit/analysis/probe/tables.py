"""A probe's result as a person reads it, in a terminal, a notebook or a report."""

from collections.abc import Iterator, Mapping
from typing import Any

from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import percent

_HEADER = (
    "probe",
    "",
    "figure",
    "rows",
    "unchanged",
    "probed",
    "difference",
    "95% interval",
    "answers changed",
)
_BEFORE = "unchanged_"


def parts_of(values: Mapping[str, Any]) -> list[Part]:
    probes = values["probes"]
    lines = [
        (
            name,
            "RAISED" if its["raised"] else "",
            its["metric"],
            f"{its['n_rows']:,}",
            percent(its["unchanged_rate"]),
            percent(its["rate"]),
            f"{its['difference'] * 100:+.1f}",
            " to ".join(f"{end * 100:+.1f}" for end in its["difference_ci"]),
            percent(its["changed"]),
        )
        for name, its in probes.items()
    ]
    rows = f"{values['benchmark']} ({values['config']}), {values['data']} data"
    return [
        Table(
            f"Probes of {values['name']} on {rows}. These are not official scores", _HEADER, lines
        ),
        Text("", "\n".join(f"{name}: {its['sentence']}" for name, its in probes.items())),
        *(table for name, its in probes.items() for table in _breakdowns(name, its)),
    ]


def _breakdowns(name: str, finding: Mapping[str, Any]) -> Iterator[Table]:
    for key, groups in finding.items():
        if key.startswith("by_") and groups:
            metrics = [m for m in next(iter(groups.values())) if not m.startswith(_BEFORE)]
            lines = [
                (group, *(f"{percent(its[_BEFORE + m])} → {percent(its[m])}" for m in metrics))
                for group, its in groups.items()
            ]
            column = key.removeprefix("by_")
            yield Table(f"{name}, by {column}", (column, *metrics), lines)
