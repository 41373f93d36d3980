"""CLICK, FILL and SELECT on a listed element."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nevkit.browser.chromium import cause_of
from nevkit.browser.script import script
from nevkit.browser.snapshot import StaleError
from nevkit.browser.tab import Tab, guarded
from nevkit.pages.elements import Element
from nevkit.pages.live import Live
from nevkit.pages.roles import CLICKABLE
from nevkit.pages.secrets import Secrets
from nevkit.pages.view import PageView

# The page has settled, so Playwright's own wait for a usable element would only delay a failure.
_AT_ONCE = {"force": True, "timeout": 10_000}
_COVERED = "it is covered or out of reach"
_OPTIONS = """(select, wanted) => {
  const tidy = (text) => text.trim().split(/\\s+/).join(" ");
  const open = [...select.options].filter((option) => !option.matches(":disabled"));
  const having = (key, text) => open.find((option) => tidy(option[key]) === tidy(text));
  const find = (text) => having("label", text) ?? having("text", text) ?? having("value", text);
  const found = (select.multiple && !find(wanted) ? wanted.split(",") : [wanted]).map(find);
  const kept = select.multiple ? [...select.selectedOptions] : [];
  return found.every(Boolean) ? [...kept, ...found].map((option) => option.index) : null;
}"""
_IN_PARENT = """(frame, [x, y]) => {
  const box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth;
  x = box.left + (frame.clientLeft + parseFloat(style.paddingLeft) + x) * scale;
  y = box.top + (frame.clientTop + parseFloat(style.paddingTop) + y) * scale;
  return frame.getRootNode().elementFromPoint(x, y) === frame ? [x, y] : null;
}"""


@dataclass(frozen=True)
class Outcome:
    effect: str
    failure: str | None = None


class _FailedError(Exception):
    """The element does not take the action."""


async def act(tab: Tab, page: Live, element: Element, text: str, secrets: Secrets) -> Outcome:
    """It returns once the page has settled. Raises `BrowserError`."""
    frame: Any = page.placed[element.node].frame.source
    handle = failure = None
    async with guarded(f"a {element.operation}"):
        with suppress(StaleError, tab.error):
            handle = await element.handle()
        has_changed = await tab.begin(frame, handle)
        try:
            if handle is None:
                raise _FailedError("it is no longer on the page")
            # A list that is drawn anew may use the same node for another item.
            if has_changed and not _is_listed(await tab.read(secrets), page, element):
                raise _FailedError("it has changed since it was listed")
            if element.operation == "CLICK":
                await _click(tab, frame, handle, _listed_inside(page, element))
            else:
                await (_fill if element.operation == "FILL" else _select)(handle, text)
        except _FailedError as error:
            failure = str(error)
        except tab.error as error:
            # If the browser is the cause, what follows will say so.
            failure = cause_of(error).removeprefix("Error: ")
    return Outcome(await tab.settle(), failure)


def _is_listed(now: PageView, before: Live, element: Element) -> bool:
    def known_by(page: Any, its: Element) -> object:
        return page.placed[its.node].number, its.role, its.name, its.within

    return known_by(before, element) in (known_by(now.page, its) for its in now.elements)


async def _fill(handle: Any, text: str) -> None:
    if refusal := await handle.evaluate(script("focus"), text):
        raise _FailedError(refusal)
    await handle.fill(text, **_AT_ONCE)


async def _select(handle: Any, text: str) -> None:
    if not (indexes := await handle.evaluate(_OPTIONS, text)):
        raise _FailedError("it has no such option")
    await handle.select_option(index=sorted(set(indexes)), **_AT_ONCE)


def _listed_inside(page: Live, element: Element) -> list[int]:
    """A click on a row must not land on a button in it."""
    inner = element.node.iterdescendants() if element.role == CLICKABLE else ()
    return [page.placed[node].number for node in inner if node in page.listed]


async def _click(tab: Tab, frame: Any, handle: Any, inner: list[int]) -> None:
    mouse = tab.page.mouse
    await mouse.move(*await _aim(frame, handle, inner))
    # Under the pointer an element may move, or swap its picture for one that has yet to load.
    await tab.next_frame()
    await tab.downloads(time.monotonic())
    await mouse.click(*await _aim(frame, handle, inner))


async def _aim(frame: Any, handle: Any, inner: list[int]) -> list[float]:
    point = await handle.evaluate(script("aim"), inner)
    while isinstance(point, list) and frame.parent_frame:
        point = await (await frame.frame_element()).evaluate(_IN_PARENT, point) or _COVERED
        frame = frame.parent_frame
    if not isinstance(point, list):
        raise _FailedError(str(point))
    return point
