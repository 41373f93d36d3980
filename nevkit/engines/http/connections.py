"""One HTTP exchange over a kept-alive connection, bounded in time and size."""

import asyncio
import os
import ssl
import time
import urllib.request
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from nevkit import __version__
from nevkit.engines.http.address import Address
from nevkit.engines.http.keys import Key
from nevkit.errors import BenchError

MAX_REPLY = 16 * 2**20
CONNECT_TIMEOUT = 4.0


class NoConnectionError(Exception):
    """Nobody took the call."""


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
    """httpx's bare transports: they follow no redirect, read no .netrc and log no address.

    Each holds one connection, because httpx's own pool slows down as it grows.
    """

    def __init__(self, address: Address, key: Key | None) -> None:
        self._headers = {
            "Accept": "application/json",
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            "User-Agent": f"nev-bench/{__version__}",
        } | ({"Authorization": f"Bearer {key.value}"} if key else {})
        self._proxy = _proxy_for(address)
        # Loading the certificates takes longer than many a whole request.
        secure = address.scheme == "https"
        self._tls = (
            httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self._idle: list[httpx.AsyncHTTPTransport] = []
        self._all: list[httpx.AsyncHTTPTransport] = []

    async def exchange(self, address: Address, body: bytes | None, timeout: float) -> Exchange:
        """POST the body, or GET without one. Raises this module's errors and TimeoutError."""
        transport = self._idle.pop() if self._idle else self._open()
        try:
            request = httpx.Request(
                "GET" if body is None else "POST",
                address.url,
                headers=self._headers,
                content=body,
                extensions={"timeout": {"connect": min(CONNECT_TIMEOUT, timeout / 2)}},
            )
            start = time.perf_counter()
            async with asyncio.timeout(timeout):
                response = await transport.handle_async_request(request)
                try:
                    data = await _read(response)
                finally:
                    await response.aclose()
        except httpx.InvalidURL:
            raise BenchError(f"{address} is not a valid URL. Check it for typing errors.") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise NoConnectionError(_cause(error)) from None
        except (httpx.TransportError, ssl.SSLError, zlib.error):
            raise BrokenReplyError from None
        finally:
            self._idle.append(transport)
        latency_ms = (time.perf_counter() - start) * 1000
        text = data.decode("utf-8-sig", "replace")
        return Exchange(response.status_code, response.headers, text, latency_ms)

    async def close(self) -> None:
        transports, self._all, self._idle = self._all, [], []
        for transport in transports:
            await transport.aclose()

    def _open(self) -> httpx.AsyncHTTPTransport:
        try:
            transport = httpx.AsyncHTTPTransport(verify=self._tls, proxy=self._proxy)
        except (ValueError, ImportError, httpx.InvalidURL):
            raise BenchError(
                "The proxy named in the environment cannot be used. Give an http:// proxy, "
                "or install httpx[socks] for a SOCKS one."
            ) from None
        self._all.append(transport)
        return transport


async def _read(response: httpx.Response) -> bytes:
    data = bytearray()
    async for chunk in response.aiter_raw():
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
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _cause(error: BaseException) -> str:
    """The system's own words, which lie at the bottom of a chain of wrappers."""
    if isinstance(error, httpx.ConnectTimeout):
        return "timed out"
    while below := error.__cause__ or error.__context__:
        error = below.exceptions[0] if isinstance(below, BaseExceptionGroup) else below
        if isinstance(error, ConnectionError) and error.errno:
            return os.strerror(error.errno)
        if isinstance(error, OSError) and error.strerror:
            return error.strerror
    return str(error) or type(error).__name__
