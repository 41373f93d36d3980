"""A site's robots.txt, fetched as RFC 9309 says."""

import socket
from collections.abc import Mapping
from importlib import import_module
from typing import Any
from urllib.parse import urljoin, urlsplit

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult

from nevkit import __version__
from nevkit.browser import chromium
from nevkit.browser.crawl.addresses import Addresses
from nevkit.browser.site import Site, host_of
from nevkit.browser.tab import BrowserError
from nevkit.core.errors import BenchError
from nevkit.sources.certificates import trusted_certificates

AGENT = "nev-bench"
PRODUCT = f"{AGENT}/{__version__}"
MAX_BYTES = 500 * 2**10
MAX_REDIRECTS = 5


def check_protego() -> None:
    try:
        import_module("protego")
    except ImportError:
        raise BenchError(f"Reading robots.txt needs Protego. {chromium.INSTALL}") from None


class _Known(AbstractResolver):
    def __init__(self, addresses: Addresses) -> None:
        self._addresses = addresses

    async def resolve(self, host: str, port: int = 0, family: Any = 0) -> list[ResolveResult]:
        if host not in self._addresses:
            raise OSError(f"{host} is no host of the site")
        return [
            ResolveResult(
                hostname=host, host=ip, port=port, proto=0, flags=socket.AI_NUMERICHOST,
                family=socket.AF_INET6 if ":" in ip else socket.AF_INET,
            )
            for ip in self._addresses[host]
        ]  # fmt: skip

    async def close(self) -> None:
        pass


async def read_robots(url: str, site: Site, addresses: Addresses, login: Mapping[str, str]) -> Any:
    """Protego's rules for the origin of `url`. `login` is headers for the site's own host.

    Raises `BrowserError` if they cannot be known, for then nothing may be asked.
    """
    from protego import Protego

    connector = aiohttp.TCPConnector(resolver=_Known(addresses), ssl=trusted_certificates())
    timeout = aiohttp.ClientTimeout(total=chromium.LOAD_SECONDS)
    try:
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
            data = await _fetch(session, urljoin(url, "/robots.txt"), site, login)
    except aiohttp.ClientConnectorError as error:
        cause = error.os_error
        is_refused = isinstance(cause, ConnectionRefusedError)
        why = (
            "the connection was refused" if is_refused else str(cause) or "it closed the connection"
        )
        raise BrowserError(f"the site cannot be reached ({why})") from None
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        raise _unreadable(chromium.cause_of(error)) from None
    return Protego.parse(data[:MAX_BYTES].decode("utf-8-sig", "replace"))


async def _fetch(
    session: aiohttp.ClientSession, url: str, site: Site, login: Mapping[str, str]
) -> bytes:
    for _ in range(MAX_REDIRECTS + 1):
        headers = {"User-Agent": PRODUCT, **(login if host_of(url) == site.host else {})}
        async with session.get(url, headers=headers, allow_redirects=False) as response:
            if response.status >= 500 or response.status == 429:
                raise _unreadable(f"it answers HTTP {response.status}")
            if response.status < 300:
                data = b""
                while len(data) < MAX_BYTES and (chunk := await response.content.readany()):
                    data += chunk
                return data
            if response.status >= 400 or "Location" not in response.headers:
                break
            url = urljoin(url, response.headers["Location"])
            if urlsplit(url).scheme not in ("http", "https") or not site.allows(url):
                raise BrowserError(f"its robots.txt leads to another host, {host_of(url)}")
    return b""


def _unreadable(cause: str) -> BrowserError:
    return BrowserError(f"its robots.txt cannot be read ({cause})")
