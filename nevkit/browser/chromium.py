"""A Chromium with the network blocked."""

import asyncio
import os
import shutil
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any, Self, TypeVar

from nevkit.core.errors import BenchError

T = TypeVar("T")

SETTING = "NEV_BENCH_CHROMIUM"
LOAD_SECONDS, START_SECONDS, CLOSE_SECONDS = 30.0, 120.0, 10.0
INSTALL = "Install the `browser` extra: pip install '.[browser]' in a clone of nev-bench."
ALIKE = {
    "locale": "en-US",
    "timezone_id": "UTC",
    "service_workers": "block",
    "accept_downloads": False,
}
"""Of every context, so that a page looks the same on every machine and leaves nothing behind."""
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NO_WEBRTC = "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"
NOWHERE = "http://blocked.invalid"
"""A proxy that cannot be reached. Unlike a route, it also stops redirects and sockets."""


def check_playwright() -> None:
    try:
        import_module("playwright.async_api")
    except ImportError:
        raise BenchError(f"A browser needs Playwright. {INSTALL}") from None


class Chromium:
    """It lives on a thread of its own, so that it works inside a notebook's event loop and a stuck
    page can be given up.
    """

    resolver_rules = "MAP * ~NOTFOUND"
    """Which host names are never looked up, or stand for a given address."""

    def __init__(self) -> None:
        check_playwright()
        from playwright.async_api import Error

        self.error = Error
        self._playwright: Any = None
        self._chromium: Any = None
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(_report_unless_abandoned)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self.submit(self.start()).result()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.submit(self._finish()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def start(self) -> None:
        from playwright.async_api import async_playwright

        program = os.environ.get(SETTING) or next(filter(None, map(shutil.which, _PROGRAMS)), None)
        rules = f"--host-resolver-rules={self.resolver_rules}"
        try:
            async with asyncio.timeout(START_SECONDS):
                self._playwright = await async_playwright().start()
                # Ctrl-C reaches Playwright's process too, and would look like a crash.
                self._chromium = await self._playwright.chromium.launch(
                    executable_path=program,
                    args=[rules, f"--proxy-server={NOWHERE}", _NO_WEBRTC],
                    handle_sigint=False,
                )
        except (self.error, TimeoutError) as error:
            raise BenchError(
                f"Chromium did not start ({cause_of(error)}). Put `chromium` on PATH, name the "
                f"program in {SETTING}, or run `playwright install chromium`."
            ) from None

    async def stop(self) -> None:
        """Playwright's process takes the browser with it, even when this one is killed."""
        chromium, playwright = self._chromium, self._playwright
        self._chromium = self._playwright = None
        for end in filter(None, (chromium and chromium.close, playwright and playwright.stop)):
            # Once its process has gone, Playwright raises bare exceptions.
            with suppress(Exception):
                await asyncio.wait_for(end(), CLOSE_SECONDS)

    async def _finish(self) -> None:
        await self.stop()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def new_context(self) -> Any:
        """One that can reach nothing."""
        viewport = {"width": 1280, "height": 720}
        context = await self._chromium.new_context(viewport=viewport, offline=True, **ALIKE)
        await context.route("**/*", lambda route: route.abort())
        return context

    def wait(self, job: Coroutine[Any, Any, T], seconds: float | None = None) -> T:
        return self.submit(asyncio.wait_for(job, seconds or LOAD_SECONDS)).result()

    def submit(self, job: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(job, self._loop)


def cause_of(error: Exception) -> str:
    return str(error).partition("\n")[0].split(": ", 1)[-1][:200] or "it took too long"


def _report_unless_abandoned(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A call to a page that was given up fails when the page closes. That is no news."""
    if "never retrieved" not in context["message"]:
        loop.default_exception_handler(context)
