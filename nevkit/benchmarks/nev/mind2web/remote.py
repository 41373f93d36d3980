"""The needed columns of one split of Multimodal-Mind2Web, from the Hub into the cache."""

import fnmatch
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from huggingface_hub import HfFileSystem

from nevkit.benchmarks.nev.mind2web.facts import upstream
from nevkit.benchmarks.nev.mind2web.steps import COLUMNS
from nevkit.core.errors import BenchError, UnreachableError, say
from nevkit.core.jsontext import digest
from nevkit.sources.atomic import writing
from nevkit.sources.attempts import retrying
from nevkit.sources.cache import cache_folder
from nevkit.sources.download import is_offline
from nevkit.sources.hub import explain_download
from nevkit.sources.parquet import copy_columns
from nevkit.sources.rebuilt import locked

T = TypeVar("T")


def fetch_shards(split: str, token: str | bool | None) -> Iterator[tuple[Path, str]]:
    """Each shard's copy and its name. A shard is fetched when it is asked for, and only once."""
    repo, revision = upstream()["repo"], upstream()["revision"]
    folder = cache_folder() / "mind2web" / digest(repo, revision, *COLUMNS)[:16]
    hub = HfFileSystem(token=token, skip_instance_cache=True)
    data = f"datasets/{repo}@{revision}/data"
    # The revision is pinned, so its files are asked for once.
    if not (listing := folder / f"{split}.json").exists():
        with _downloading(repo):
            paths = _ask(repo, hub.ls, data, detail=False)
            names = (str(path).rpartition("/")[2] for path in paths)
            if not (shards := fnmatch.filter(names, f"{split}-*.parquet")):
                raise FileNotFoundError(f"it has no file data/{split}-*.parquet")
        with writing(listing) as stream:
            stream.write(json.dumps(sorted(shards)).encode())
    shards = [name.removeprefix("data/") for name in json.loads(listing.read_bytes())]
    for number, name in enumerate(shards, 1):
        path, location = folder / name, f"{repo}/data/{name}"
        with locked(path):
            if not path.exists():
                say(f"Fetching the text of shard {number} of {len(shards)} of {split}.")
                with (
                    _downloading(location),
                    _ask(location, hub.open, f"{data}/{name}", cache_type="none") as remote,
                ):
                    remote.read = partial(_ask, location, remote.read)
                    copy_columns(remote, COLUMNS, path, location)
        yield path, location


def _ask(location: str, call: Callable[..., T], *arguments: object, **keywords: object) -> T:
    """Each request is retried on its own, so that a fault costs one range and not the shard."""
    with _downloading(location):
        return retrying(partial(call, *arguments, **keywords), location, explain_download)


@contextmanager
def _downloading(location: str) -> Iterator[None]:
    # The client's errors differ between its versions and HTTP libraries, and share no base.
    try:
        if is_offline():
            raise ConnectionError("offline mode is on, and it is not in the cache")
        yield
    except BenchError:
        raise
    except Exception as error:
        cause = explain_download(error.__cause__ or error)
        raise UnreachableError(
            f"Cannot download {location} from the Hub ({cause}). "
            "Shards that are done stay in the cache, so you can try again. Or pass a local copy as "
            "mind2web= (--mind2web), or try the made-up demo data with data_dir=nev_bench.DEMO "
            "(--demo)."
        ) from None
