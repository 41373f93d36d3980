"""Which addresses a crawl may connect to. Each name is looked up once, so it cannot change."""

import ipaddress
import socket
from collections.abc import Mapping, Sequence

from nevkit.browser.tab import BrowserError

Addresses = Mapping[str, Sequence[str]]
"""By host name."""

# IPv6 addresses that end in the IPv4 address that they lead to.
_CARRYING = tuple(map(ipaddress.IPv6Network, ("::ffff:0:0/96", "64:ff9b::/96", "::/96")))


def is_private(address: str) -> bool:
    """Whether it is anything but one machine on the public internet."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in network for network in _CARRYING):
            return is_private(str(ipaddress.IPv4Address(int(ip) % 2**32)))
        if ip.sixtofour or ip.teredo or ip.is_site_local:
            return True
    return not ip.is_global or ip.is_multicast or ip.is_reserved


def look_up(name: str) -> list[str]:
    # As in a browser, every name under `localhost` is this machine.
    asked = "localhost" if name.endswith(".localhost") else name
    try:
        found = socket.getaddrinfo(asked, None, type=socket.SOCK_STREAM)
    except OSError:
        raise BrowserError(f"the name {name} was not found") from None
    # IPv4 first: it works on more machines.
    return sorted(dict.fromkeys(str(its[4][0]) for its in found), key=lambda ip: ":" in ip)


def pinned(found: Addresses, start: str, allow_private: bool) -> Addresses:
    """One public address for each name, or nothing if private ones may be reached too."""
    if allow_private or all(map(is_private, found[start])):
        return {}
    public = {name: [ip for ip in its if not is_private(ip)][:1] for name, its in found.items()}
    if private := [name for name, its in public.items() if not its]:
        raise BrowserError(
            f"it is a public site, and {private[0]} is a private address (see --allow-private)"
        )
    return public
