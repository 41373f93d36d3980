"""The sites of nev-bench's held-out files, which training must not meet."""

import re
from urllib.parse import urlsplit

from nevkit.benchmarks.nev.source import upstream
from nevkit.core.errors import BenchError
from nevkit.sources.folders import Folder
from nevkit.sources.jsonfiles import read_objects
from nevkit.systemone.records import part_of

_ENDING = re.compile(r"\.(?:(?:ac|com?|edu|go[bv]?|gouv|net?|org?)\.[a-z]{2}|[^.]+)$")
_WHY = "WebChain is converted only when the sites of both held-out files can be left out."


def host_of(address: object) -> str:
    """Of a URL or a bare host, without `www.`. Empty if there is none."""
    text = address.strip() if isinstance(address, str) else ""
    try:
        host = urlsplit(text if "://" in text else f"//{text}").hostname or ""
    except ValueError:
        return ""
    return host.strip(".").removeprefix("www.")


def site_of(address: object) -> str:
    """`shop` of `https://m.shop.co.uk/`. Taking two sites for one costs only training rows."""
    host = host_of(address)
    return host if host[-1:].isdigit() else _ENDING.sub("", host).rpartition(".")[2]


def heldout_sites(folder: Folder) -> set[str]:
    sites: set[str] = set()
    for split in upstream()["heldout"]:
        location = folder.location(name := f"heldout/{split}.jsonl")
        if (data := folder.read_if_present(name)) is None:
            raise BenchError(f"{location}: no such file. {_WHY} Add it to data_dir (--data).")
        found = {
            site_of(part_of(record, *path))
            for _, record in read_objects(data, location)
            for path in (("_meta", "website"), ("state", "page", "url"))
        }
        if not any(found):
            raise BenchError(f"{location}: no record names its site. {_WHY} Download it again.")
        sites |= found
    return sites - {""}
