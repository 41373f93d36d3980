"""Walking each site in a browser of its own, and saying how that went."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit.browser.chromium import check_playwright
from nevkit.browser.crawl.guard import Guard
from nevkit.browser.crawl.guarded import GuardedTabs
from nevkit.browser.crawl.options import CrawlOptions
from nevkit.browser.crawl.robots import check_protego
from nevkit.browser.crawl.saving import CrawlFile
from nevkit.browser.crawl.starts import Start
from nevkit.browser.crawl.visits import Visit
from nevkit.browser.crawl.walk import Walk, Walked
from nevkit.browser.tab import BrowserError
from nevkit.core.errors import some
from nevkit.core.views import Part, Table
from nevkit.render.progress import progress_bar
from nevkit.render.shown import ShownDict

_COUNTS = ("pages", "actions", "failed")


@dataclass
class _Outcome:
    walked: Walked = field(default_factory=Walked)
    error: str | None = None
    blocked: Counter[str] = field(default_factory=Counter)
    blocked_hosts: Sequence[str] = ()


def crawl(starts: Sequence[Start], out: str | os.PathLike[str], options: CrawlOptions) -> ShownDict:
    check_playwright()
    check_protego()
    outcomes = {start.url: _Outcome() for start in starts}
    with CrawlFile(out) as file:
        for visit in file.visits():
            if visit.seed == options.seed and visit.site in outcomes:
                outcomes[visit.site].walked.add(visit)
        left = [start for start in starts if not outcomes[start.url].walked.is_done(options.steps)]
        total = options.steps * len(starts)
        to_do = sum(options.steps - outcomes[start.url].walked.actions for start in left)
        with progress_bar(total, total - to_do, "actions") as bar:
            for start in left:
                bar.set_description(start.host, refresh=False)
                outcome = outcomes[start.url]
                _walk(start, options, outcome, file, bar)
                bar.update(options.steps - outcome.walked.actions)
    walked = {start.url: outcomes[start.url] for start in left}
    return _summary(file.location, outcomes, _warnings(file.location, walked, options))


def _walk(
    start: Start, options: CrawlOptions, outcome: _Outcome, file: CrawlFile, bar: Any
) -> None:
    def save(visit: Visit) -> None:
        file.add(visit)
        outcome.walked.add(visit)
        bar.update(visit.move is not None)

    try:
        with GuardedTabs(Guard(start, options)) as tabs:
            walking = tabs.submit(Walk(tabs, outcome.walked, save).run())
            try:
                walking.result()
            finally:
                # After Ctrl-C, closing the browser must not be saved as a failure of the page.
                walking.cancel()
                outcome.blocked, outcome.blocked_hosts = tabs.blocked, list(tabs.blocked_hosts)
    except BrowserError as error:
        outcome.error = str(error)


def _summary(location: str, outcomes: dict[str, _Outcome], warnings: list[str]) -> ShownDict:
    sites: list[dict[str, Any]] = [
        {"site": url, **{name: getattr(its.walked, name) for name in _COUNTS}, "error": its.error}
        for url, its in outcomes.items()
    ]
    totals = {name: sum(site[name] for site in sites) for name in _COUNTS}
    blocked = dict(sum((its.blocked for its in outcomes.values()), Counter[str]()).most_common())
    lines = [(site["site"], *(f"{site[name]:,}" for name in _COUNTS)) for site in sites]
    title = f"{location} has {totals['pages']:,} pages of these sites"
    title = title if totals["pages"] else "No page was saved"
    parts: list[Part] = [Table(title, ("site", "pages", "actions", "failed actions"), lines)]
    if blocked:
        counts = [(reason, f"{count:,}") for reason, count in blocked.items()]
        parts.append(Table("Requests that this run blocked", (), counts))
    values = {"path": location, **totals, "sites": sites, "blocked": blocked}
    return ShownDict(values, parts, warnings)


def _warnings(location: str, outcomes: dict[str, _Outcome], options: CrawlOptions) -> list[str]:
    """About the sites that this run walked."""
    if not outcomes:
        return [
            f"Nothing was done, since {location} already has these walks. Ask for more steps or "
            "another seed; or, to crawl anew or with other options, name a new file."
        ]
    warnings = [
        f"{url} was {'left unfinished' if its.walked.pages else 'skipped'}: {its.error}. "
        "The same command tries it again."
        for url, its in outcomes.items()
        if its.error
    ]
    if hosts := dict.fromkeys(host for its in outcomes.values() for host in its.blocked_hosts):
        warnings.append(
            f"Pages were refused files from other hosts ({some(hosts, 8)}). If they need those to "
            "work, name the hosts in allow_hosts (--allow-hosts), and crawl into a new file."
        )
    if locked := [url for url, its in outcomes.items() if its.walked.asks_password]:
        fix = (
            "the saved login has expired or is another site's. Save it again"
            if options.storage_state
            else "pass a saved login as storage_state (--storage-state)"
        )
        warnings.append(
            f"The start page of {some(locked)} has a password field, which a crawl never fills. "
            f"If it is a sign-in page, {fix}, and crawl into a new file."
        )
    return warnings
