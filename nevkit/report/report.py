"""`report`: scores, charts and mistakes on one page that needs nothing else."""

import os
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from nevkit.errors import BenchError, warn
from nevkit.leaderboard.entries import score_entries
from nevkit.render.shown import Shown
from nevkit.report.entry import Entry
from nevkit.report.page import GENERATOR, page
from nevkit.sources.atomic import check_replaceable, writing
from nevkit.views import Part, Text


class Report(Shown):
    """`html` is the page and `path` where it was written. A notebook shows one that has no path."""

    def __init__(self, html: str, path: Path | None) -> None:
        self.html = html
        self.path = path

    def parts(self) -> Sequence[Part]:
        if self.path is None:
            return [Text("", "A report. Show it in a notebook, or pass out= to write it.")]
        return [Text("", f"Wrote {self.path}")]

    def _repr_html_(self) -> str:
        if self.path is not None:
            return super()._repr_html_()
        # The frame keeps the page's style and script apart from the notebook's.
        return (
            '<iframe title="Report" sandbox="allow-scripts" '
            f'style="width:100%;height:48rem;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


def report(
    benchmark: str,
    *runs: Any,
    ds: Any = None,
    out: str | os.PathLike[str] | None = None,
    include_private: bool = False,
    **keywords: Any,
) -> Report:
    """One page for one or more runs; the others are compared with the first.

    A run is whatever `score` takes, or a score; a `{name: run}` mapping names its runs.
    The keywords are those of `score`. Mind2Web's test text stays out without `include_private`.
    """
    path = None if out is None else Path(out).expanduser()
    if path is not None:
        check_replaceable(path, _is_report, "a report")
    entries: list[Entry] = []
    private = False
    for name, result in score_entries(benchmark, runs, ds, keywords).items():
        is_private = any(reference["private"] for reference in result.references)
        entries.append(Entry(name, result, len(entries), is_private and not include_private))
        private = private or is_private
    if not entries:
        raise BenchError("A report needs a run. Pass a predictions file, a dataset or a score.")
    if private and include_private:
        warn("This report holds private test text. Do not publish it, or a notebook that shows it.")
    html = page(entries, keywords)
    if path is not None:
        with writing(path) as stream:
            stream.write(html.encode())
    return Report(html, path)


def _is_report(path: Path) -> bool:
    with path.open("rb") as stream:
        head = stream.read(200)
    return head.startswith(b"<!doctype html>") and f'content="{GENERATOR} '.encode() in head
