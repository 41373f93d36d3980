"""`nev-bench serve` against a bare aiohttp handler that only parses each request, and its memory.

Each server has a process of its own. The load comes from this one, over raw kept-alive sockets,
so that it costs little beside either.
"""

import asyncio
import json
import random
import socket
import sys
import time
from pathlib import Path

from aiohttp import web

from nevkit.systemone.baselines import answer_first
from perf.timing import report
from tools.fixtures.served import served

CONNECTIONS, REQUESTS, ROUNDS, SOAK, BYTES = 16, 4000, 5, 20_000, 14_000


def step(n_elements: int = 60) -> bytes:
    """Shaped like nev-bench's: a page's elements, and a target to choose among them."""
    elements = [{"index": n, "role": "link", "name": f"Result {n}"} for n in range(n_elements)]
    asking = {"step": "Open the third result", "question": "Which element?"}
    choices = {
        "operation": dict.fromkeys(["CLICK", "FILL", "SELECT", "BLOCKED"], "Do just that."),
        "click_target": {str(n): f'link "Result {n}" in the list' for n in range(n_elements)},
    }
    questions = {
        name: {"type": "choice", "instructions": asking, "criteria": criteria}
        for name, criteria in choices.items()
    } | {"done": {"type": "noul", "instructions": "Is it open?"}}
    return padded({"elements": elements}, questions)


def item(n_sources: int = 9) -> bytes:
    """Shaped like web4's: a small state, and three questions on each source."""
    questions = {}
    for n in range(n_sources):
        source = {"id": f"source-{n}", "what": "What it shows. " * 9, "tags": ["a", "b", "c"]}
        asking = {"instructions": {"question": "A question of some length? " * 3, "source": source}}
        levels = ["hidden: not shown", "minor: low on the page", "standard", "featured"]
        questions[f"relevance:{n}"] = {"type": "noul", **asking}
        questions[f"salience:{n}"] = {"type": "score", **asking, "criteria": levels}
        components = dict.fromkeys(["card", "list", "banner"], "When this one fits best. " * 2)
        questions[f"component:{n}"] = {"type": "choice", **asking, "criteria": components}
    return padded({"device": "desktop"}, questions)


def padded(state: dict[str, object], questions: object) -> bytes:
    body = {"model": "m", "state": state, "questions": questions}
    state["text"] = ""
    state["text"] = ("Some words of a page. " * BYTES)[: BYTES - len(json.dumps(body))]
    return json.dumps(body).encode()


SHAPES = {"a step with 60 elements": step(), "27 small questions": item()}
READY = [answer_first(json.loads(body)) for body in SHAPES.values()]


def nothing(request: dict[str, dict[str, object]]) -> object:
    """The engine. The server still checks every answer, and writes it out."""
    return READY["operation" not in request["questions"]]


def bare() -> None:
    async def parse(request: web.Request) -> web.Response:
        await request.json()
        return web.json_response({})

    app = web.Application()
    app.router.add_post("/v1/systemone", parse)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"Bare at http://127.0.0.1:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
    web.run_app(app, sock=listener, access_log=None, print=None)


def posted(body: bytes) -> bytes:
    head = f"POST /v1/systemone HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


async def load(port: int, requests: list[tuple[bytes, int | None]]) -> None:
    """Each request with the status that it must get. After one with None, the client hangs up."""
    waiting = iter(requests)

    async def connection() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for data, status in waiting:
            writer.write(data)
            if status is None:
                writer.close()
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                continue
            head = await reader.readuntil(b"\r\n\r\n")
            assert int(head[9:12]) == status, head
            await reader.readexactly(int(head.partition(b"Content-Length: ")[2].split()[0]))
        writer.close()

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))


def rate(port: int, body: bytes) -> float:
    requests, start = [(posted(body), 200)] * REQUESTS, time.perf_counter()
    asyncio.run(load(port, requests))
    return REQUESTS / (time.perf_counter() - start)


def mixed(count: int) -> list[tuple[bytes, int | None]]:
    """A tenth of them malformed or cut off."""
    body, draw = step(), random.Random(0)
    whole = posted(body)
    bad = [
        (posted(body[:9000]), 400),
        (posted(body.replace(b'"noul"', b'"what"')), 422),
        (posted(b"\xff" + body), 400),
        (whole[:9000], None),
        (whole[:30], None),
        (whole, None),
    ]
    return [draw.choice(bad) if number % 10 == 0 else (whole, 200) for number in range(count)]


def resident_mib(pid: int) -> float:
    """On Linux."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024


def main() -> bool:
    floor_command = [sys.executable, "-c", "from perf.serve_rate import bare; bare()"]
    with (
        served(command=floor_command) as floor,
        served("--engine", "perf.serve_rate:nothing") as ours,
    ):
        met = []
        for shape, body in SHAPES.items():
            rounds = [(rate(floor.port, body), rate(ours.port, body)) for _ in range(ROUNDS)]
            bare_rate, our_rate = map(max, zip(*rounds, strict=True))
            print(f"{shape}, {len(body):,} bytes: {our_rate:,.0f} a second; bare {bare_rate:,.0f}")
            met.append(report("share of the bare rate", our_rate / bare_rate, at_least=0.5))
        asyncio.run(load(ours.port, mixed(SOAK // 10)))
        before = resident_mib(ours.process.pid)
        asyncio.run(load(ours.port, [*mixed(SOAK), (posted(step()), 200)]))
        after = resident_mib(ours.process.pid)
        print(f"{before:.1f} MiB before {SOAK:,} more requests, and {after:.1f} MiB after")
    return report("memory, as a multiple of that before", after / before, at_most=1.05) and all(met)


if __name__ == "__main__":
    sys.exit(not main())
