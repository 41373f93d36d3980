"""The loopback Hub, taking uploads too: new repositories, LFS objects and commits."""

import base64
import hashlib
import json
import re
from urllib.parse import urlsplit

from tests.support.hub import Hub, HubHandler

TOKEN = "hf_madeUpForTests"
_WRITE = re.compile(r"/api/(\w+/[^/]+/[^/]+)/(preupload|commit)/main")


class UploadHub(Hub):
    def __init__(self, repos=None):
        super().__init__(repos, handler=UploadHandler)
        self.owners = {"me"}  # where TOKEN may write
        self.created = {}  # repo -> the request that made it
        self.commits = []  # (repo, the paths added, the paths deleted)
        self.objects = {}  # SHA-256 -> bytes
        self.cut_at = None  # "lfs" or "commit": hang up halfway through such a request

    def is_private(self, repo):
        asked = self.created.get(repo, {})
        return bool(asked.get("private")) or asked.get("visibility") == "private"


class UploadHandler(HubHandler):
    def send_json(self, value, status=200, headers=None):
        if isinstance(value, dict) and "siblings" in value:
            repo = "/".join(urlsplit(self.path).path.split("/")[2:5])
            value = value | {"private": self.server.is_private(repo)}
        super().send_json(value, status, headers)

    def do_PUT(self):  # noqa: N802
        if (body := self.body(self.server.cut_at == "lfs")) is not None:
            self.server.objects[hashlib.sha256(body).hexdigest()] = body
            self.send_json({})

    def do_POST(self):  # noqa: N802
        hub, path = self.server, urlsplit(self.path).path
        hub.requests.append((self.command, path, dict(self.headers)))
        if (body := self.body(hub.cut_at == "commit" and "/commit/" in path)) is None:
            return None
        if "/paths-info/" in path:
            return self.send_json([])
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.refuse(401, "Unauthorized")
        if path == "/api/validate-yaml":
            return self.send_json({})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path.endswith(".git/info/lfs/objects/batch"):
            upload = {"actions": {"upload": {"href": f"{hub.url}/lfs"}}}
            return self.send_json({"objects": [o | upload for o in json.loads(body)["objects"]]})
        repo, action = _WRITE.fullmatch(path).groups()
        if repo.split("/")[1] not in hub.owners:
            return self.refuse(403, "Forbidden")
        if action == "commit":
            return self.commit(repo, list(map(json.loads, body.splitlines())))
        modes = {True: "lfs", False: "regular"}
        files = [
            {"path": name, "uploadMode": modes[name.endswith(".parquet")], "shouldIgnore": False}
            for name in (file["path"] for file in json.loads(body)["files"])
        ]
        return self.send_json({"files": files})

    def body(self, cut):
        size = int(self.headers["Content-Length"])
        if not cut:
            return self.rfile.read(size)
        self.rfile.read(size // 2)
        self.close_connection = True
        return None

    def create(self, asked):
        hub, repo = self.server, f"{asked['type']}s/{asked['organization']}/{asked['name']}"
        if asked["organization"] not in hub.owners:
            return self.refuse(403, "Forbidden")
        hub.created[repo], hub.repos[repo] = asked, {".gitattributes": b"*.parquet filter=lfs\n"}
        return self.send_json({"url": f"{hub.url}/{repo}"})

    def commit(self, repo, lines):
        hub, added, deleted = self.server, {}, []
        for line in lines:
            value = line["value"]
            if line["key"] == "file":
                added[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                added[value["path"]] = hub.objects[value["oid"]]
            elif line["key"] == "deletedFile":
                deleted.append(value["path"])
        hub.repos[repo] = {k: v for k, v in hub.repos[repo].items() if k not in deleted} | added
        hub.commits.append((repo, sorted(added), deleted))
        oid = hub.files(repo, "main")[1]
        self.send_json({"commitUrl": f"{hub.url}/{repo}/commit/{oid}", "commitOid": oid})
