"""Finding web4's files, in `data_dir` or at upstream's pinned commit, and checking their hash."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from nevkit.core.errors import BenchError, quoted
from nevkit.core.options import DataOptions
from nevkit.sources.download import is_url
from nevkit.sources.folders import Folder, open_folder
from nevkit.sources.jsonfiles import data_file, read_json
from nevkit.sources.text import MAX_WHOLE, read_bytes, read_text, too_large

SPLITS = ("dev", "test")
INDEX = "dataset.json"
IN_A_CLONE = "bench/data/v1"


@dataclass(frozen=True)
class Dataset:
    folder: Folder
    version: str
    content_hash: str
    data: str
    """`official`, `demo` or `changed`."""
    sites: Mapping[str, str]
    """Each site's split, in site order."""
    files: Mapping[str, bytes]
    """Unpacked, by their names without `.gz`."""

    def location(self, name: str) -> str:
        return self.folder.location(f"{name}.gz")


upstream = partial(data_file, __file__, "upstream.json")
"""What upstream has published: its address, hash, counts and results."""


def items_file(site: str) -> str:
    return f"{site}.items.jsonl"


def manifests_file(site: str) -> str:
    return f"{site}.manifests.json"


def content_hash(files: Mapping[str, bytes]) -> str:
    sha = hashlib.sha256()
    for position, name in enumerate(sorted(files)):
        sha.update(b"\n" * bool(position) + name.encode(errors="surrogatepass") + b"\n")
        sha.update(files[name])
    return sha.hexdigest()


def open_dataset(options: DataOptions) -> Dataset:
    pinned = options.data_dir is None
    source = options.data_dir or upstream()["address"]
    # Another commit is safe to read from, because the content hash is checked.
    fallback = upstream()["fallback_address"] if pinned else None
    folder = _find(open_folder(source, pinned=pinned, fallback=fallback))
    read: list[str] = [INDEX]
    try:
        return _read(folder, read, pinned=pinned, demo=options.demo)
    except ConnectionError:
        raise
    except BenchError:
        # Or a wrong download would be served from the cache for ever.
        folder.forget(*read)
        raise


def _find(top: Folder) -> Folder:
    """The folder with `dataset.json`: `top` itself, or one inside a clone or a zip."""
    if is_url(top.root) and not top.names():
        if top.root != upstream()["address"] and top.read_if_present(INDEX) is None:
            inside = top.below(IN_A_CLONE)
            return top if inside.read_if_present(INDEX) is None else inside
        return top
    for usual in (top, top.below(IN_A_CLONE)):
        if usual.read_if_present(INDEX) is not None:
            return usual
    clones = top.holding(f"{IN_A_CLONE}/{INDEX}")
    found = [clone.below(IN_A_CLONE) for clone in clones] or top.holding(INDEX)
    if len(found) > 1:
        raise BenchError(
            f"{top.location('')} holds several datasets, such as {found[0].location('')} and "
            f"{found[1].location('')}. Pass one of them as data_dir (--data)."
        )
    if not found:
        raise BenchError(
            f"{top.location('')} holds no {INDEX}. Pass a clone or zip of web4kit, or its folder "
            f"{IN_A_CLONE}, as data_dir (--data)."
        )
    return found[0]


def _read(folder: Folder, read: list[str], *, pinned: bool, demo: bool) -> Dataset:
    version, declared, sites = _index(folder)
    official = upstream()["content_hash"]
    listed = set(folder.names())
    files: dict[str, bytes] = {}
    for name in (file(site) for site in sites for file in (items_file, manifests_file)):
        # Some browsers unpack what they download.
        stored = name if name in listed and f"{name}.gz" not in listed else f"{name}.gz"
        read.append(stored)
        files[name] = read_bytes(folder.read(stored), folder.location(stored))
        if sum(map(len, files.values())) > MAX_WHOLE:
            raise too_large(f"{folder.location('')}, unpacked", MAX_WHOLE)

    wanted, found = official if pinned else declared, content_hash(files)
    if found != wanted:
        files = {name: _tidied(data, folder.location(f"{name}.gz")) for name, data in files.items()}
        if content_hash(files) != wanted:
            raise BenchError(
                f"{folder.location('')}: the content hash is {found}, but "
                f"{'web4-bench v1 has' if pinned else f'{INDEX} says'} {wanted[:64]}. A file is "
                "damaged or was changed. Download the data again"
                + (
                    ", or pass a good copy as data_dir (--data)."
                    if pinned
                    else f"; if you changed it on purpose, put the new hash in {INDEX}."
                )
            )
    if wanted == official:
        # The hash does not cover the index, so what it says of v1 is not relied on.
        sites = {site: facts["split"] for site, facts in upstream()["sites"].items()}
        return Dataset(folder, upstream()["version"], wanted, "official", sites, files)
    if not demo:
        folder.warnings.append(
            f"{folder.location('')} is not the published web4-bench v1 (its content hash differs), "
            "so scores on it cannot be compared with the leaderboard."
        )
    return Dataset(folder, version, wanted, "demo" if demo else "changed", sites, files)


def _index(folder: Folder) -> tuple[str, str, dict[str, str]]:
    location = folder.location(INDEX)
    match read_json(folder.read(INDEX), location):
        case {"version": str(version), "contentHash": str(declared), "sites": dict(sites)} if sites:
            for site, facts in sites.items():
                if not isinstance(facts, dict) or facts.get("split") not in SPLITS:
                    raise BenchError(
                        f"{location}: the site {quoted(site)} has no split. Give it `dev` or "
                        "`test`."
                    )
            return version, declared, {site: facts["split"] for site, facts in sites.items()}
    raise BenchError(
        f"{location}: not web4-bench's index, which has `version`, `contentHash` and `sites`. "
        f"Pass web4kit's folder {IN_A_CLONE} as data_dir (--data)."
    )


def _tidied(data: bytes, location: str) -> bytes:
    """The bytes before an editor added a byte-order mark, CRLF or blank lines."""
    lines = read_text(data, location).split("\n")
    return "".join(f"{line}\n" for line in lines if line.strip()).encode()
