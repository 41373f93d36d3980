"""Reading a Playwright page as it is on the screen now.

It is written once, for both of Playwright's interfaces: with the sync one, no `await` ever waits.
"""

import inspect
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from lxml.etree import _Element as Node

from nevkit.browser.chromium import cause_of
from nevkit.browser.script import script
from nevkit.core.errors import BenchError, quoted
from nevkit.pages.content import content_of
from nevkit.pages.copies import ABSENT, MAX_NODES, Copy, Look, UnreadableError, read_copy
from nevkit.pages.html import MAX_DEPTH
from nevkit.pages.live import Live
from nevkit.pages.names import tidy
from nevkit.pages.reader import read_elements
from nevkit.pages.rendered import Frame
from nevkit.pages.secrets import Secrets
from nevkit.pages.view import PageView

T = TypeVar("T")

MAX_FRAME_DEPTH = 8
_LIMITS = {
    "flags": {name: int(flag) for name, flag in Look.__members__.items()},
    "maxNodes": MAX_NODES,
    "maxDepth": MAX_DEPTH,
}
_FIND = """(number) => {
  const element = window[Symbol.for("nev-bench elements")]?.elements.get(number)?.deref();
  return element?.isConnected ? element : null;
}"""


class StaleError(BenchError):
    """An element that has left the page since it was listed."""


def check_page(page: object) -> None:
    if not hasattr(page, "main_frame"):
        raise BenchError(
            f"page: {quoted(page, 60)} is not a Playwright page. Pass what new_page() returns, or "
            "pass markup as html=. An address is not fetched."
        )


def as_page_is(page: Any, job: Coroutine[Any, Any, T]) -> T | Coroutine[Any, Any, T]:
    """For an async page the job itself, and for a sync one its result."""
    if inspect.iscoroutinefunction(page.title):
        return job
    try:
        job.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise AssertionError("A sync page made a job wait.")


async def read_live_page(page: Any, secrets: Secrets, limit: int | None = None) -> PageView:
    """Of more than `limit` controls, those in the viewport are kept first, then the earliest."""
    from playwright.async_api import Error

    try:
        await _mark_listeners(page)
        top = await _copy(page.main_frame, 0)
    except Error as error:
        raise UnreadableError(
            f"The page cannot be read ({secrets.hide(cause_of(error))}). Pass it open and loaded."
        ) from None
    live = Live(top, secrets)
    kept = set(sorted(live.listed, key=lambda n: Look.IN_VIEW not in live.placed[n].look)[:limit])
    elements = read_elements(live, filter(kept.__contains__, live.listed))
    find_handle = partial(_handle, page, live)
    for element in elements:
        element.find_selector, element.find_handle = None, find_handle
    title = tidy(secrets.hide(top.copy.title))
    return PageView(elements, content_of(live), title, page.url, live)


async def _done(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


async def _mark_listeners(page: Any) -> None:
    from playwright.async_api import Error

    frames = page.frames
    for target in (page, *frames[1:]):
        # Only Chromium has sessions, and of its frames only those in a process of their own.
        with suppress(Error):
            session = await _done(page.context.new_cdp_session(target))
            for where in await _worlds(session) if frames[1:] else [{}]:
                marking = {"expression": script("listeners"), "includeCommandLineAPI": True}
                with suppress(Error):
                    await _done(session.send("Runtime.evaluate", marking | where))
            await _done(session.detach())


async def _worlds(session: Any) -> list[dict[str, int]]:
    """A listener shows only to the scripts of its own frame."""
    found: list[Any] = []
    session.on("Runtime.executionContextCreated", lambda event: found.append(event["context"]))
    await _done(session.send("Runtime.enable"))
    return [{"contextId": its["id"]} for its in found if its.get("auxData", {}).get("isDefault")]


async def _copy(frame: Any, depth: int) -> Frame:
    from playwright.async_api import Error

    copy, inner = read_copy(await _done(frame.evaluate(script("copy"), _LIMITS))), {}
    for number in _shown_frames(copy) if depth < MAX_FRAME_DEPTH else ():
        # A frame may go at any moment, and the rest of the page is still there.
        with suppress(Error, StaleError):
            holder = await _find(frame, number)
            child = await _done(holder.content_frame())
            await _done(holder.dispose())
            # One that has not begun to load would never answer.
            if child is not None and child.url not in ("", "chrome-error://chromewebdata/"):
                inner[number] = await _copy(child, depth + 1)
    return Frame(copy, inner, frame)


def _shown_frames(copy: Copy) -> Iterator[int]:
    for node in copy.nodes:
        if node.tag in ("iframe", "frame") and not node.look & (ABSENT | Look.FAINT):
            yield node.number


def _handle(page: Any, live: Live, node: Node) -> Any:
    return as_page_is(page, _find(live.placed[node].frame.source, live.placed[node].number))


async def _find(frame: Any, number: int) -> Any:
    found = None if frame.is_detached() else await _done(frame.evaluate_handle(_FIND, number))
    if found is None or (element := found.as_element()) is None:
        raise StaleError("The element is no longer on the page. Call step() again.")
    return element
