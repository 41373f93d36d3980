"""Judging in a real Chromium, with the network blocked. Needs the `browser` extra."""

import json
from collections.abc import Sequence
from typing import Any

from nevkit.benchmarks.wci.page import JudgedPage
from nevkit.benchmarks.wci.recording import Recording, changes_between, read_lines
from nevkit.benchmarks.wci.selectors import InvalidSelectorError, faults
from nevkit.benchmarks.wci.selectors.simple import RECORDED_STATES
from nevkit.benchmarks.wci.tree import Tree
from nevkit.browser.chromium import Chromium, cause_of
from nevkit.core.errors import BenchError
from nevkit.pages.html import MAX_DEPTH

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


class Browser(Chromium):
    """Chromium with one of WCI's pages open."""

    _page: Any = None
    _html = ""

    def record(self, html: str, parsed: Tree, location: str) -> Recording:
        """Open the page, and note how it differs from its parsed self."""
        self._html = html
        try:
            stored, states = json.loads(self.wait(self._open()))
            visible = self.wait(self._page.locator("*:visible").evaluate_all(_NUMBERS))
        except (self.error, TimeoutError) as error:
            raise BenchError(
                f"{location}: the page did not load in Chromium ({cause_of(error)}). Fix its "
                "scripts, or score without the browser."
            ) from None
        lines = read_lines(stored)
        if not lines or max(line.depth for line in lines) > MAX_DEPTH:
            raise BenchError(f"{location}: its scripts leave it empty or too deep. Fix them.")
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
            found: list[int] = self.wait(query, faults.MAX_SECONDS)
        except self.error as error:
            if self._page.is_closed() or "crashed" in cause_of(error):
                self.wait(self._open())
                raise faults.TooCostlyError from None
            raise InvalidSelectorError(cause_of(error)) from None
        except TimeoutError:
            self.wait(self._open())
            raise faults.TooCostlyError from None
        return found

    async def _open(self) -> str:
        if self._page:
            await self._page.context.close()
        context = await self.new_context()
        await context.add_init_script(_STILL)
        self._page = await context.new_page()
        await self._page.set_content(self._html, wait_until="domcontentloaded")
        snapshot: str = await self._page.evaluate(_SNAPSHOT, sorted(RECORDED_STATES))
        return snapshot


class LivePage(JudgedPage):
    """The browser's open page. It serves until the next one is made."""

    def __init__(
        self,
        browser: Browser,
        html: str,
        parsed: Tree,
        selectors: Sequence[str],
        parsed_target: int | None,
        location: str,
    ) -> None:
        super().__init__(parsed, browser.record(html, parsed, location), selectors, parsed_target)
        self._browser = browser

    def select(self, selector: str) -> list[int]:
        return self._browser.select(selector)

    def select_standard(self, selector: str) -> list[int]:
        return self._browser.select(selector, standard=True)
