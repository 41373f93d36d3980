"""An audit's findings as a person reads them."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from nevkit.analysis.audit.baselines import PREFIX
from nevkit.core.benchmark import Finding
from nevkit.core.errors import some
from nevkit.core.views import Part, Table, Text
from nevkit.render.numbers import interval, number, percent

_WIDTH = 100
_MAX_LINES = 20


def audit_parts(title: str, findings: Sequence[Finding], brief: Sequence[str]) -> list[Part]:
    raised = [finding for finding in findings if finding.raised]
    parts: list[Part] = [Text(title, f"{len(raised)} of {len(findings)} checks found a fault.")]
    if baselines := [finding for finding in findings if finding.check.startswith(PREFIX)]:
        parts += _baseline_tables(baselines, brief)
    for finding in sorted(findings, key=lambda finding: not finding.raised):
        if finding.raised or finding not in baselines:
            parts += _finding_parts(finding)
    return parts


def _baseline_tables(findings: Sequence[Finding], brief: Sequence[str]) -> Iterator[Table]:
    engines = {finding.check.removeprefix(PREFIX): finding.figures for finding in findings}
    first = findings[0].figures
    lead = next(iter(first))
    others = [rate for rate in brief if rate in first and rate != lead]
    lines = [
        (
            name,
            percent(figures.get(lead)),
            interval(figures.get(f"{lead}_ci")),
            *(percent(figures.get(rate)) for rate in others),
        )
        for name, figures in engines.items()
    ]
    yield Table("Engines without a model", ("engine", lead, "95% interval", *others), lines)
    for key in (key for key in first if key.startswith("by_")):
        rates = [lead, *others]
        by_group = [
            (
                group,
                *(
                    " / ".join(percent(figures[key][group][rate]) for rate in rates)
                    for figures in engines.values()
                ),
            )
            for group in first[key]
        ]
        yield Table(" / ".join(rates), (key.removeprefix("by_"), *engines), by_group)


def _finding_parts(finding: Finding) -> Iterator[Part]:
    paragraphs = finding.summary.split("\n")
    if finding.raised and finding.ids:
        paragraphs.append(f"Found in: {some(finding.ids)}")
    body = "\n".join(
        textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
        for text in paragraphs
    )
    yield Text(f"[{'RAISED' if finding.raised else 'ok'}] {finding.check}", body)
    grid = {name: line for name, line in finding.figures.items() if isinstance(line, Mapping)}
    columns = list(dict.fromkeys(key for line in grid.values() for key in line))
    # A summary states single figures; only a grid of them says more as a table.
    if 1 < len(grid) <= _MAX_LINES and len(grid) == len(finding.figures):
        lines = [(name, *(number(line.get(key)) for key in columns)) for name, line in grid.items()]
        yield Table("", ("", *columns), lines)
