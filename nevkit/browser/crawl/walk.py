"""The walk over one site."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from nevkit.browser.actions import act
from nevkit.browser.crawl.guarded import GuardedTabs
from nevkit.browser.crawl.moves import Candidate, Tried, candidates_on, choose, value_for
from nevkit.browser.crawl.visits import Visit
from nevkit.browser.site import host_of
from nevkit.browser.tab import BrowserError, Tab
from nevkit.core.draws import Draws
from nevkit.pages.live import Live
from nevkit.pages.recorded import Move, Page
from nevkit.pages.view import PageView

MAX_FAILURES = 3
"""In a row. Then something probably covers the page, and the walk starts again."""
MAX_REPEATS = 15
"""Actions in a row that were tried before. Then the walk ends."""


@dataclass
class Walked:
    """What a site's walk has done, in this run and in earlier ones."""

    pages: int = 0
    actions: int = 0
    failed: int = 0
    is_over: bool = False
    asks_password: bool = False
    tried: Tried = field(default_factory=Tried)

    def add(self, visit: Visit) -> None:
        self.pages, self.is_over = self.pages + 1, visit.is_end
        if not visit.position:
            self.asks_password = any(its.input_type == "password" for its in visit.page.controls)
        if visit.move:
            self.actions += 1
            self.failed += visit.move.has_failed
            self.tried.add(visit.move)

    def is_done(self, steps: int) -> bool:
        return self.is_over or self.actions >= steps


class Walk:
    def __init__(self, tabs: GuardedTabs, walked: Walked, save: Callable[[Visit], None]) -> None:
        """`save` also adds the visit to `walked`."""
        self._tabs, self._walked, self._save = tabs, walked, save
        self._start, self._options = tabs.guard.start, tabs.guard.options
        self._secrets = self._options.secrets(self._start.login[1] if self._start.login else "")
        self._delay, self._repeats = 0.0, 0

    async def run(self) -> None:
        """Raises `BrowserError` if the start page cannot be had."""
        self._delay = await self._tabs.guard.delay()
        while not self._walked.is_done(self._options.steps):
            async with self._tabs.tab(self._tabs.guard.site, fresh=True) as tab:
                await self._go_on(tab, await self._open(tab))

    async def _open(self, tab: Tab) -> PageView:
        await asyncio.sleep(self._delay if self._walked.pages else 0)
        self._tabs.stopped = None
        try:
            await tab.go(self._start.url)
        except BrowserError as error:
            if self._tabs.stopped and tab.left_for is None:
                raise BrowserError(f"the start address leads to {self._tabs.stopped}") from None
            raise BrowserError(self._secrets.hide(str(error))) from None
        await tab.settle()
        return await self._read(tab)

    async def _go_on(self, tab: Tab, view: PageView | None) -> None:
        """Until the walk ends, or has to start again."""
        walked, position, failures = self._walked, 0, 0
        while view is not None:
            page = Page.of(view)
            visit = Visit(self._start.url, position, page, None, self._options.seed)
            candidates = await candidates_on(view, page, self._tabs.guard)
            # The address is no part of the seed, so a copy on another port gets the same walk.
            draws = Draws(self._options.seed, walked.actions)
            chosen = choose(candidates, walked.tried, draws) if candidates else None
            is_repeat = chosen is not None and walked.tried.times(chosen)[0] > 0
            is_end = (is_repeat and self._repeats >= MAX_REPEATS) or not (chosen or position)
            is_stuck = chosen is None or (is_repeat and not chosen.href and position > 0)
            is_last = walked.actions >= self._options.steps
            if chosen is None or is_end or is_stuck or is_last or failures >= MAX_FAILURES:
                return self._save(replace(visit, is_end=is_end))
            self._repeats = self._repeats + 1 if is_repeat else 0
            move, view = await self._act(tab, view, chosen, value_for(chosen, page, draws))
            self._save(replace(visit, move=move))
            position, failures = position + 1, failures + 1 if move.has_failed else 0
        return None

    async def _act(
        self, tab: Tab, view: PageView, chosen: Candidate, value: str
    ) -> tuple[Move, PageView | None]:
        """The move, and the page after it unless that cannot be read."""
        assert isinstance(view.page, Live)
        element = view.elements[int(chosen.control.index) - 1]
        await asyncio.sleep(self._delay)
        self._tabs.stopped = tab.left_for = None
        effect, after = "", None
        try:
            outcome = await act(tab, view.page, element, value, self._secrets)
            effect, failure = outcome.effect, outcome.failure
            after = await self._read(tab)
        except BrowserError as error:
            failure = str(error)
        # What a new page was refused is no failure of the action that led to it.
        if self._tabs.stopped and (after is None or after.url == view.url):
            failure = f"the crawl blocked {self._tabs.stopped}"
        effect = self._secrets.hide(f"failed: {failure}") if failure else effect
        return Move(chosen.control, value, effect, self._secrets.hide(chosen.href)), after

    async def _read(self, tab: Tab) -> PageView:
        view = await tab.read(self._secrets)
        if host_of(tab.page.url) is None:
            raise BrowserError("it leads to no page of the site")
        return view
