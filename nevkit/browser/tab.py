"""A visit to a site: the page in front, what it is still doing, and what an action changed."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from nevkit.browser import chromium
from nevkit.browser.site import Site, host_of
from nevkit.browser.snapshot import read_live_page
from nevkit.core.errors import BenchError
from nevkit.pages.copies import UnreadableError
from nevkit.pages.secrets import Secrets
from nevkit.pages.view import PageView
from nevkit.pages.wording import MAX_OPTIONS

SETTLE_SECONDS = 2.0
"""The longest wait for timers, animations and changes to the page."""
NETWORK_SECONDS = 5.0
"""The longest wait for requests. A new document has `LOAD_SECONDS`."""
MAX_NOTES = 20
SIGNALS = ("url", "page", "dom", "focus", "value", "scroll")
_ENDLESS = ("eventsource", "media", "websocket")
_WATCH = 'window[Symbol.for("nev-bench watch")]'


class BrowserError(Exception):
    """The browser or the page has failed, not the model."""


@asynccontextmanager
async def guarded(doing: str) -> AsyncIterator[None]:
    """A crash, a hang and an unreadable page all become a `BrowserError`."""
    from playwright.async_api import Error

    try:
        async with asyncio.timeout(chromium.LOAD_SECONDS):
            yield
    except TimeoutError:
        raise BrowserError(f"{doing} took more than {chromium.LOAD_SECONDS:g} s") from None
    except BenchError as error:
        raise BrowserError(str(error).rpartition(". ")[0] or str(error)) from None
    except Exception as error:
        # Playwright raises a bare `Exception` once its own process has gone.
        if not isinstance(error, Error | ConnectionError) and type(error) is not Exception:
            raise
        raise BrowserError(f"{doing}: {chromium.cause_of(error)}") from None


class Tab:
    """A popup comes to the front, and its opener comes back when it closes."""

    def __init__(self, context: Any, site: Site) -> None:
        from playwright.async_api import Error

        self.site, self.error = site, Error
        self.left_for: str | None = None
        """The host outside the site that a page has tried to go to."""
        self.blocked_hosts: dict[str, None] = {}
        self.dialogs: list[str] = []
        """Those since the last action began."""
        self.context = context
        self.n_visits = 0
        self._adopted: set[Any] = set()
        self._requests: set[Any] = set()
        self._n_events = self._n_awaited_popups = 0
        self._changed = asyncio.Event()
        self._before: tuple[str, list[Any]] = ("", [])
        context.on("request", self._on_request)
        context.on("requestfinished", self._on_answer)
        context.on("requestfailed", self._on_answer)
        context.on("page", self._on_page)
        context.on("dialog", self._on_dialog)

    @property
    def page(self) -> Any:
        if not (pages := self.context.pages):
            raise BrowserError("the page or the browser has closed")
        return pages[-1]

    async def start_visit(self) -> None:
        self.n_visits, self.left_for, self.blocked_hosts = self.n_visits + 1, None, {}
        if self.n_visits > 1:
            # Out of the page, where it hovers over nothing.
            await self.page.mouse.move(-1, -1)

    async def adopt(self, page: Any) -> None:
        """Only Chromium itself says at once that a popup is on its way."""
        self._adopted.add(page)
        session = await self.context.new_cdp_session(page)
        session.on("Page.windowOpen", self._on_popup)
        await session.send("Page.enable")

    async def go(self, url: str) -> None:
        """It returns once the page has loaded. `settle` waits for the rest."""
        async with guarded("loading the page"):
            response = None
            try:
                response = await self.page.goto(url, timeout=0, wait_until="domcontentloaded")
            except self.error:
                if self.left_for is None:
                    raise
            if self.left_for is not None:
                raise BrowserError(f"the start address leads to another host, {self.left_for}")
            if response and response.status >= 400:
                raise BrowserError(f"the start address answers HTTP {response.status}")
            with suppress(self.error):
                await self.page.wait_for_load_state("load", timeout=NETWORK_SECONDS * 1000)

    async def evaluate(self, function: str, argument: object = None) -> Any:
        async with guarded("running a script in the page"):
            return await self.page.evaluate(function, argument)

    async def read(self, secrets: Secrets) -> PageView:
        """With the secrets masked, and no more controls than a server takes."""
        async with guarded("reading the page"):
            with suppress(UnreadableError):
                return await self._read(secrets)
            # It may have gone to another address at that very moment.
            await self.settle()
            return await self._read(secrets)

    async def begin(self, frame: Any, target: Any) -> bool:
        """Note how things stand before an action on `target`, a handle in `frame`, or None.

        It returns whether the page has changed since it last settled.
        """
        self._before = self.page.url, self.context.pages
        self._requests.clear()
        self.dialogs.clear()
        return any(await self._in_frames(f"(element) => {_WATCH}?.begin(element)", {frame: target}))

    async def settle(self) -> str:
        """Wait for what was set going since `begin`, and return the effect."""
        start, signals = time.monotonic(), set[str]()
        async with guarded("waiting for the page"):
            while self.left_for is None:
                await self.downloads(start)
                n_events, left = self._n_events, start + SETTLE_SECONDS - time.monotonic()
                waiting = f"() => {_WATCH}?.settle({max(left, 0) * 1000})"
                found = await self._in_frames(waiting, {})
                signals.update(" ".join(map(str, found)).split())
                is_loading = any(request.is_navigation_request() for request in self._requests)
                is_late = time.monotonic() > start + NETWORK_SECONDS and not is_loading
                if is_late or (n_events == self._n_events and not is_loading):
                    break
            url, pages = self._before
            signals |= {"url"} if self.page.url != url else set()
            signals |= {"page"} if set(self.context.pages) - set(pages) else set()
        return "+".join(filter(signals.__contains__, SIGNALS)) or "none"

    async def next_frame(self) -> None:
        await self._in_frames(f"() => {_WATCH}?.nextFrame()", {})

    async def downloads(self, start: float) -> None:
        """Wait for the requests and popups that are under way."""
        with suppress(TimeoutError):
            async with asyncio.timeout(start + NETWORK_SECONDS - time.monotonic()):
                while (self._requests or self._n_awaited_popups) and self.left_for is None:
                    self._changed.clear()
                    await self._changed.wait()
        self._n_awaited_popups = 0
        if self.page not in self._adopted:
            with suppress(self.error):
                await self.adopt(self.page)
        while self.left_for is None and any(map(self._is_new_page, self._requests)):
            self._changed.clear()
            await self._changed.wait()
        self._requests.clear()

    async def _read(self, secrets: Secrets) -> PageView:
        if self.page.url.startswith("chrome-error:"):
            raise BrowserError("the site did not answer")
        return (await read_live_page(self.page, secrets, MAX_OPTIONS)).without(secrets)

    async def _in_frames(self, function: str, arguments: dict[Any, Any]) -> list[Any]:
        async def run(frame: Any) -> Any:
            try:
                return await frame.evaluate(function, arguments.get(frame))
            except self.error as error:
                if "crashed" in str(error):
                    raise
                # Its document was replaced, or it has closed.
                self._note_event()
                return "dom"

        frames = [frame for frame in self.page.frames if frame.url or not frame.parent_frame]
        return await asyncio.gather(*map(run, frames))

    def _is_new_page(self, request: Any) -> bool:
        try:
            return request.is_navigation_request() and request.frame.parent_frame is None
        except self.error:
            # A popup's first request has no frame yet.
            return True

    def _note_event(self) -> None:
        self._n_events += 1
        self._changed.set()

    def _on_request(self, request: Any) -> None:
        if not self.site.allows(request.url):
            host = str(host_of(request.url))
            if self._is_new_page(request):
                self.left_for = host
            elif len(self.blocked_hosts) < MAX_NOTES:
                self.blocked_hosts[host] = None
        if request.resource_type not in _ENDLESS:
            self._requests.add(request)
            self._note_event()

    def _on_answer(self, request: Any) -> None:
        if request in self._requests:
            self._requests.remove(request)
            self._note_event()

    def _on_popup(self, event: Any) -> None:
        self._n_awaited_popups += 1
        self._note_event()

    def _on_page(self, page: Any) -> None:
        self._n_awaited_popups = max(self._n_awaited_popups - 1, 0)
        page.on("close", lambda _: self._on_close())
        self._note_event()

    def _on_close(self) -> None:
        # A page that has gone never finishes its requests.
        self._requests.clear()
        self._note_event()

    async def _on_dialog(self, dialog: Any) -> None:
        if len(self.dialogs) < MAX_NOTES:
            self.dialogs.append(f"{dialog.type}: {dialog.message}")
        is_accepted = self.site.accepts_dialogs or dialog.type == "beforeunload"
        with suppress(self.error):
            await (dialog.accept() if is_accepted else dialog.dismiss())
