"""A Flow Skill's file as episodes: one for each set of inputs."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from nevkit.benchmarks.nev.flows.markdown import split_flow
from nevkit.browser.site import host_of
from nevkit.core.errors import BenchError, quoted, some
from nevkit.pages.wording import secret_option
from nevkit.sources.text import read_text

FOLDER_HOST = "site.localhost"
MAX_ITEMS = 1000
"""Of any list in the header."""
_KEYS = (
    *("name", "description", "start", "folder", "hosts", "dialogs"),
    *("inputs", "secrets", "must_have", "must_not_have", "ends"),
)
_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_HOST = re.compile(r"([a-z0-9_]([a-z0-9_.-]*[a-z0-9])?|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
_SECRET_NAME = re.compile("[A-Za-z][A-Za-z0-9_]*")
_LOOKS_SECRET = re.compile("passw|secret|token|api.?key", re.IGNORECASE)


@dataclass(frozen=True)
class Flow:
    name: str
    folder: Path | None
    requests: list[dict[str, Any]]
    """Each describes an episode, and is the same on every machine."""
    warnings: list[str]


def read_flow(path: Path) -> Flow:
    given, steps = split_flow(read_text(path, str(path)), str(path))
    header = _Header(given, str(path))
    name = header.text("name") or (
        path.resolve().parent.name if path.stem == "SKILL" else path.stem
    )
    folder = header.folder(path.parent)
    secrets, is_blocked = header.secrets(), header.choice("ends", "done", "blocked") == "blocked"
    requests, warnings = [], list(header.unknown_keys())
    for inputs in header.input_sets(secrets):
        named = inputs | {secret: secret_option(secret) for secret in secrets}
        in_steps, in_check = header.filler(named), header.filler(inputs)
        check = {key: header.phrases(key, in_check) for key in ("must_have", "must_not_have")}
        if not any(check.values()):
            raise header.error("must_have", "it is missing. Name a phrase of the last page")
        in_address = header.filler({key: quote(text, safe="") for key, text in inputs.items()})
        requests.append(
            {
                "start": header.start(folder, in_address),
                "hosts": [header.host("hosts", host) for host in header.texts("hosts", ",")],
                "dialogs": header.choice("dialogs", "dismiss", "accept"),
                "inputs": inputs,
                "secrets": secrets,
                "steps": [list(map(in_steps, step)) for step in steps],
                "check": check | {"blocked_at": len(steps) if is_blocked else None},
            }
        )
        warnings += [
            f"{path}: the input {quoted(key)} is sent to the model, and saved in traces. If it is "
            "a real secret, list its name under `secrets` instead."
            for key in filter(_LOOKS_SECRET.search, inputs)
        ]
    return Flow(name, folder, requests, list(dict.fromkeys(warnings)))


@dataclass(frozen=True)
class _Header:
    given: Mapping[str, Any]
    location: str

    def error(self, key: str, fault: str) -> BenchError:
        return BenchError(f"{self.location}, `{key}`: {fault}.")

    def unknown_keys(self) -> Iterator[str]:
        """Contingency's own files may have more keys. One that is nearly ours is a slip."""
        for key in (key for key in self.given if key not in _KEYS):
            if close := get_close_matches(key.lower(), _KEYS, 1, 0.75):
                raise self.error(key, f"there is no such key. Did you mean `{close[0]}`")
            yield f"{self.location}: the key {quoted(key)} is not one of a flow's, and is not read."

    def text(self, key: str) -> str:
        if not isinstance(value := self.given.get(key, ""), str):
            raise self.error(key, "it takes one text. Put quotes around it")
        return value.strip()

    def choice(self, key: str, *choices: str) -> str:
        if (value := self.text(key).lower() or choices[0]) not in choices:
            raise self.error(key, f"it is {quoted(value)}. Choose {' or '.join(choices)}")
        return value

    def texts(self, key: str, separator: str) -> list[str]:
        value = self.given.get(key, "")
        items = value.split(separator) if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise self.error(key, "it takes a list of texts. Put quotes around one with a colon")
        if len(items) > MAX_ITEMS:
            raise self.error(key, f"it has more than {MAX_ITEMS:,} items, the limit")
        return [item.strip() for item in items if item.strip()]

    def phrases(self, key: str, fill: Callable[[str], str]) -> list[list[str]]:
        groups = [
            [" ".join(fill(phrase).split()) for phrase in group.split("|")]
            for group in self.texts(key, ";")
        ]
        if not all(map(all, groups)):
            raise self.error(key, "a phrase is empty, and every page has that. Remove it")
        return groups

    def secrets(self) -> list[str]:
        is_list = not isinstance(self.given.get("secrets"), dict)
        names = self.texts("secrets", ",") if is_list else [""]
        if not all(map(_SECRET_NAME.fullmatch, names)):
            raise self.error(
                "secrets",
                "it takes names alone, such as [password]. The value of that one comes from the "
                "environment variable NEV_BENCH_SECRET_PASSWORD",
            )
        return names

    def input_sets(self, secrets: list[str]) -> list[dict[str, str]]:
        given = self.given.get("inputs") or {}
        sets = given if isinstance(given, list) else [given]
        for inputs in sets[:MAX_ITEMS]:
            if not isinstance(inputs, dict) or not all(isinstance(v, str) for v in inputs.values()):
                raise self.error(
                    "inputs", "give each its value, as in {city: Oslo}, or list such sets"
                )
            names = [name.lower() for name in (*inputs, *secrets)]
            if len(set(names)) < len(names):
                raise self.error("inputs", "a name stands twice, or under `secrets` too. Keep one")
        if len(sets) > MAX_ITEMS:
            raise self.error("inputs", f"it has more than {MAX_ITEMS:,} sets, the limit")
        return sets

    def filler(self, inputs: Mapping[str, str]) -> Callable[[str], str]:
        values = {name.lower(): text for name, text in inputs.items()}

        def value(found: re.Match[str]) -> str:
            name = found[1].strip().lower()
            if name not in values and name in map(str.lower, self.secrets()):
                raise self.error("secrets", f"{quoted(found[0])} may stand only in a step")
            if name not in values:
                raise self.error(
                    "inputs",
                    f"there is none for {quoted(found[0])} among {some(inputs) or 'them'}. Add it",
                )
            return values[name]

        return lambda text: _PLACEHOLDER.sub(value, text)

    def folder(self, beside: Path) -> Path | None:
        if not (named := self.text("folder")):
            return None
        if not (folder := beside / Path(named).expanduser()).is_dir():
            raise self.error("folder", f"{folder} is not a folder. Give it relative to this file")
        return folder.resolve()

    def start(self, folder: Path | None, fill: Callable[[str], str]) -> str:
        start = fill(self.text("start"))
        if folder and "://" in start:
            raise self.error("start", "beside `folder` it is a page in there, such as cart.html")
        if folder:
            return f"http://{FOLDER_HOST}/{start.lstrip('/')}"
        if not start.lower().startswith(("http://", "https://")):
            raise self.error("start", "give an address with http:// or https://, or a `folder`")
        self.host("start", start)
        return start

    def host(self, key: str, address: str) -> str:
        url = address if "://" in address else f"http://{address}"
        try:
            host, has_login = host_of(url), "@" in urlsplit(url).netloc
        except ValueError:
            host, has_login = None, False
        if has_login:
            raise self.error(key, "it holds a login, which would be saved. Sign in as a step")
        if host is None or not _HOST.fullmatch(host):
            raise self.error(key, f"{quoted(address)} names no host, such as localhost:8000")
        return host
