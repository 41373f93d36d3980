"""The whole page: its sections in order, and a policy under which it can load nothing."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from typing import Any

from nevkit import __version__
from nevkit.analysis.report import confidence, scores
from nevkit.analysis.report.breakdowns import breakdowns
from nevkit.analysis.report.entry import Entry
from nevkit.analysis.report.markup import Markup, Node, tag
from nevkit.analysis.report.mistakes import Listing
from nevkit.analysis.report.privacy import Aliases
from nevkit.analysis.report.probes import probe_panels
from nevkit.analysis.report.ranking import leaderboard_panel
from nevkit.core.row import COMPARABLE_DATA
from nevkit.scoring.score import Scoring

REPORT_FORMAT = 1
GENERATOR = "nev-bench report"
_DECIDERS = {"engine": "the engine", "rule": "the rules", "default": "the default"}


def page(entries: Sequence[Entry], scoring: Scoring, probes: Sequence[Mapping[str, Any]]) -> str:
    style, script = (
        resources.files("nevkit.analysis.report").joinpath(name).read_text(encoding="utf-8")
        for name in ("page.css", "page.js")
    )
    aliases = Aliases(entries)
    matrices = list(confidence.confusion_matrices(entries))
    groups = list(breakdowns(entries, aliases, scoring.by))
    listing = Listing(entries, aliases)
    sections: dict[str, tuple[str, Node]] = {
        "headline": ("Headline", [scores.headline(entries), _warnings(entries)]),
        "runs": (
            "Side by side" if entries[1:] else "Details",
            scores.side_by_side(entries, scoring),
        ),
        "leaderboard": ("Leaderboard", leaderboard_panel(entries, scoring)),
        "probes": ("Probes", list(probe_panels(probes))),
        "calibration": ("Calibration", confidence.calibration(entries)),
        "operations": ("Operations", tag("div.pair", matrices) if matrices else None),
        "breakdowns": ("Breakdowns", groups),
        "pages": ("Planned pages", _planned_pages() if listing.pages else None),
        "mistakes": ("Mistakes", _mistakes(entries, listing)),
    }
    sections = {id: section for id, section in sections.items() if section[1]}
    policy = (
        f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    kinds = [f"{data} data" for data in _distinct(entries, "data") if data != "official"]
    about = [entries[0].result.signature.benchmark, *kinds]
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="generator", content=f"{GENERATOR} {REPORT_FORMAT}"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        # Without an icon of its own, a browser asks the server for one.
        tag("link", rel="icon", href="data:,"),
        tag("title", f"{', '.join(about)}: {', '.join(entry.name for entry in entries)}"),
        tag("style", Markup(style)),
    )
    body = tag(
        "body",
        _header(entries),
        tag("nav", (tag("a", title, href=f"#{id}") for id, (title, _) in sections.items())),
        tag(
            "main",
            _notices(entries),
            (tag("section", tag("h2", title), its, id=id) for id, (title, its) in sections.items()),
        ),
        _footer(entries),
        tag("script", Markup(listing.as_json()), type="application/json", id="data"),
        tag("script", Markup(script)),
    )
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _distinct(entries: Sequence[Entry], field: str) -> list[str]:
    values = (getattr(entry.result.signature, field) for entry in entries)
    return list(dict.fromkeys(filter(None, values)))


def _header(entries: Sequence[Entry]) -> Markup:
    facts = (
        tag("span", f"{field} ", tag("b", ", ".join(values)))
        for field in ("config", "split", "protocol", "data")
        if (values := _distinct(entries, field))
    )
    options = dict.fromkeys(
        (name, str(value))
        for entry in entries
        for name, value in entry.result.signature.options.items()
    )
    return tag(
        "header",
        tag(
            "h1",
            f"{entries[0].result.signature.benchmark} report",
            tag("span.badge", "demo") if "demo" in _distinct(entries, "data") else None,
        ),
        tag(
            "p.facts", facts, (tag("span", f"{name} ", tag("b", value)) for name, value in options)
        ),
        tag("p.legend", (entry.label for entry in entries)),
    )


def _notices(entries: Sequence[Entry]) -> Iterator[Markup]:
    for data in _distinct(entries, "data"):
        if data == "demo":
            yield tag("p.notice", "Scores on the made-up demo data say nothing about a model.")
        elif data not in COMPARABLE_DATA:
            yield tag("p.notice", f"Scores on {data} data cannot be set beside published ones.")
    if edited := [entry.name for entry in entries if entry.result.signature.is_edited]:
        yield tag("p.notice", f"Asked edited requests, not the benchmark's: {', '.join(edited)}.")
    if len({str(entry.result.signature) for entry in entries}) > 1:
        yield tag(
            "p.notice",
            "These runs differ in their rows or their scoring, so their headline figures are not "
            "comparable. Their signatures are at the foot of the page.",
        )
    if any(entry.withheld for entry in entries):
        yield tag(
            "p.notice",
            "These rows are private, so their text and their sites' names are left out. "
            "--include-private shows them.",
        )
    elif any(ref["private"] for entry in entries for ref in entry.result.references):
        yield tag("p.notice.danger", "This page holds private test text. Do not publish it.")


def _warnings(entries: Sequence[Entry]) -> Markup | None:
    items = []
    for entry in entries:
        warnings = entry.result.figures["warnings"]
        # A warning may quote a server's error, and that may quote the request.
        if entry.withheld and warnings:
            warnings = ["Its warnings are left out. Scoring the run prints them."]
        items += [tag("li", entry.label, " ", warning) for warning in warnings]
    if not items:
        return None
    summary = tag("summary", f"Warnings ({len(items)})")
    return tag("details.notice", summary, tag("ul", items), open="" if len(items) <= 4 else None)


def _field(label: str, control: Markup) -> Markup:
    return tag("label", tag("span", label), control)


def _planned_pages() -> Node:
    return [
        tag("div.filters", _field("Item", tag("select", id="page-row"))),
        tag("div", id="page-about"),
        tag(
            "p.legend",
            tag("span", "Put on the page by"),
            (tag(f"span.name.by-{by}", who) for by, who in _DECIDERS.items()),
        ),
        tag("div.pair", id="page-drawings"),
    ]


def _mistakes(entries: Sequence[Entry], listing: Listing) -> Node:
    if not listing.mistakes:
        return tag("p.note", "There are none.")
    names = ("run", "kind", "site") if entries[1:] else ("kind", "site")
    return [
        tag(
            "div.filters",
            (_field(name.capitalize(), tag("select", id=name)) for name in names),
            _field("Search", tag("input", id="search", type="search", placeholder="Text or id")),
        ),
        tag("p.note", id="count", aria_live="polite"),
        (tag("p.note", note) for note in listing.notes),
        tag("noscript", tag("p.notice", "The list of mistakes needs JavaScript.")),
        tag("ol", id="list"),
        tag("button", "Show more", id="more", type="button", hidden=""),
    ]


def _footer(entries: Sequence[Entry]) -> Markup:
    signatures = (
        tag("p", entry.label, " ", tag("code", str(entry.result.signature))) for entry in entries
    )
    made = f"Equal signatures mean comparable scores. Made by nev-bench {__version__}."
    return tag("footer", signatures, tag("p", made))
