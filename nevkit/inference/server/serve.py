"""Starting the server: its checks, its identity and its threads."""

import asyncio
import gc
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from nevkit.core import jsontext, registry
from nevkit.core.errors import BenchError, quoted, say
from nevkit.inference.engines.base import Engine, EngineOptions, Identity, Reply
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.engines.http.address import Address
from nevkit.inference.engines.http.keys import checked_key
from nevkit.inference.server.requests import Asked
from nevkit.inference.server.responses import response_to
from nevkit.inference.server.routes import Routes, encoded
from nevkit.inference.server.worker import Worker
from nevkit.systemone.protocol import UNDATED
from nevkit.systemone.temperature import HIGHEST, LOWEST

KEY_VARIABLE = "NEV_BENCH_SERVE_KEY"
_IDLE_CONNECTION = 75.0
_BACKLOG = 1024
_OBJECTS_PER_COLLECTION = 20_000


@dataclass(frozen=True)
class Serving:
    host: str = "127.0.0.1"
    port: int = 8009
    temperature: float = 1.0
    max_queue: int = 64
    """Requests that wait or are being answered."""
    key: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise BenchError(f"--port is {self.port}. Give 1 to 65535, or 0 for any free port.")
        # The ends of `calibrate`'s search come back from logarithms.
        if not LOWEST <= round(self.temperature, 9) <= HIGHEST:
            raise BenchError(
                f"--temperature is {self.temperature:g}. Give the one that `calibrate` found, "
                f"from {LOWEST:g} to {HIGHEST:g}."
            )
        if self.max_queue < 1:
            raise BenchError(f"--max-queue is {self.max_queue}. Give a whole number from 1.")
        if self.key is None and not Address("http", self.host, self.port, "").is_loopback:
            raise BenchError(
                f"To listen on {quoted(self.host)}, beyond this machine, the server needs a key. "
                f"Export one as {KEY_VARIABLE}, or name its variable with --key-env NAME."
            )


def engine_to_serve(name: str, options: EngineOptions) -> Engine:
    benchmarks = map(registry.benchmark, registry.BENCHMARKS)
    tasks = [(b, t) for b in benchmarks for t in b.tasks if t.info.request_format == "systemone"]
    owners = [(b, t) for b, t in tasks if name.strip() in b.baselines(t)]
    for benchmark, task in owners:
        if benchmark.baselines(task)[name.strip()].briefing:
            raise BenchError(
                f"{quoted(name)} reads more of {benchmark.name}'s rows than their requests, so it "
                "cannot be served. Use it with `nev-bench run`."
            )
    return choose_engine(name, (owners or tasks)[0][1], options)


def serve(engine: Engine, serving: Serving, options: EngineOptions) -> None:
    """Until the process is interrupted."""
    key = None if serving.key is None else checked_key("the server's key", serving.key).value
    # Before the model loads, so that a port in use is found at once.
    with _bound(serving) as listener:
        identity = engine.identify()
        name = identity.model or identity.engine

        def respond(asked: Asked, reply: Reply) -> bytes:
            return encoded(response_to(asked.questions, reply, name, serving.temperature))

        worker = Worker(engine, respond, serving.max_queue, options.at_once)
        listing = {"models": [_described(name, identity, serving.temperature, options)]}
        # Requests make many short-lived objects and no cycles, which the collector walks in vain.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        with _listening(listener, Routes(worker, listing, key)):
            address = Address("http", serving.host, listener.getsockname()[1], "/v1/systemone")
            say(f"Serving {name} at {address}{', with a key' if key else ''}. Ctrl-C stops it.")
            worker.work()


def _described(
    name: str, identity: Identity, temperature: float, options: EngineOptions
) -> dict[str, Any]:
    """`run` is kev.serve's word for the checkpoint. It is left out where that is not known."""
    facts = jsontext.dumps([identity.checkpoint, identity.code, options.settings or {}])
    digest = jsontext.digest(facts)[:16]
    # Another server may change its checkpoint at any time.
    is_known = not identity.doubt and identity.engine != "systemone"
    return {
        "name": name,
        "description": f"{name} ({identity.engine}), served by nev-bench",
        "release_date": UNDATED,
        **({"run": name, "digest": digest} if is_known else {"version": digest}),
        "temperature": temperature,
    }


def _bound(serving: Serving) -> socket.socket:
    family = socket.AF_INET6 if ":" in serving.host else socket.AF_INET
    try:
        return socket.create_server((serving.host, serving.port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        raise BenchError(
            f"Cannot listen on {quoted(serving.host)}, port {serving.port} "
            f"({getattr(error, 'strerror', error)}). Choose another --port or --host."
        ) from None


@contextmanager
def _listening(listener: socket.socket, routes: Routes) -> Iterator[None]:
    # aiohttp would log a traceback, with the client's bytes, for each request that is not HTTP.
    silent = logging.Logger("nev-bench serve", logging.CRITICAL)

    async def start() -> web.ServerRunner:
        server = web.Server(
            routes.handle,
            handler_cancellation=True,
            access_log=None,
            logger=silent,
            keepalive_timeout=_IDLE_CONNECTION,
        )
        runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=_BACKLOG).start()
        return runner

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="nev-bench serve", daemon=True).start()
    runner = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
