"""Playing a flow."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from nevkit.browser.endings import phrases_of
from nevkit.browser.episode import Assignment, Episode, Goal
from nevkit.browser.site import Site, host_of
from nevkit.browser.tab import Tab
from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Row
from nevkit.pages.secrets import Secrets

SECRET_PREFIX = "NEV_BENCH_SECRET_"
"""A flow can name no other variable, so someone else's flow cannot type your keys into a page."""


class _Request(msgspec.Struct):
    start: Annotated[str, msgspec.Meta(pattern="^(?i:https?)://")]
    hosts: list[str]
    dialogs: Literal["dismiss", "accept"]
    inputs: dict[str, str]
    secrets: list[str]
    steps: Annotated[list[tuple[str, str]], msgspec.Meta(min_length=1)]
    check: dict[str, Any]


class FlowEpisode(Episode):
    def __init__(self, row: Row, folder: Path | None) -> None:
        try:
            self._request = request = msgspec.convert(row.request, _Request)
        except msgspec.ValidationError as error:
            raise BenchError(
                f"The request of {quoted(row.id)} is not a flow ({error}). Keep it as loaded."
            ) from None
        if folder and not folder.is_dir():
            raise BenchError(f"{folder}: the site's folder has gone. Load the flows again.")
        self.id, self.phrases = row.id, phrases_of(row.reference["check"])
        self.n_steps = len(request.steps)
        host, accepts = str(host_of(request.start)), request.dialogs == "accept"
        self.site = Site(host, folder, tuple(request.hosts), accepts)
        self._secret_inputs = {name: _secret(name, row.id) for name in request.secrets}
        self.secrets = Secrets(self._secret_inputs)

    async def start(self, tab: Tab) -> Assignment:
        await tab.go(self._request.start)
        goals = [Goal(*self.secrets.hide_all(step)) for step in self._request.steps]
        return Assignment(goals, self._request.inputs | self._secret_inputs)


def _secret(name: str, id: str) -> str:
    if not (value := os.environ.get(variable := SECRET_PREFIX + name.upper())):
        raise BenchError(f"The flow {quoted(id)} needs the secret {quoted(name)}. Set {variable}.")
    return value
