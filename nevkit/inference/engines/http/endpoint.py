"""A model behind an address, and the watch on it staying the same model."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, MixedError, quoted, some
from nevkit.core.row import Row
from nevkit.core.task import Task
from nevkit.inference.engines import settings
from nevkit.inference.engines.base import Engine, EngineOptions, Identity, Job, Replies, Reply
from nevkit.inference.engines.http.address import PATHS, endpoint_of, listing_of
from nevkit.inference.engines.http.client import Client, FaultError
from nevkit.inference.engines.http.listing import Listing, names_weights
from nevkit.inference.engines.overlap import overlap, wait_for
from nevkit.systemone.protocol import SENT

DEFAULT_MODEL = "jev-latest"


class EndpointEngine(Engine):
    def __init__(self, url: str, task: Task, options: EngineOptions) -> None:
        self.task, self.request_format, self.options = task, task.info.request_format, options
        self.address = endpoint_of(url, self.request_format)
        for request_format, path in PATHS.items():
            if request_format != self.request_format and self.address.path.rstrip("/").endswith(
                path
            ):
                raise BenchError(
                    f"{self.address} is a {request_format} endpoint, but {task} "
                    f"needs one that ends in {PATHS[self.request_format]}. Choose another engine "
                    "or config."
                )
        self.remote = None if self.address.is_loopback else self.address.host
        self.client = Client(self.address, self.request_format, options)
        self.model = options.model or (None if self.request_format == "chat" else DEFAULT_MODEL)
        self._listed_at = listing_of(self.address, self.request_format)
        self._checkpoint: Mapping[str, Any] = {}
        self._checked_upsets = 0
        self._checking = asyncio.Lock()

    def settings(self, row: Row) -> Mapping[str, Any]:
        return settings.applied(self.task.info.settings(row), self.options.settings or {})

    def changed_settings(self, row: Row) -> Mapping[str, Any]:
        return settings.departures(self.task.info.settings(row), self.options.settings or {})

    def body(self, row: Row) -> Mapping[str, Any]:
        if self.request_format == "chat":
            return {"model": self.model, "messages": row.request["messages"], **self.settings(row)}
        questions = {
            name: {key: value for key, value in question.items() if key in SENT}
            for name, question in row.request["questions"].items()
        }
        return {"model": self.model, "state": row.request["state"], "questions": questions}

    def identify(self) -> Identity:
        listing = Listing({})
        if self._listed_at:
            try:
                listing = wait_for(self.client.first_listing(self._listed_at))
            finally:
                wait_for(self.client.connections.close())
        self.model = self.options.model or self._default_model(listing)
        self._checkpoint = checkpoint = listing.checkpoint(self.model)
        self._checked_upsets = self.client.upsets
        # A chat server routes by name, and a System One service dates its releases.
        known = names_weights(checkpoint) or (
            bool(checkpoint) if self.request_format == "chat" else "release_date" in checkpoint
        )
        run = checkpoint.get("run")
        # A name that only we chose says nothing of whose model this is.
        listed = self.model if self.model in listing.models else self.address.origin
        return Identity(
            self.request_format,
            self.options.model or (run if isinstance(run, str) else listed),
            self.model,
            checkpoint,
            str(self.address),
            None if known else "the server does not say which checkpoint it has loaded",
        )

    def replies(self, jobs: Iterable[Job]) -> Replies:
        work = (self._ask(job, jsontext.dumps(self.body(job.row)).encode()) for job in jobs)
        try:
            yield from overlap(work, self.options.at_once)
            wait_for(self._check_at_the_end())
        finally:
            wait_for(self.client.connections.close())

    async def _ask(self, job: Job, body: bytes) -> tuple[Job, Reply]:
        return job, await self.client.ask(job, body, self._check)

    async def _check(self) -> None:
        """After what may have been a restart, see that the checkpoint is still the same."""
        if not self._listed_at or not self._checkpoint:
            return
        upsets = self.client.upsets
        if self._checked_upsets >= upsets:
            return
        async with self._checking:
            if self._checked_upsets >= upsets:
                return
            upsets = self.client.upsets
            now = (await self.client.listing(self._listed_at)).checkpoint(str(self.model))
            if now != self._checkpoint:
                raise BenchError(
                    f"{self._change_to(now)} Bring the first one back to go on, or start afresh "
                    "with --overwrite (overwrite=True)."
                )
            self._checked_upsets = upsets

    async def _check_at_the_end(self) -> None:
        """Behind a proxy, or on a reload, a checkpoint can change with no fault to show it."""
        if not self._listed_at or not self._checkpoint or not self.client.served:
            return
        try:
            now = (await self.client.listing(self._listed_at)).checkpoint(str(self.model))
        except (FaultError, BenchError):
            return
        if now and now != self._checkpoint:
            raise MixedError(
                f"{self._change_to(now)} The answers may be of both. Start afresh with "
                "--overwrite (overwrite=True)."
            )

    def _change_to(self, now: Mapping[str, Any]) -> str:
        return (
            f"The model behind {self.address} changed during the run, from "
            f"{quoted(self._checkpoint, 200)} to {quoted(now, 200)}."
        )

    def _default_model(self, listing: Listing) -> str:
        names = [name for name in listing.models if name]
        if self.request_format != "chat":
            return names[0] if names and DEFAULT_MODEL not in names else DEFAULT_MODEL
        if len(names) != 1:
            offer = f" It lists {some(names)}." if names else ""
            raise BenchError(f"Say which model to ask at {self.address}: --model (model=).{offer}")
        return names[0]
