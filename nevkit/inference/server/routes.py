"""The HTTP side: who may ask, the two routes, and the status of each fault."""

import asyncio
import hmac
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.http import HttpProcessingError

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.inference.engines.http.address import parse_address
from nevkit.inference.server.requests import MAX_BODY, StatusError, read_request
from nevkit.inference.server.worker import Worker

BODY_TIMEOUT = 30.0
_METHODS = {"/v1/systemone": ("POST",), "/v1/models": ("GET", "HEAD")}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Routes:
    def __init__(self, worker: Worker, listing: Mapping[str, Any], key: str | None) -> None:
        self._worker, self._listing = worker, encoded(listing)
        self._key = key and key.encode()

    async def handle(self, request: web.BaseRequest) -> web.Response:
        try:
            outcome = await self._outcome(request)
        except StatusError as error:
            return _failed(error, request)
        if isinstance(outcome, StatusError):
            return _failed(outcome, request)
        return web.Response(body=outcome, content_type="application/json")

    async def _outcome(self, request: web.BaseRequest) -> bytes | StatusError:
        self._admit(request.headers)
        if (methods := _METHODS.get(request.path)) is None:
            raise StatusError(404, "The routes are POST /v1/systemone and GET /v1/models.")
        if request.method not in methods:
            raise StatusError(405, f"This route takes {methods[0]}.")
        if request.method != "POST":
            return self._listing
        data = await _body(request)
        if self._worker.is_full:
            raise StatusError(503, "The queue is full. Ask again in a moment.")
        return await self._worker.submit(read_request(data))

    def _admit(self, headers: Mapping[str, str]) -> None:
        if self._key:
            scheme, _, given = headers.get("Authorization", "").partition(" ")
            sent = given.strip().encode(errors="replace")
            if not (hmac.compare_digest(sent, self._key) and scheme.lower() == "bearer"):
                raise StatusError(401, "Send the server's key as `Authorization: Bearer …`.")
        # A tunnel, or a web page whose name leads to loopback, comes from beyond this machine.
        elif not _is_local(headers.get("Host", "localhost")[:300]):
            raise StatusError(403, "Without a key, this server answers only to loopback's names.")


def encoded(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return jsontext.encoded(value)


async def _body(request: web.BaseRequest) -> bytes:
    too_large = f"The body is over the limit of {MAX_BODY // 2**20} MiB."
    if (request.content_length or 0) > MAX_BODY:
        raise StatusError(413, too_large)
    data, content = bytearray(), request.content
    try:
        if content.is_eof() and "Content-Encoding" not in request.headers:
            data += content.read_nowait()
        else:
            if request.headers.get("Expect", "").lower() == "100-continue":
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            async with asyncio.timeout(BODY_TIMEOUT):
                while len(data) <= MAX_BODY and (chunk := await content.readany()):
                    data += chunk
    except TimeoutError:
        raise StatusError(408, f"The body did not arrive within {BODY_TIMEOUT:g} s.") from None
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        raise StatusError(400, "The body is cut off, or not encoded as its headers say.") from None
    if len(data) > MAX_BODY:
        raise StatusError(413, too_large)
    return bytes(data)


def _failed(error: StatusError, request: web.BaseRequest) -> web.Response:
    allowed = {"Allow": ", ".join(_METHODS[request.path])} if error.status == 405 else None
    return web.Response(
        status=error.status,
        body=encoded({"detail": error.detail}),
        content_type="application/json",
        headers=allowed or _HEADERS.get(error.status),
    )


@lru_cache(16)
def _is_local(host: str) -> bool:
    try:
        return parse_address(f"http://{host}").is_loopback
    except BenchError:
        return False
