"""A Chromium in which every request waits for the guard's word."""

from collections import Counter
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from nevkit.browser.crawl.guard import OTHER_HOST, WRITE, Guard, page_refusal
from nevkit.browser.crawl.robots import PRODUCT
from nevkit.browser.script import script
from nevkit.browser.site import Site, host_of
from nevkit.browser.tab import MAX_NOTES, guarded
from nevkit.browser.tabs import Tabs

_PAUSED = [{"urlPattern": "*"}, {"resourceType": "Document", "requestStage": "Response"}]


class GuardedTabs(Tabs):
    """Playwright's routes miss redirects and shared workers. The browser's own session does not."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.blocked: Counter[str] = Counter()
        self.blocked_hosts: dict[str, None] = {}
        self.stopped: str | None = None
        """The last refusal of a page or a write, which an action may have been meant for."""
        self._session: Any = None
        self._agent = ""
        pins = {name: f"[{ip}]" if ":" in ip else ip for name, (ip,) in guard.pinned.items()}
        rules = [f"MAP {name} {ip}" for name, ip in pins.items() if ":" not in name]
        self.resolver_rules = ", ".join([*rules, self.resolver_rules])
        super().__init__()

    async def start(self) -> None:
        await super().start()
        async with guarded("starting the browser"):
            self._session = await self._chromium.new_browser_cdp_session()
            self._agent = (await self._session.send("Browser.getVersion"))["userAgent"]
            self._session.on("Fetch.requestPaused", self._on_paused)
            await self._session.send("Fetch.enable", {"patterns": _PAUSED})

    async def _proxy(self, site: Site) -> dict[str, str]:
        proxy = await super()._proxy(site)
        if self.guard.options.allow_writes:
            return proxy
        # No session sees a WebSocket, so it is left to the proxy that refuses everything.
        web = [f"{by}://{at}" for at in site.direct_addresses() for by in ("http", "https")]
        return proxy | {"bypass": ",".join(["<-loopback>", *web])}

    async def _context(self, chromium: Any, **options: Any) -> Any:
        start = self.guard.start
        if start.login:
            origin = f"{urlsplit(start.url).scheme}://{start.host}"
            login = {"username": start.login[0], "password": start.login[1], "origin": origin}
            options["http_credentials"] = login
        options["storage_state"] = self.guard.options.storage_state
        context = await super()._context(chromium, user_agent=f"{self._agent} {PRODUCT}", **options)
        if not self.guard.options.allow_writes:
            await context.add_init_script(script("farewells"))
        return context

    async def _on_paused(self, event: Any) -> None:
        session, request, kind = self._session, event["request"], event["resourceType"]
        if "responseStatusCode" in event or "responseErrorReason" in event:
            headers = {
                its["name"].lower(): its["value"] for its in event.get("responseHeaders", ())
            }
            refusal = page_refusal(event.get("responseStatusCode", 0), headers)
        else:
            refusal = await self.guard.request_refusal(request["url"], request["method"], kind)
        answer = {"requestId": event["requestId"]}
        if refusal:
            self._note(refusal, request["url"], kind)
            # After an abort the page stays, where any other error shows Chromium's own.
            answer["errorReason"] = "Aborted"
        # The page may have gone, and with it the request.
        with suppress(Exception):
            await session.send(f"Fetch.{'fail' if refusal else 'continue'}Request", answer)

    def _note(self, refusal: str, url: str, kind: str) -> None:
        self.blocked[refusal] += 1
        if kind == "Document" or (refusal == WRITE and kind in ("XHR", "Fetch")):
            self.stopped = refusal
        elif refusal == OTHER_HOST and len(self.blocked_hosts) < MAX_NOTES:
            self.blocked_hosts[str(host_of(url))] = None
