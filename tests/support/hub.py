"""A Hugging Face Hub on loopback: reading, with ranges, byte counts and faults.

`huggingface_hub` reads HF_ENDPOINT when it is imported, so use `hub.python(...)` for a whole
process, or `hub.patch(monkeypatch, tmp_path)` inside this one.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

_API = re.compile(r"/api/(\w+/[^/]+/[^/]+)(?:/(revision|tree|paths-info)/([^/]+)/?(.*))?")
_FILE = re.compile(r"/(\w+/[^/]+/[^/]+)/resolve/([^/]+)/(.+)")


class Hub(ThreadingHTTPServer):
    """`repos` maps `datasets/owner/name` to its files' bytes; `static` maps plain paths."""

    daemon_threads = True

    def __init__(self, repos=None, static=None, handler=None):
        super().__init__(("127.0.0.1", 0), handler or HubHandler)
        self.repos = repos or {}
        self.static = static or {}
        self.revisions = {}  # (repo, name) -> files, for other revisions than the latest
        self.gated = {}  # repo -> the token that opens it
        self.cuts = Counter()  # file name -> how many of its next responses are cut short
        self.sent = Counter()  # file name -> body bytes
        self.requests = []  # (method, path, headers)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def files(self, repo, revision):
        """The files and commit of a revision. Any other commit hash stands for the latest."""
        for (name, tag), files in self.revisions.items():
            if name == repo and revision in (tag, _commit(files)):
                return files, _commit(files)
        files = self.repos[repo]
        if re.fullmatch("[0-9a-f]{40}", revision):
            return files, revision
        return (files, _commit(files)) if revision == "main" else (None, None)

    def environment(self, home, **more):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "NEV_BENCH_CACHE"))}
        return kept | {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            **more,
        }

    def python(self, home, *arguments, **more):
        """Run Python in the folder `home`, against this Hub and with its caches there."""
        home.mkdir(exist_ok=True)
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=self.environment(home / "hf", **more),
            cwd=home,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def patch(self, monkeypatch, home):
        from huggingface_hub import constants, file_download

        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        for module in (constants, file_download):
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        monkeypatch.setenv("HF_ENDPOINT", self.url)
        monkeypatch.setenv("NEV_BENCH_CACHE", str(home / "nev-bench"))


class HubHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append((self.command, path, dict(self.headers)))
        if path in hub.static:
            return self.send_file(path, hub.static[path], "")
        api, file = _API.fullmatch(path), _FILE.fullmatch(path)
        repo = (api or file or [None, None])[1]
        if repo not in hub.repos:
            return self.refuse(404, "RepoNotFound")
        if repo in hub.gated and self.headers["Authorization"] != f"Bearer {hub.gated[repo]}":
            return self.refuse(401, "GatedRepo")
        files, commit = hub.files(repo, file[2] if file else api[3] or "main")
        if files is None:
            return self.refuse(404, "RevisionNotFound")
        if file:
            if file[3] not in files:
                return self.refuse(404, "EntryNotFound", {"X-Repo-Commit": commit})
            return self.send_file(file[3], files[file[3]], commit)
        if api[2] == "tree":
            entries = _tree(files, api[4], "recursive=true" in self.path.lower())
            return (
                self.send_json(entries)
                if entries or not api[4]
                else self.refuse(404, "EntryNotFound")
            )
        siblings = [{"rfilename": name, "size": len(data)} for name, data in files.items()]
        return self.send_json({"id": repo.partition("/")[2], "sha": commit, "siblings": siblings})

    do_HEAD = do_GET  # noqa: N815

    def send_file(self, name, data, commit):
        headers = {"ETag": f'"{_oid(data)}"', "X-Repo-Commit": commit, "Accept-Ranges": "bytes"}
        status, size = 200, len(data)
        if asked := re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers["Range"] or ""):
            start = int(asked[1]) if asked[1] else max(size - int(asked[2]), 0)
            stop = min(int(asked[2]) + 1, size) if asked[1] and asked[2] else size
            status, data = 206, data[start:stop]
            headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
        length = len(data)
        if self.command == "GET":
            if self.server.cuts[name] > 0:
                self.server.cuts[name] -= 1
                data, self.close_connection = data[: length // 2], True
            self.server.sent[name] += len(data)
        self.send(status, data, headers, length)

    def send_json(self, value, status=200, headers=None):
        body = json.dumps(value).encode()
        self.send(status, body, {"Content-Type": "application/json", **(headers or {})}, len(body))

    def refuse(self, status, code, headers=None):
        self.send_json({"error": code}, status, {"X-Error-Code": code, **(headers or {})})

    def send(self, status, body, headers, length):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": length}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def _oid(data):
    # Shards are large and asked for often, so only a sample of a large one is hashed.
    sample = data if len(data) < 2**20 else data[:: len(data) // 2**16] + data[-(2**16) :]
    return hashlib.sha1(b"%d:" % len(data) + sample).hexdigest()


def _commit(files):
    return _oid(repr(sorted((name, _oid(data)) for name, data in files.items())).encode())


def _tree(files, folder, recursive):
    prefix = f"{folder}/" if folder else ""
    entries = {}
    for name, data in files.items():
        if name.startswith(prefix):
            inner, slash, _ = name.removeprefix(prefix).partition("/")
            if slash:
                entries[prefix + inner] = {"type": "directory", "oid": "0" * 40, "size": 0}
            if recursive or not slash:
                entries[name] = {"type": "file", "oid": _oid(data), "size": len(data)}
    return [{"path": path, **entry} for path, entry in entries.items()]
