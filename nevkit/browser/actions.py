"""CLICK, FILL and SELECT on a listed element."""

import time
from dataclasses import dataclass
from typing import Any

from nevkit.browser.chromium import cause_of
from nevkit.browser.script import script
from nevkit.browser.snapshot import StaleError
from nevkit.browser.tab import Tab, guarded
from nevkit.pages.elements import Element
from nevkit.pages.live import Live
from nevkit.pages.roles import CLICKABLE

# The page has settled, so Playwright's own wait for a usable element would only delay a failure.
_AT_ONCE = {"force": True, "timeout": 10_000}
_GONE = "it is no longer on the page"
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


async def act(tab: Tab, page: Live, element: Element, text: str) -> Outcome:
    """It returns once the page has settled. Raises `BrowserError`."""
    frame: Any = page.placed[element.node].frame.source
    failure = None
    async with guarded(f"a {element.operation}"):
        try:
            handle = await element.handle()
            await tab.begin(frame, handle)
            if element.operation == "CLICK":
                await _click(tab, frame, handle, _listed_inside(page, element))
            elif element.operation == "FILL":
                await handle.fill(text, **_AT_ONCE)
            elif indexes := await handle.evaluate(_OPTIONS, text):
                await handle.select_option(index=sorted(set(indexes)), **_AT_ONCE)
            else:
                failure = "it has no such option"
        except (StaleError, _FailedError) as error:
            failure = _GONE if isinstance(error, StaleError) else str(error)
        except tab.error as error:
            # If the browser is the cause, what follows will say so.
            failure = cause_of(error).removeprefix("Error: ")
    return Outcome(await tab.settle(), failure)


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
