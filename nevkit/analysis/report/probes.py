"""The results of `probe` as a section of a report. They hold figures, and no text of any row."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nevkit.analysis.probe.tables import parts_of
from nevkit.analysis.report.markup import Markup, table, tag
from nevkit.core.views import Table, Text


def probe_panels(results: Sequence[Mapping[str, Any]]) -> Iterator[Markup]:
    for values in results:
        for part in parts_of(values):
            if isinstance(part, Table):
                yield tag("h3", part.title)
                yield table(part.header, part.lines)
            elif isinstance(part, Text):
                yield tag("ul", (tag("li", line) for line in part.body.split("\n")))
