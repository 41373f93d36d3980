"""A Chromium with the network blocked."""

import asyncio
import os
import shutil
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar

from nevkit.core.errors import BenchError

T = TypeVar("T")

SETTING = "NEV_BENCH_CHROMIUM"
LOAD_SECONDS = 30.0
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Requests are refused one by one as well; these stop what bypasses that, such as sockets.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


class Chromium:
    """It lives on a thread of its own, so that it works inside a notebook's event loop and a stuck
    page can be given up.
    """

    def __init__(self) -> None:
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            raise BenchError(
                "A browser needs Playwright. Install the `browser` extra: "
                "pip install '.[browser]' in a clone of nev-bench."
            ) from None
        self.error = Error
        self._playwright: Any = None
        self._chromium: Any = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        program = os.environ.get(SETTING) or next(filter(None, map(shutil.which, _PROGRAMS)), None)
        try:
            self._playwright = self.wait(async_playwright().start())
            launch = self._playwright.chromium.launch(executable_path=program, args=_NO_NETWORK)
            self._chromium = self.wait(launch, 4 * LOAD_SECONDS)
        except (Error, TimeoutError) as error:
            self.close()
            raise BenchError(
                f"Chromium did not start ({cause_of(error)}). Put `chromium` on PATH, name the "
                f"program in {SETTING}, or run `playwright install chromium`."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._chromium:
            with suppress(self.error, TimeoutError):
                self.wait(self._chromium.close())
        if self._playwright:
            self.wait(self._playwright.stop())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def new_context(self) -> Any:
        """One that looks the same on every machine, and can reach nothing."""
        context = await self._chromium.new_context(
            viewport={"width": 1280, "height": 720},
            locale="en-US",
            timezone_id="UTC",
            offline=True,
            service_workers="block",
            accept_downloads=False,
        )
        await context.route("**/*", lambda route: route.abort())
        return context

    def wait(self, job: Coroutine[Any, Any, T], seconds: float | None = None) -> T:
        limited = asyncio.wait_for(job, seconds or LOAD_SECONDS)
        return asyncio.run_coroutine_threadsafe(limited, self._loop).result()


def cause_of(error: Exception) -> str:
    return str(error).partition("\n")[0].split(": ", 1)[-1][:200] or "it took too long"
