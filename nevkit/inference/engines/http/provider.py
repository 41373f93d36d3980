"""The parts of a provider's description. `providers.py` has the descriptions themselves."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nevkit.core.errors import BenchError
from nevkit.inference.engines.http.address import Address, parse_address, with_scheme
from nevkit.inference.engines.http.complaints import Complaint
from nevkit.inference.engines.http.limits import Limits

Outcome = Literal["retry", "refuse", "stop"]
"""Ask again; count this row as refused and go on; or end the run."""


@dataclass(frozen=True)
class KeyVariable:
    """An environment variable that holds a key, and where that key may go."""

    name: str
    origins: Sequence[str] = ()
    moved_by: str | None = None
    """A variable that holds an address. Where it is set, its origin replaces all others."""
    on_loopback: bool = False
    request_formats: Sequence[str] = ("systemone", "chat")

    def may_go_to(self, address: Address) -> bool:
        if (moved := _origin_in(self.moved_by)) is not None:
            return address.origin == moved
        return address.origin in self.origins or (self.on_loopback and address.is_loopback)


@dataclass(frozen=True)
class ErrorRule:
    """What an error means. Each condition that is given must hold."""

    outcome: Outcome
    statuses: Sequence[int] = ()
    codes: Sequence[int | str] = ()
    says: str = ""
    """A pattern to find in the error's body."""
    with_wait: bool = False
    """It comes with a time to wait."""
    fix: str = ""

    def matches(self, complaint: Complaint) -> bool:
        return (
            (not self.statuses or complaint.status in self.statuses)
            and (not self.codes or complaint.code in self.codes)
            and (not self.with_wait or complaint.wait is not None)
            and complaint.says(self.says)
        )


@dataclass(frozen=True)
class SettingRule:
    """A complaint that `says` this means that the server does not take the setting."""

    setting: str
    says: str
    instead: str | None = None
    """The setting's name on that server. None if it has to be left out."""
    named: bool = True
    """Whether the complaint must also have the setting's name."""

    def matches(self, complaint: Complaint) -> bool:
        return complaint.says(self.says) and (not self.named or complaint.names(self.setting))


@dataclass(frozen=True, kw_only=True)
class Provider:
    name: str
    origins: Sequence[str] = ()
    base_variable: str | None = None
    """A variable that names one more address of it."""
    route: str | None = None
    """A pattern of paths that only it has. A group `model` is the only model asked there."""
    namespace: str | None = None
    """What a gateway puts before the names of its models. They keep their limits there."""
    listed_as: str | None = None
    """A pattern of `owned_by` and `id`, with a space between, that only its model list has."""
    created_is_fixed: bool = False
    """`created` in its list is when a model was pulled. Most give the time of the call."""
    keys: Sequence[KeyVariable] = ()
    default_model: str | None = None
    listing_query: str = ""
    unsupported: str | None = None
    """Why System One requests cannot be sent to it."""
    limits: Limits | None = None
    """Of its System One requests."""
    errors: Sequence[ErrorRule] = ()
    settings: Sequence[SettingRule] = ()

    def is_at(self, address: Address) -> bool:
        return address.origin in (*self.origins, _origin_in(self.base_variable))

    def on_route(self, address: Address) -> re.Match[str] | None:
        return re.search(self.route, address.path.rstrip("/")) if self.route else None


def _origin_in(variable: str | None) -> str | None:
    """None if it is not set, and empty if it holds no address."""
    if not variable or not os.environ.get(variable, "").strip():
        return None
    try:
        return parse_address(with_scheme(os.environ[variable])).origin
    except BenchError:
        return ""
