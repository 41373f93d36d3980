"""Asking a server until it answers: what is retried, what fails a row and what stops the run."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from nevkit.core.errors import BenchError, UnreachableError, say
from nevkit.core.info import TaskInfo
from nevkit.inference.engines.base import DEFAULT_TIMEOUT, EngineOptions, Job, Reply
from nevkit.inference.engines.http import connections, replies
from nevkit.inference.engines.http.address import Address
from nevkit.inference.engines.http.complaints import Complaint, complaint_in, words_of
from nevkit.inference.engines.http.keys import is_distinctive, key_for, secrets_of, variables_for
from nevkit.inference.engines.http.listing import Listing
from nevkit.inference.engines.http.providers import rule_for
from nevkit.inference.engines.pace import Pace
from nevkit.sources.masking import Mask
from nevkit.sources.retries import is_passing, retry_after

TRIES = {"trouble": 8, "stall": 4, "garbage": 4, "final": 1}
"""How often a row may meet each kind of fault."""
FIRST_BACKOFF, LONGEST_BACKOFF = 0.25, 5.0
LONGEST_PAUSE = 900.0
DOWN_AFTER = 4.0
"""Seconds without a connection after which a server that was up counts as down."""
LOST_ROWS = 4
"""So many rows given up with no sign of life between them stop the run."""
LISTING_TIMEOUT = 4.0


@dataclass
class FaultError(Exception):
    kind: str
    """A key of `TRIES`."""
    error: str
    is_busy: bool = False
    """The server has more requests than it takes."""


@dataclass
class RefusalError(Exception):
    """The server will not answer this request as it is."""

    error: str
    complaint: Complaint
    fix: str


class Client:
    def __init__(self, address: Address, info: TaskInfo, options: EngineOptions) -> None:
        self.address, self.request_format = address, info.request_format
        chat_reply = partial(replies.chat_reply, reply_text=info.reply_text)
        self._read_answer = chat_reply if info.request_format == "chat" else replies.systemone_reply
        self.key = key_for(address, info.request_format, options.api_key)
        secrets = secrets_of(address, self.key)
        self._mask, self._mask_answer = Mask(secrets), Mask(filter(is_distinctive, secrets))
        self.connections = connections.Connections(address, self.key)
        self.timeout = options.timeout or DEFAULT_TIMEOUT
        self.pace = Pace(options.rate_limit)
        self.upsets = 0
        """How many faults there have been that a restart of the server would also cause."""
        self.served = self._lost = 0
        self._down_since: float | None = None
        self._quiet_until = 0.0

    async def ask(self, job: Job, body: bytes, check: Callable[[], Awaitable[None]]) -> Reply:
        """Raises `RefusalError`. `check` runs before each attempt, and may raise as one would."""
        faults: Counter[str] = Counter()
        served_at_start = self.served
        while True:
            served = self.served
            try:
                await check()
                await self.pace.turn()
                exchange = await self._exchange(self.address, body, self.timeout)
                reply = self._read(exchange, job.row.reference["private"])
            except RefusalError:
                self._lost = 0
                raise
            except FaultError as fault:
                # Losing the race for a rate limit that others win is no fault of this row.
                if not fault.is_busy or self.served == served:
                    faults[fault.kind] += 1
                if faults[fault.kind] >= TRIES[fault.kind]:
                    if self.served == served_at_start and not job.failed_before:
                        self._count_loss(fault)
                    return Reply(error=fault.error)
                await asyncio.sleep(_backoff(faults.total()))
            else:
                self.served, self._lost = self.served + 1, 0
                return reply

    async def listing(self, address: Address) -> Listing:
        """Empty if the server has none. A passing fault raises `FaultError`."""
        exchange = await self._exchange(address, None, min(self.timeout, LISTING_TIMEOUT))
        if exchange.status == 401:
            raise self._stop(401, words_of(self._mask(exchange.text)))
        if is_passing(exchange.status):
            raise self._trouble(Complaint(exchange.status, wait=retry_after(exchange.headers)), "")
        if exchange.status != 200:
            return Listing({}, is_absent=exchange.status == 404)
        body = replies.parsed(self._mask_answer(exchange.text))
        if body is None:
            raise FaultError("garbage", "failed (the list of models is not JSON)")
        return Listing.read(body)

    async def first_listing(self, address: Address) -> Listing:
        faults: Counter[str] = Counter()
        while True:
            try:
                await self.pace.turn()
                return await self.listing(address)
            except FaultError as fault:
                faults[fault.kind] += 1
                if faults["stall"] == 3:
                    raise self._down("it takes the connection and sends nothing") from None
                if faults.total() == 5 or fault.kind == "final":
                    return Listing({})
                await asyncio.sleep(FIRST_BACKOFF)

    async def _exchange(
        self, address: Address, body: bytes | None, timeout: float
    ) -> connections.Exchange:
        start = time.monotonic()
        try:
            exchange = await self.connections.exchange(address, body, timeout)
        except connections.NoConnectionError as error:
            self.upsets += 1
            self._down_since = self._down_since or start
            if time.monotonic() - self._down_since >= (DOWN_AFTER if self.served else 0.5):
                raise self._down(self._mask(str(error))) from None
            raise FaultError("trouble", "failed (no connection)") from None
        except connections.BrokenReplyError:
            self.upsets += 1
            raise FaultError("trouble", "failed (the reply was cut short)") from None
        except TimeoutError:
            self.upsets += 1
            raise FaultError("stall", f"failed (no reply within {timeout:g} s)") from None
        except connections.HugeReplyError:
            raise FaultError(
                "final", f"failed (a reply over {connections.MAX_REPLY // 2**20} MiB)"
            ) from None
        self._down_since = None
        return exchange

    def _read(self, exchange: connections.Exchange, private: bool) -> Reply:
        text = self._mask_answer(exchange.text)
        body, wait = replies.parsed(text), retry_after(exchange.headers)
        if (complaint := complaint_in(exchange.status, body, text, wait)) is None:
            return replace(self._answer(body), latency_ms=exchange.latency_ms)
        # A complaint may quote the request.
        detail = "" if private else words_of(self._mask(complaint.text))
        rule = rule_for(complaint)
        if rule.outcome == "retry":
            raise self._trouble(complaint, detail)
        if complaint.status < 400:
            detail = words_of(self._mask(exchange.headers.get("location", "")).partition("?")[0])
        if rule.outcome == "stop":
            raise self._stop(complaint.status, detail, rule.fix)
        if private and complaint.names("max_tokens_exceeded"):
            detail = "max_tokens_exceeded"
        raise RefusalError(_error("refused", complaint.status, detail), complaint, rule.fix)

    def _answer(self, body: Mapping[str, Any] | None) -> Reply:
        if body is None:
            raise FaultError("garbage", "failed (the reply is not JSON)")
        try:
            return self._read_answer(body)
        except replies.UnusableError as error:
            raise FaultError("garbage", str(error)) from None

    def _trouble(self, complaint: Complaint, detail: str) -> FaultError:
        status = complaint.status
        self.upsets += status in (502, 503, 504)
        if (pause := complaint.wait) is not None:
            if pause > LONGEST_PAUSE:
                raise BenchError(
                    f"{self.address} asks for a pause of {pause / 60:,.0f} minutes "
                    f"(HTTP {status}). Run this again after that."
                )
            if pause >= 5 and time.monotonic() > self._quiet_until:
                self._quiet_until = time.monotonic() + pause
                say(f"{self.address} asks for a pause of {pause:.0f} s (HTTP {status}). Waiting.")
            self.pace.hold(pause)
        is_busy = status == 429 or pause is not None
        return FaultError("trouble", _error("failed", status, detail), is_busy)

    def _count_loss(self, fault: FaultError) -> None:
        self._lost += fault.kind in ("trouble", "stall")
        if self._lost > LOST_ROWS:
            fix = {
                "stall": "Raise --timeout or lower --concurrency",
                "trouble": "Wait or set --rate-limit" if fault.is_busy else "Check the server",
            }
            raise UnreachableError(
                f"{self.address} has answered none of the last {self._lost} rows; the last one "
                f"{fault.error.rstrip('.')}. {fix[fault.kind]}, then run this again."
            )

    def _down(self, cause: str) -> UnreachableError:
        fix = "Start the server there"
        if self.request_format != "chat" and self.address.is_loopback:
            fix += f" (kev.serve takes --port {self.address.port}; without it, it listens on 8008)"
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            fix = "If you trust its certificate, name that file in SSL_CERT_FILE"
        return UnreachableError(
            f"Cannot reach {self.address} ({cause}). {fix}, or give another address as the engine."
        )

    def _stop(self, status: int, detail: str, fix: str = "") -> BenchError:
        said = f" ({detail})" if detail else ""
        fix = fix or self._usual_fix(status)
        return BenchError(f"{self.address} answered HTTP {status}{said}. {fix}")

    def _usual_fix(self, status: int) -> str:
        if status < 400:
            return "Redirects are not followed. If you trust that address, give it as the engine."
        if status in (401, 403) and self.key:
            return f"Check that {self.key.name} is valid for this server and model."
        if status in (401, 403):
            ways = [f"set {name}" for name in variables_for(self.address, self.request_format)[:1]]
            ways.append("name its variable with --key-env NAME (api_key=)")
            return f"No key was sent. To send one, {' or '.join(ways)}."
        kind = "an OpenAI-compatible chat" if self.request_format == "chat" else "a System One"
        return f"Check the model's name (--model), and that this is {kind} endpoint."


def _error(outcome: str, status: int, detail: str) -> str:
    return f"{outcome} (HTTP {status})" + (f": {detail}" if detail else "")


def _backoff(faults: int) -> float:
    return min(FIRST_BACKOFF * 2.0 ** max(faults - 1, 0), LONGEST_BACKOFF) * random.uniform(0.6, 1)
