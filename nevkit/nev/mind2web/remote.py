"""The needed columns of one split of Multimodal-Mind2Web, from the Hub into the cache."""

import json
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from huggingface_hub import HfApi, hf_hub_url
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from nevkit.errors import UnreachableError, say
from nevkit.jsontext import digest
from nevkit.nev.mind2web.facts import upstream
from nevkit.nev.mind2web.steps import COLUMNS
from nevkit.sources.atomic import writing
from nevkit.sources.cache import cache_folder
from nevkit.sources.download import TIMEOUT, is_offline
from nevkit.sources.hub import explain
from nevkit.sources.ranges import Remote, fetch_columns
from nevkit.sources.rebuilt import locked

_MEND = (
    "Shards that are done stay in the cache, so you can try again. Or pass a local copy as "
    "mind2web= (--mind2web), or try the made-up demo data with data_dir=nev_bench.DEMO (--demo)."
)
_OFFLINE = "offline mode is on, and it is not in the cache"


def fetch_shards(split: str, token: str | bool | None) -> Iterator[tuple[Path, str]]:
    """Each shard's copy and its name. A shard is fetched when it is asked for, and only once."""
    repo, revision = upstream()["repo"], upstream()["revision"]
    folder = cache_folder() / "mind2web" / digest(repo, revision, *COLUMNS)[:16]
    sizes = _listing(folder / f"{split}.json", split, token)
    for number, (name, size) in enumerate(sizes.items(), 1):
        path, place = folder / PurePosixPath(name).name, f"{repo}/{name}"
        if not path.exists():
            if is_offline():
                raise _unreachable(place, _OFFLINE)
            say(f"Fetching shard {number} of {len(sizes)} of {split}, without its screenshots.")
            url = hf_hub_url(repo, name, repo_type="dataset", revision=revision)
            _fetch(Remote(url, size, build_hf_headers(token=token), place), path)
        yield path, place


def _fetch(remote: Remote, path: Path) -> None:
    with locked(path):
        try:
            if not path.exists():
                fetch_columns(remote, COLUMNS, path)
        except UnreachableError as error:
            raise UnreachableError(f"{error} {_MEND}") from None


def _listing(path: Path, split: str, token: str | bool | None) -> dict[str, int]:
    """The split's shards with their sizes. The revision is pinned, so it is asked for once."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        pass
    repo, revision = upstream()["repo"], upstream()["revision"]
    if is_offline():
        raise _unreachable(repo, _OFFLINE)
    # The client's errors differ between its versions and HTTP libraries, and share no base.
    try:
        api = HfApi(token=token)
        # Only this call takes a timeout, so it goes first.
        api.dataset_info(repo, revision=revision, timeout=TIMEOUT)
        files = list(api.list_repo_tree(repo, "data", repo_type="dataset", revision=revision))
    except Exception as error:
        raise _unreachable(repo, explain(error)) from None
    sizes = {
        file.path: getattr(file, "size", 0)
        for file in sorted(files, key=lambda file: file.path)
        if file.path.startswith(f"data/{split}-") and file.path.endswith(".parquet")
    }
    if not sizes:
        raise _unreachable(repo, f"it has no file data/{split}-*.parquet")
    with writing(path) as stream:
        stream.write(json.dumps(sizes).encode())
    return sizes


def _unreachable(place: str, cause: str) -> UnreachableError:
    return UnreachableError(f"Cannot download {place} from the Hub ({cause}). {_MEND}")
