"""Judging in a real Chromium, with the network blocked. Needs the `browser` extra."""

import asyncio
import json
import os
import shutil
import threading
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from nevkit.errors import BenchError
from nevkit.pages.html import MAX_DEPTH
from nevkit.wci.page import JudgedPage
from nevkit.wci.recording import Recording, changes_between, read_lines
from nevkit.wci.selectors import InvalidSelectorError, faults
from nevkit.wci.selectors.simple import RECORDED_STATES
from nevkit.wci.tree import Tree

T = TypeVar("T")

SETTING = "NEV_BENCH_CHROMIUM"
LOAD_SECONDS = 30.0
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Requests are refused one by one as well; these stop what bypasses that, such as sockets.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
# Upstream looks at a page the moment it has loaded. This holds it there, the same each time.
_STILL = """(() => {
  const soon = setTimeout, start = Date.UTC(2026, 5, 1, 12);
  window.setTimeout = (job, delay, ...rest) => (delay > 1 ? 0 : soon(job, 0, ...rest));
  window.setInterval = () => 0;
  window.Date = new Proxy(Date, {
    construct: (Real, given) => (given.length ? new Real(...given) : new Real(start)),
    get: (Real, name) => (name === "now" ? () => start : Real[name]),
  });
  Math.random = () => 0.5;
})()"""
_SNAPSHOT = """(names) => {
  const elements = [...document.querySelectorAll("*")];
  const numbers = (window.judgedElements = new Map(elements.map((e, n) => [e, n])));
  const stretch = (node) => {
    let text = "";
    for (; node && node.nodeType !== Node.ELEMENT_NODE; node = node.nextSibling)
      if (node.nodeType === Node.TEXT_NODE) text += node.data;
    return text;
  };
  const lines = [];
  for (const e of elements) {
    const depth = e.parentElement ? lines[numbers.get(e.parentElement)][0] + 1 : 0;
    const attributes = [...e.attributes].map((a) => [a.name, a.value.toWellFormed()]);
    const texts = [stretch(e.firstChild), stretch(e.nextSibling)].map((t) => t.toWellFormed());
    lines.push([depth, e.localName, attributes, ...texts]);
  }
  const having = (name) => [...document.querySelectorAll(":" + name)].map((e) => numbers.get(e));
  return JSON.stringify([lines, Object.fromEntries(names.map((name) => [name, having(name)]))]);
}"""
_NUMBERS = "(found) => found.map((e) => window.judgedElements.get(e) ?? -1)"
_STANDARD = f"(selector) => ({_NUMBERS})([...document.querySelectorAll(selector)])"


class Browser:
    """One Chromium with one page open. It lives on a thread of its own, so that it works inside
    a notebook's event loop and a stuck page can be given up.
    """

    def __init__(self) -> None:
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            raise BenchError(
                "Judging in a browser needs Playwright. Install the `browser` extra: "
                "pip install '.[browser]' in a clone of nev-bench."
            ) from None
        self._error = Error
        self._playwright: Any = None
        self._chromium: Any = None
        self._page: Any = None
        self._html = ""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        program = os.environ.get(SETTING) or next(filter(None, map(shutil.which, _PROGRAMS)), None)
        try:
            self._playwright = self._wait(async_playwright().start())
            launch = self._playwright.chromium.launch(executable_path=program, args=_NO_NETWORK)
            self._chromium = self._wait(launch, 4 * LOAD_SECONDS)
        except (Error, TimeoutError) as error:
            self.close()
            raise BenchError(
                f"Chromium did not start ({_cause(error)}). Put `chromium` on PATH, name the "
                f"program in {SETTING}, or run `playwright install chromium`."
            ) from None

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._chromium:
            with suppress(self._error, TimeoutError):
                self._wait(self._chromium.close())
        if self._playwright:
            self._wait(self._playwright.stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def record(self, html: str, parsed: Tree, place: str) -> Recording:
        """Open the page, and note how it differs from its parsed self."""
        self._html = html
        try:
            stored, states = json.loads(self._wait(self._open()))
            visible = self._wait(self._page.locator("*:visible").evaluate_all(_NUMBERS))
        except (self._error, TimeoutError) as error:
            raise BenchError(
                f"{place}: the page did not load in Chromium ({_cause(error)}). Mend its scripts, "
                "or score without the browser."
            ) from None
        lines = read_lines(stored)
        if not lines or max(line.depth for line in lines) > MAX_DEPTH:
            raise BenchError(f"{place}: its scripts leave it empty or too deep. Mend them.")
        states["hidden"] = set(range(len(lines))) - set(visible)
        known = {name: frozenset(numbers) for name, numbers in sorted(states.items())}
        return Recording(changes_between(parsed.lines(), lines), known)

    def select(self, selector: str, *, standard: bool = False) -> list[int]:
        """The numbers of the open page's matches; -1 for one in a shadow tree."""
        if standard:
            query = self._page.evaluate(_STANDARD, selector)
        else:
            query = self._page.locator(selector).evaluate_all(_NUMBERS)
        try:
            found: list[int] = self._wait(query, faults.MAX_SECONDS)
        except self._error as error:
            if self._page.is_closed() or "crashed" in _cause(error):
                self._wait(self._open())
                raise faults.TooCostlyError from None
            raise InvalidSelectorError(_cause(error)) from None
        except TimeoutError:
            self._wait(self._open())
            raise faults.TooCostlyError from None
        return found

    async def _open(self) -> str:
        if self._page:
            await self._page.context.close()
        context = await self._chromium.new_context(
            viewport={"width": 1280, "height": 720},
            locale="en-US",
            timezone_id="UTC",
            offline=True,
            service_workers="block",
            accept_downloads=False,
        )
        await context.route("**/*", lambda route: route.abort())
        await context.add_init_script(_STILL)
        self._page = await context.new_page()
        await self._page.set_content(self._html, wait_until="domcontentloaded")
        snapshot: str = await self._page.evaluate(_SNAPSHOT, sorted(RECORDED_STATES))
        return snapshot

    def _wait(self, job: Coroutine[Any, Any, T], seconds: float | None = None) -> T:
        limited = asyncio.wait_for(job, seconds or LOAD_SECONDS)
        return asyncio.run_coroutine_threadsafe(limited, self._loop).result()


class LivePage(JudgedPage):
    """The browser's open page. It serves until the next one is made."""

    def __init__(
        self,
        browser: Browser,
        html: str,
        parsed: Tree,
        selectors: Sequence[str],
        parsed_target: int | None,
        place: str,
    ) -> None:
        super().__init__(parsed, browser.record(html, parsed, place), selectors, parsed_target)
        self._browser = browser

    def select(self, selector: str) -> list[int]:
        return self._browser.select(selector)

    def select_standard(self, selector: str) -> list[int]:
        return self._browser.select(selector, standard=True)


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].split(": ", 1)[-1][:200] or "it took too long"
