"""How a crawl walks, and which of its guards are lifted."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import msgspec

from nevkit.browser.crawl.starts import named_host
from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import Option, as_names, at_least, checked
from nevkit.pages.secrets import Secrets
from nevkit.sources.jsonfiles import read_json

_SHORTEST_TOKEN = 16
"""A shorter value in a saved login is a setting, such as a language, and is not masked."""


def _delay(given: Any) -> float:
    seconds: float = Option("delay", float, help="seconds").check(given)
    if not 0 <= seconds < math.inf:
        raise BenchError(f"delay is {quoted(given)}. Give 0 or more seconds.")
    return seconds


def _hosts(given: Any) -> tuple[str, ...]:
    names = [name.strip() for its in as_names(given) for name in its.split(",")]
    if wrong := [name for name in names if not named_host(name)]:
        raise BenchError(
            f"allow_hosts: {quoted(wrong[0])} is not a host. Name each in full, such as "
            "cdn.example.com or localhost:5173."
        )
    return tuple(str(named_host(name)) for name in names)


class _Stored(msgspec.Struct):
    name: str
    value: str


class _Origin(msgspec.Struct, rename="camel"):
    origin: str
    local_storage: list[_Stored] = []


class _Login(msgspec.Struct):
    cookies: list[_Stored]
    origins: list[_Origin] = []


def _login(given: Any) -> Mapping[str, Any]:
    """No message quotes it."""
    location = "storage_state"
    if isinstance(given, str | os.PathLike):
        location = location if "{" in os.fspath(given) else os.fspath(given)
        given = read_json(Path(given).expanduser(), location)
    try:
        msgspec.convert(given, _Login)
    except msgspec.ValidationError as error:
        raise BenchError(
            f"{location}: not Playwright's saved login state ({error}). Save one with "
            "`playwright open --save-storage=login.json URL`."
        ) from None
    return dict(given)


OPTIONS = (
    Option("steps", int, help="actions on each site", default=50, convert=at_least(1, "steps")),
    Option("seed", int, help="the seed of the walks", default=0),
    Option("delay", float, help="seconds between actions", default=1.0, convert=_delay),
    Option("storage_state", Path, help="Playwright's saved login state", convert=_login),
    Option("allow_hosts", help="more hosts that it may reach, with commas", convert=_hosts),
    Option("allow_private", bool, help="let a public site use private addresses"),
    Option("allow_writes", bool, help="send POST and all other requests, and open WebSockets"),
    Option("allow_risky", bool, help="also use the controls that delete, pay or sign out"),
    Option("ignore_robots", bool, help="do not read robots.txt"),
)


@dataclass(frozen=True)
class CrawlOptions:
    steps: int
    seed: int
    delay: float
    storage_state: Mapping[str, Any] | None = field(default=None, repr=False)
    allow_hosts: tuple[str, ...] = ()
    allow_private: bool = False
    allow_writes: bool = False
    allow_risky: bool = False
    ignore_robots: bool = False

    @classmethod
    def of(cls, given: Mapping[str, object]) -> Self:
        defaults = {its.name: its.default for its in OPTIONS if its.default is not None}
        return cls(**defaults | checked(OPTIONS, given))

    def secrets(self, password: str) -> Secrets:
        """What a page may repeat, and the file must not hold."""
        login = msgspec.convert(self.storage_state or {"cookies": []}, _Login)
        stored = (*login.cookies, *(its for at in login.origins for its in at.local_storage))
        values = [password, *(its.value for its in stored if len(its.value) >= _SHORTEST_TOKEN)]
        return Secrets({str(at): value for at, value in enumerate(values) if value})
