"""The watch on the model behind an address staying the same model."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from nevkit.core.errors import BenchError, MixedError, quoted
from nevkit.inference.engines.http.address import Address
from nevkit.inference.engines.http.client import Client, FaultError
from nevkit.inference.engines.http.listing import Listing


class Watch:
    def __init__(self, client: Client, places: Sequence[Address]) -> None:
        """`places` are those where a list of models may be: the usual one, and a health check."""
        self._client, self._places = client, places
        self._listed_at: Address | None = None
        self._model = ""
        self._checkpoint: Mapping[str, Any] = {}
        self._checked_upsets = 0
        self._checking = asyncio.Lock()

    async def first_listing(self) -> Listing:
        if not self._places:
            return Listing({})
        usual, *others = self._places
        try:
            self._listed_at, listing = usual, await self._client.first_listing(usual)
            for place in others if listing.is_absent else ():
                # Any server may have something else at that path.
                with suppress(FaultError, BenchError):
                    if (found := await self._client.listing(place)).is_partial:
                        self._listed_at, listing = place, found
        finally:
            await self._client.connections.close()
        return listing

    def start(self, model: str, checkpoint: Mapping[str, Any]) -> None:
        self._model, self._checkpoint = model, checkpoint
        self._checked_upsets = self._client.upsets

    async def check(self) -> None:
        """After what may have been a restart, see that the checkpoint is still the same."""
        upsets = self._client.upsets
        if not self._listed_at or not self._checkpoint or self._checked_upsets >= upsets:
            return
        async with self._checking:
            if self._checked_upsets >= upsets:
                return
            upsets = self._client.upsets
            listing = await self._client.listing(self._listed_at)
            now = listing.checkpoint(self._model)
            if now != self._checkpoint and (now or not listing.is_partial):
                raise BenchError(
                    f"{self._change_to(now)} Bring the first one back to go on, or start afresh "
                    "with --overwrite (overwrite=True)."
                )
            self._checked_upsets = upsets

    async def check_at_the_end(self) -> None:
        """Behind a proxy, or on a reload, a checkpoint can change with no fault to show it."""
        if not self._listed_at or not self._checkpoint or not self._client.served:
            return
        try:
            now = (await self._client.listing(self._listed_at)).checkpoint(self._model)
        except (FaultError, BenchError):
            return
        if now and now != self._checkpoint:
            raise MixedError(
                f"{self._change_to(now)} The answers may be of both. Start afresh with "
                "--overwrite (overwrite=True)."
            )

    def _change_to(self, now: Mapping[str, Any]) -> str:
        return (
            f"The model behind {self._client.address} changed during the run, from "
            f"{quoted(self._checkpoint, 200)} to {quoted(now, 200)}."
        )
