"""One HTTP exchange over a kept-alive connection, bounded in time and size."""

import asyncio
import os
import time
import urllib.request
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import aiohttp
from aiohttp.http import HttpProcessingError

from nevkit import __version__
from nevkit.core.errors import BenchError
from nevkit.inference.engines.http.address import Address, with_scheme
from nevkit.inference.engines.http.keys import Key
from nevkit.sources.certificates import trusted_certificates

MAX_REPLY = 16 * 2**20
CONNECT_TIMEOUT = 4.0


class NoConnectionError(Exception):
    """The connection was refused."""


class BrokenReplyError(Exception):
    """The connection ended before the reply did."""


class HugeReplyError(Exception):
    """The reply is larger than `MAX_REPLY`."""


@dataclass(frozen=True, slots=True)
class Exchange:
    status: int
    headers: Mapping[str, str]
    text: str
    latency_ms: float


class Connections:
    """They follow no redirect, keep no cookie, read no .netrc and log no address."""

    def __init__(self, address: Address, key: Key | None) -> None:
        self._headers = {
            "Accept": "application/json",
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            "User-Agent": f"nev-bench/{__version__}",
        } | ({"Authorization": f"Bearer {key.value}"} if key else {})
        self._address = address
        self._session: aiohttp.ClientSession | None = None

    async def exchange(self, address: Address, body: bytes | None, timeout: float) -> Exchange:
        """POST the body, or GET without one. Raises this module's errors and TimeoutError."""
        session = self._session = self._session or self._open()
        start = time.perf_counter()
        try:
            async with (
                asyncio.timeout(timeout),
                session.request(
                    "GET" if body is None else "POST",
                    address.url,
                    data=body,
                    # Not the session's, which would also go to a proxy.
                    headers=self._headers,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(connect=min(CONNECT_TIMEOUT, timeout / 2)),
                ) as response,
            ):
                data = await _read(response)
        except aiohttp.InvalidURL:
            raise BenchError(f"{address} is not a valid URL. Check it for typing errors.") from None
        except aiohttp.ConnectionTimeoutError:
            raise NoConnectionError("timed out") from None
        except aiohttp.ClientHttpProxyError as error:
            raise NoConnectionError(f"the proxy answered HTTP {error.status}") from None
        except aiohttp.ClientConnectorError as error:
            raise NoConnectionError(_cause(error.os_error)) from None
        except (aiohttp.ClientError, HttpProcessingError, ConnectionError, zlib.error):
            raise BrokenReplyError from None
        latency_ms = (time.perf_counter() - start) * 1000
        return Exchange(
            response.status, response.headers, data.decode("utf-8-sig", "replace"), latency_ms
        )

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    def _open(self) -> aiohttp.ClientSession:
        proxy = _proxy_for(self._address)
        tls = trusted_certificates() if self._address.scheme == "https" else True
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            proxy=proxy,
        )


async def _read(response: aiohttp.ClientResponse) -> bytes:
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > MAX_REPLY:
            raise HugeReplyError
    # Some proxies compress whatever they were asked.
    if response.headers.get("Content-Encoding") == "gzip":
        data = bytearray(zlib.decompressobj(wbits=31).decompress(data, MAX_REPLY + 1))
        if len(data) > MAX_REPLY:
            raise HugeReplyError
    return bytes(data)


def _proxy_for(address: Address) -> str | None:
    if address.is_loopback or urllib.request.proxy_bypass(address.host):
        return None
    proxies = urllib.request.getproxies()
    if not (proxy := proxies.get(address.scheme) or proxies.get("all")):
        return None
    if not with_scheme(proxy).startswith(("http://", "https://")):
        raise BenchError(
            "The proxy named in the environment is not an HTTP proxy. Name one that is, or add "
            f"{address.host} to NO_PROXY."
        )
    return with_scheme(proxy)


def _cause(error: OSError) -> str:
    """The system's own words, which asyncio replaces with the address."""
    if isinstance(error, ConnectionError) and error.errno:
        return os.strerror(error.errno)
    return error.strerror or str(error) or type(error).__name__
