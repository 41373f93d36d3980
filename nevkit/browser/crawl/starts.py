"""Where the walks start: a file of addresses, or the addresses themselves."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nevkit.browser.site import host_of
from nevkit.core.errors import BenchError, quoted
from nevkit.sources.text import read_text

_COMMENT = re.compile(r"(^|\s)#.*")
_WEB = re.compile("https?://", re.IGNORECASE)
_HOST = re.compile(r"([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d+)?")
_LOGIN = re.compile(r"[^/\s]*@")


@dataclass(frozen=True)
class Start:
    url: str
    """Without a user name or a password."""
    host: str
    login: tuple[str, str] | None = field(default=None, repr=False)


def starts_of(sites: object) -> list[Start]:
    if isinstance(sites, str) and _WEB.match(sites):
        sites = [sites]
    if isinstance(sites, str | os.PathLike):
        location = os.fspath(sites)
        if not os.path.exists(os.path.expanduser(sites)):
            raise BenchError(
                f"{_LOGIN.sub('', location)}: there is no such file. Name a file of start URLs, or "
                "one URL that starts with http:// or https://."
            )
        lines = read_text(Path(sites).expanduser(), _LOGIN.sub("", location)).splitlines()
        texts = (_COMMENT.sub("", line).strip().lstrip("\ufeff") for line in lines)
        given = {f"{location}, line {at}": text for at, text in enumerate(texts, 1) if text}
    elif isinstance(sites, Iterable) and not isinstance(sites, bytes):
        location = "sites"
        given = {f"sites[{at}]": str(text).strip() for at, text in enumerate(sites)}
    else:
        raise BenchError(f"sites is {quoted(sites)}. Give a file of start URLs, or a list of them.")
    if not given:
        raise BenchError(f"{location}: there is no start URL in it. Write one on each line.")
    starts = (_start(text, where) for where, text in given.items())
    return list({start.url: start for start in starts}.values())


def named_host(text: str) -> str | None:
    """The host of an address, with or without its scheme, as `Site.host` has it."""
    try:
        host = host_of(text if _WEB.match(text) else f"http://{text}") or ""
        name, colon, port = host.partition(":")
        host = name.encode("idna").decode() + colon + port
    except ValueError:
        return None
    return host if _HOST.fullmatch(host) else None


def _start(text: str, location: str) -> Start:
    is_one = _WEB.match(text) and not re.search(r"\s|[,;]https?://", text)
    if not is_one or (host := named_host(text)) is None:
        raise BenchError(
            f"{location}: {quoted(_LOGIN.sub('', text))} is not one address that starts with "
            "http:// or https://. Give one start URL on each line, and begin a comment with #."
        )
    parts = urlsplit(text)
    login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=parts.path or "/")
    return Start(bare.geturl(), host, login)
