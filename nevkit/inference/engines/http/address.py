"""From what a user typed to an endpoint's full address."""

import ipaddress
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from nevkit.core.errors import BenchError

LOCAL_SERVER = "http://127.0.0.1:8009"
PATHS = {"systemone": "/systemone", "chat": "/chat/completions"}
_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int
    path: str
    query: str = field(default="", repr=False)

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"

    @property
    def url(self) -> str:
        return f"{self}?{self.query}" if self.query else str(self)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def with_path(self, path: str) -> "Address":
        return Address(self.scheme, self.host, self.port, path, self.query)

    def __str__(self) -> str:
        """Without the query, which may hold a secret."""
        return self.origin + self.path


def with_scheme(text: str) -> str:
    return text if "://" in text else f"http://{text.strip()}"


def parse_address(text: str) -> Address:
    # The text is never quoted back: it may hold a password.
    try:
        parts = urlsplit(text.strip())
        if "@" in parts.netloc:
            raise BenchError(
                "The engine's address holds a user name or password. Take it out, and pass "
                "the key with --key-env NAME (api_key=)."
            )
        if not parts.hostname or not text.strip().isprintable() or " " in parts.netloc:
            raise ValueError
        host = parts.hostname.encode("idna").decode()
        default = _PORTS[parts.scheme]
        return Address(parts.scheme, host, parts.port or default, parts.path, parts.query)
    except BenchError:
        raise
    except (ValueError, KeyError):
        raise BenchError(
            f"The engine's address is not a valid URL. Write it like {LOCAL_SERVER}."
        ) from None


def endpoint_of(text: str, request_format: str) -> Address:
    """A bare origin and a path that ends in /v1 are completed; any other path is kept."""
    address = parse_address(text)
    path = address.path.rstrip("/")
    if not path or path.endswith("/v1"):
        return address.with_path((path or "/v1") + PATHS[request_format])
    return address


def listings_of(endpoint: Address, request_format: str, query: str) -> list[Address]:
    """Where the endpoint's server may list its models, if its path follows the convention."""
    path = endpoint.path.rstrip("/")
    if not path.endswith(PATHS[request_format]):
        return []
    base = path.removesuffix(PATHS[request_format])
    queries = "&".join(filter(None, (endpoint.query, query)))
    found = [replace(endpoint, path=f"{base}/models", query=queries)]
    # laya-serve has no list, but its health check names what it has loaded.
    if request_format == "systemone" and base.endswith("/v1"):
        found.append(endpoint.with_path(f"{base.removesuffix('/v1')}/health"))
    return found
