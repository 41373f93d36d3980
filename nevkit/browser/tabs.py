"""A Chromium that opens a tab of its own for each visit to a site, and outlasts its crashes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from nevkit.browser.chromium import ALIKE, CLOSE_SECONDS, NOWHERE, Chromium
from nevkit.browser.script import script
from nevkit.browser.site import Site, serve_folder
from nevkit.browser.tab import Tab, guarded

VIEWPORT = {"width": 1280, "height": 800}


class Tabs(Chromium):
    unresolved = str(urlsplit(NOWHERE).hostname)

    def __init__(self) -> None:
        self._servers: dict[object, Any] = {}
        self._preparing = asyncio.Lock()
        self._is_lost = False
        super().__init__()

    @asynccontextmanager
    async def tab(self, site: Site) -> AsyncIterator[Tab]:
        """It shares no cookie and no storage with any other. Raises `BrowserError`."""
        async with self._preparing:
            if self._is_lost or not (self._chromium and self._chromium.is_connected()):
                await self.stop()
                await self.start()
                self._is_lost = False
            chromium, proxy = self._chromium, await self._proxy(site)
        context = None
        try:
            async with guarded("opening a tab"):
                context = await chromium.new_context(viewport=VIEWPORT, proxy=proxy, **ALIKE)
                await context.add_init_script(script("watch"))
                tab = Tab(context, site)
                await tab.adopt(await context.new_page())
            yield tab
        finally:
            is_closed = False
            with suppress(Exception):
                if context is not None:
                    await asyncio.wait_for(context.close(), CLOSE_SECONDS)
                    is_closed = True
            self._is_lost |= chromium is self._chromium and not is_closed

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
