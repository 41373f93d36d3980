"""What a crawl of one site may ask for."""

import asyncio
import base64
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from nevkit.browser.crawl.addresses import look_up, pinned
from nevkit.browser.crawl.options import CrawlOptions
from nevkit.browser.crawl.risky import risky_words
from nevkit.browser.crawl.robots import AGENT, read_robots
from nevkit.browser.crawl.starts import Start
from nevkit.browser.site import Site, host_of
from nevkit.browser.tab import BrowserError
from nevkit.pages.html import MAX_LENGTH

OTHER_HOST = "another host"
WRITE = "a request other than GET and HEAD"
ROBOTS = "an address that robots.txt forbids"
RISKY = "an address that may delete, pay or sign out"
DOWNLOAD = "a download"
TOO_LARGE = f"a page of more than {MAX_LENGTH // 2**20} MiB"
PAGE_TYPES = ("text/html", "application/xhtml+xml")
_ASSETS = ("Script", "Stylesheet", "Font", "Image")


class Guard:
    """Each refusal is one of the phrases above."""

    def __init__(self, start: Start, options: CrawlOptions) -> None:
        """Raises `BrowserError`."""
        self.start, self.options = start, options
        self.site = Site(start.host, other_hosts=options.allow_hosts)
        names = [str(urlsplit(f"//{host}").hostname) for host in (start.host, *options.allow_hosts)]
        found = {name: look_up(name) for name in names}
        self.pinned = pinned(found, names[0], options.allow_private)
        self._addresses = self.pinned or found
        self._robots: dict[tuple[str, str], asyncio.Task[Any]] = {}

    async def delay(self) -> float:
        """Seconds between actions. Raises `BrowserError` if robots.txt cannot be read."""
        if self.options.ignore_robots:
            return self.options.delay
        asked = (await self._rules(self.start.url)).crawl_delay(AGENT)
        return max(self.options.delay, float(asked or 0))

    async def request_refusal(self, url: str, method: str = "GET", kind: str = "") -> str | None:
        """`kind` is Chromium's type of the resource."""
        if host_of(url) is None:
            return None
        if not self.site.allows(url):
            return OTHER_HOST
        if method not in ("GET", "HEAD") and not self.options.allow_writes:
            return WRITE
        is_checked = not self.options.allow_risky and kind not in _ASSETS
        # The user chose the start address, and the pages under it repeat its words.
        if is_checked and risky_words(url) - risky_words(self.start.url):
            return RISKY
        try:
            is_free = self.options.ignore_robots or (await self._rules(url)).can_fetch(url, AGENT)
        except BrowserError:
            is_free = False
        return None if is_free else ROBOTS

    async def _rules(self, url: str) -> Any:
        if (origin := (urlsplit(url).scheme, str(host_of(url)))) not in self._robots:
            token = base64.b64encode(":".join(self.start.login or ()).encode()).decode()
            login = {"Authorization": f"Basic {token}"} if token else {}
            reading = read_robots("{}://{}".format(*origin), self.site, self._addresses, login)
            self._robots[origin] = asyncio.create_task(reading)
        return await asyncio.shield(self._robots[origin])


def page_refusal(status: int, headers: Mapping[str, str]) -> str | None:
    """By the head of a response that the browser would show. The names are in lower case."""
    if not 200 <= status < 300:
        return None
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    is_attached = headers.get("content-disposition", "").lower().startswith("attachment")
    if is_attached or kind not in ("", *PAGE_TYPES):
        return DOWNLOAD
    length = headers.get("content-length", "")
    return TOO_LARGE if length.isdecimal() and int(length[:20]) > MAX_LENGTH else None
