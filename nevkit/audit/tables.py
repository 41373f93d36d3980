"""An audit's findings as a person reads them."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from nevkit.audit.baselines import PREFIX
from nevkit.errors import some
from nevkit.render.numbers import interval, number, percent
from nevkit.task import Finding
from nevkit.views import Part, Table, Text

_WIDTH = 100
_MAX_RATES = 3
_MAX_LINES = 20


def audit_parts(title: str, findings: Sequence[Finding]) -> list[Part]:
    raised = [finding for finding in findings if finding.raised]
    parts: list[Part] = [Text(title, f"{len(raised)} of {len(findings)} checks found a fault.")]
    if baselines := [finding for finding in findings if finding.check.startswith(PREFIX)]:
        parts.append(_baseline_table(baselines))
    for finding in sorted(findings, key=lambda finding: not finding.raised):
        if finding.raised or finding not in baselines:
            parts += _finding_parts(finding)
    return parts


def _baseline_table(findings: Sequence[Finding]) -> Table:
    rates = [name for name in findings[0].figures if not name.endswith("_ci")][:_MAX_RATES]
    lines = [
        (
            finding.check.removeprefix(PREFIX),
            percent(finding.figures.get(rates[0])),
            interval(finding.figures.get(f"{rates[0]}_ci")),
            *(percent(finding.figures.get(name)) for name in rates[1:]),
        )
        for finding in findings
    ]
    return Table("Engines without a model", ("engine", rates[0], "95% interval", *rates[1:]), lines)


def _finding_parts(finding: Finding) -> Iterator[Part]:
    paragraphs = [finding.summary]
    if finding.raised and finding.ids:
        paragraphs.append(f"Rows: {some(finding.ids)}")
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
