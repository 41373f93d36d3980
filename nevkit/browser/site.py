"""Where a tab may go, and the server of a site that is a folder."""

import mimetypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


@dataclass(frozen=True)
class Site:
    host: str
    """A name, with its port unless that is 80 or 443."""
    folder: Path | None = None
    """If there is one, it is served on loopback under that name."""
    other_hosts: tuple[str, ...] = ()
    accepts_dialogs: bool = False
    """Whether a `confirm` gets OK. Otherwise it gets Cancel."""
    stores_nothing: bool = False
    """Whether loading a page anew undoes all that was done, so that a tab may be used again."""

    def allows(self, url: str) -> bool:
        return host_of(url) in (None, self.host, *self.other_hosts)

    def direct_addresses(self) -> list[str]:
        """What Chromium may reach by itself, each with a port."""
        hosts = self.other_hosts if self.folder else (self.host, *self.other_hosts)
        ports = {host: [""] if urlsplit(f"//{host}").port else [":80", ":443"] for host in hosts}
        return [host + port for host in hosts for port in ports[host]]


def host_of(url: str) -> str | None:
    """As `Site.host` has it. None for an address that needs no network."""
    parts = urlsplit(url)
    if parts.scheme not in _PORTS:
        return None
    host = parts.netloc.rpartition("@")[2].lower()
    return host.rpartition(":")[0] if parts.port in _PORTS.values() else host


async def serve_folder(host: str, folder: Path) -> Any:
    """aiohttp's runner of a proxy that has this one host. So no address depends on its port."""
    from aiohttp import web

    root = folder.resolve()

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        if request.method == "CONNECT" or request.host != host:
            return web.Response(status=403)
        # A single-page application reads the address itself.
        fallback = None if "." in request.path else _file_at(root, "/")
        if (path := _file_at(root, request.path) or fallback) is None:
            return web.Response(status=404, text="There is no such file in the folder.")
        if path.is_dir():
            moved = request.rel_url.with_path(f"{request.path}/").with_query(request.query)
            return web.Response(status=302, headers={"Location": str(moved)})
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Cache-Control": "max-age=3600"}
        return web.FileResponse(path, headers=headers)

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return runner


def _file_at(root: Path, address: str) -> Path | None:
    """Never one outside the folder, nor a hidden one such as `.env`."""
    relative = Path(address.lstrip("/") + "index.html" * address.endswith("/"))
    try:
        path = (root / relative).resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        return None
    is_hidden = any(part.startswith(".") for part in relative.parts)
    return path if path.is_relative_to(root) and not is_hidden else None
