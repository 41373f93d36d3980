"""`report`: scores, charts and mistakes on one page that needs nothing else."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from nevkit.analysis.leaderboard.entries import Named, score_entries
from nevkit.analysis.probe.saved import read_results
from nevkit.analysis.report.entry import Entry
from nevkit.analysis.report.page import GENERATOR, page
from nevkit.core.errors import BenchError
from nevkit.core.views import Text
from nevkit.render.shown import Shown
from nevkit.scoring.score import Scoring
from nevkit.sources.atomic import check_replaceable, writing


class Report(Shown):
    """`html` is the page and `path` where it was written. A notebook shows one that has no path."""

    def __init__(self, html: str, path: Path | None, warnings: Sequence[str]) -> None:
        unwritten = "A report. Show it in a notebook, or pass out= to write it."
        super().__init__([Text("", f"Wrote {path}" if path else unwritten)], warnings)
        self.html, self.path = html, path

    def _repr_html_(self) -> str:
        if self.path is not None:
            return super()._repr_html_()
        # The frame keeps the page's style and script apart from the notebook's.
        return (
            '<iframe title="Report" sandbox="allow-scripts" '
            f'style="width:100%;height:48rem;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


def report(
    runs: Sequence[Named],
    scoring: Scoring,
    path: Path | None,
    include_private: bool = False,
    probes: object = None,
) -> Report:
    """One page for one or more runs; the others are compared with the first."""
    if path is not None:
        check_replaceable(path, _is_report, "a report")
    probed = read_results(probes, scoring.selection.benchmark.name)
    entries: list[Entry] = []
    private = False
    results, warnings = score_entries(runs, scoring)
    for name, result in results.items():
        is_private = any(reference["private"] for reference in result.references)
        entries.append(Entry(name, result, len(entries), is_private and not include_private))
        private = private or is_private
    if not entries:
        raise BenchError("A report needs a run. Pass a predictions file, a dataset or a score.")
    if private and include_private:
        warnings.append(
            "This report holds private test text. Do not publish it, or a notebook that shows it."
        )
    html = page(entries, scoring, probed)
    if path is not None:
        with writing(path) as stream:
            stream.write(html.encode())
    return Report(html, path, warnings)


def _is_report(path: Path) -> bool:
    with path.open("rb") as stream:
        head = stream.read(200)
    return head.startswith(b"<!doctype html>") and f'content="{GENERATOR} '.encode() in head
