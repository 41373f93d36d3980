"""Which key may go to which host, and what must stay out of everything else."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from nevkit.core.errors import BenchError
from nevkit.inference.engines.http.address import Address, parse_address, with_scheme

_TYPESAFE = "https://api.typesafe.ai"
_JEV_HOSTS = (_TYPESAFE, "https://opencode.ai")
_WORDS_OR_NUMBER = re.compile(r"[A-Za-z_ -]+|[\d.]+")


@dataclass(frozen=True)
class Key:
    name: str
    """Where it came from, for messages."""
    value: str = field(repr=False)


def key_for(address: Address, request_format: str, given: str | None) -> Key | None:
    """The key that the user gave for this run, else the one that is meant for this host."""
    if given is not None:
        return _checked("the given key", given)
    for name in variables_for(address, request_format):
        if os.environ.get(name, "").strip():
            return _checked(name, os.environ[name])
    return None


def variables_for(address: Address, request_format: str) -> list[str]:
    """The environment variables whose keys may be sent to this address."""
    origin = address.origin
    meant = {"OPENROUTER_API_KEY": origin == "https://openrouter.ai"}
    if request_format == "chat":
        meant["OPENAI_API_KEY"] = origin == _origin("OPENAI_BASE_URL", "https://api.openai.com")
    else:
        by_default = origin if address.is_loopback or origin in _JEV_HOSTS else ""
        meant["JEV_API_KEY"] = origin == _origin("JEV_URL", by_default)
        meant["TYPESAFE_API_KEY"] = origin == _origin("TYPESAFE_BASE_URL", _TYPESAFE)
    return [name for name, allowed in meant.items() if allowed]


def secrets_of(address: Address, key: Key | None) -> list[str]:
    """What a server might echo and we must not repeat."""
    secrets = [value for _, value in parse_qsl(address.query) if len(value) >= 12]
    return [*secrets, key.value] if key and len(key.value) >= 3 else secrets


def is_distinctive(secret: str) -> bool:
    """A placeholder such as `EMPTY` may be in an answer by chance, and masking would change it."""
    return len(secret) >= (12 if _WORDS_OR_NUMBER.fullmatch(secret) else 6)


def _origin(variable: str, default: str) -> str:
    if not os.environ.get(variable, "").strip():
        return default
    try:
        return parse_address(with_scheme(os.environ[variable])).origin
    except BenchError:
        return ""


def _checked(name: str, value: str) -> Key:
    value = value.strip()
    if not (value and value.isascii() and value.isprintable()):
        raise BenchError(
            f"Cannot use {name}: it is empty, or holds a line break or another character "
            "that no key has. Copy it again."
        )
    return Key(name, value)
