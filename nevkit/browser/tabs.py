"""A Chromium that has a clean tab for each visit to a site, and outlasts its crashes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from nevkit.browser.chromium import ALIKE, CLOSE_SECONDS, NOWHERE, Chromium
from nevkit.browser.script import script
from nevkit.browser.site import Site, serve_folder
from nevkit.browser.tab import Tab, guarded

VIEWPORT = {"width": 1280, "height": 800}
MAX_VISITS = 25
"""Of one tab. Playwright remembers every request of a page until it closes."""


class Tabs(Chromium):
    resolver_rules = f"MAP {urlsplit(NOWHERE).hostname} ~NOTFOUND"

    def __init__(self) -> None:
        self._servers: dict[object, Any] = {}
        self._idle: list[Tab] = []
        self._preparing = asyncio.Lock()
        self._is_lost = False
        super().__init__()

    @asynccontextmanager
    async def tab(self, site: Site, *, fresh: bool = False) -> AsyncIterator[Tab]:
        """It has no cookie and no storage of another visit. Raises `BrowserError`."""
        async with self._preparing:
            if self._is_lost or not (self._chromium and self._chromium.is_connected()):
                await self.stop()
                await self.start()
                self._is_lost, self._idle = False, []
            chromium, proxy = self._chromium, await self._proxy(site)
        tab = None if fresh else next((its for its in self._idle if its.site == site), None)
        context = tab and tab.context
        try:
            async with guarded("opening a tab"):
                if tab:
                    self._idle.remove(tab)
                else:
                    context = await self._context(chromium, proxy=proxy)
                    await context.add_init_script(script("watch"))
                    tab = Tab(context, site)
                    await tab.adopt(await context.new_page())
                await tab.start_visit()
            yield tab
        except BaseException:
            await self._close(context, chromium)
            raise
        # A new tab is a new process with an empty cache, which costs more than most episodes.
        is_clean = site.stores_nothing and len(tab.context.pages) == 1
        if is_clean and tab.n_visits < MAX_VISITS and chromium is self._chromium:
            self._idle.append(tab)
        else:
            await self._close(context, chromium)

    async def _context(self, chromium: Any, **options: Any) -> Any:
        return await chromium.new_context(viewport=VIEWPORT, **ALIKE, **options)

    async def _close(self, context: Any, chromium: Any) -> None:
        try:
            await asyncio.wait_for(context.close(), CLOSE_SECONDS)
        except Exception:
            # It could not even be opened, or the browser no longer answers.
            self._is_lost |= chromium is self._chromium

    async def _proxy(self, site: Site) -> dict[str, str]:
        """All but the site's own hosts goes to a proxy that refuses it, loopback included."""
        server, key = NOWHERE, (site.host, site.folder)
        if site.folder:
            if key not in self._servers:
                self._servers[key] = await serve_folder(site.host, site.folder)
            server = "http://{}:{}".format(*self._servers[key].addresses[0])
        return {"server": server, "bypass": ",".join(["<-loopback>", *site.direct_addresses()])}

    async def _finish(self) -> None:
        await self.stop()
        for server in self._servers.values():
            await server.cleanup()
        await super()._finish()
