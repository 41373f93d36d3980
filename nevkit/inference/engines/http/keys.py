"""Which key may go to which host, and what must stay out of everything else."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from nevkit.core.errors import BenchError
from nevkit.inference.engines.http.address import Address
from nevkit.inference.engines.http.providers import PROVIDERS

_WORDS_OR_NUMBER = re.compile(r"[A-Za-z_ -]+|[\d.]+")


@dataclass(frozen=True)
class Key:
    name: str
    """Where it came from, for messages."""
    value: str = field(repr=False)


def key_for(address: Address, request_format: str, given: str | None) -> Key | None:
    """The key that the user gave for this run, else the one that is meant for this host."""
    if given is not None:
        return checked_key("the given key", given)
    for name in variables_for(address, request_format):
        if os.environ.get(name, "").strip():
            return checked_key(name, os.environ[name])
    return None


def variables_for(address: Address, request_format: str) -> list[str]:
    """The environment variables whose keys may be sent to this address."""
    keys = (key for provider in PROVIDERS for key in provider.keys)
    return [k.name for k in keys if request_format in k.request_formats and k.may_go_to(address)]


def secrets_of(address: Address, key: Key | None) -> list[str]:
    """What a server might echo and we must not repeat."""
    secrets = [value for _, value in parse_qsl(address.query) if len(value) >= 12]
    return [*secrets, key.value] if key and len(key.value) >= 3 else secrets


def is_distinctive(secret: str) -> bool:
    """A placeholder such as `EMPTY` may be in an answer by chance, and masking would change it."""
    return len(secret) >= (12 if _WORDS_OR_NUMBER.fullmatch(secret) else 6)


def checked_key(name: str, value: str) -> Key:
    value = value.strip()
    if not (value and value.isascii() and value.isprintable()):
        raise BenchError(
            f"Cannot use {name}: it is empty, or holds a line break or another character "
            "that no key has. Copy it again."
        )
    return Key(name, value)
