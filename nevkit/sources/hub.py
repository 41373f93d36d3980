"""Files of a dataset on the Hugging Face Hub, through `huggingface_hub` and its cache."""

import re
from collections.abc import Sequence
from pathlib import Path

from nevkit.core.errors import BenchError, UnreachableError, quoted, say
from nevkit.sources.cache import hub_cache
from nevkit.sources.download import TIMEOUT, WITHOUT_NETWORK, is_offline

_REPO = re.compile(r"(?!.*(--|\.\.))\w([\w.-]*\w)?/\w([\w.-]{0,94}\w)?", re.ASCII)


def check_repo(repo: str) -> None:
    if not isinstance(repo, str) or not _REPO.fullmatch(repo):
        raise BenchError(f"{quoted(repo)} is not a repository of the Hub. Write it as owner/name.")


def snapshot(
    repo: str,
    needed: Sequence[str],
    patterns: Sequence[str],
    revision: str | None,
    token: str | bool | None,
) -> str:
    """The local folder that holds the repository's `needed` files and those of `patterns`."""
    from huggingface_hub import HfApi, snapshot_download

    def fetch(*, cached_only: bool) -> str:
        return snapshot_download(
            repo,
            repo_type="dataset",
            revision=revision,
            token=token,
            allow_patterns=[*needed, *patterns],
            etag_timeout=TIMEOUT,
            local_files_only=cached_only,
        )

    cause = "offline mode is on, and it is not in the cache"
    fault = None
    # The client's errors differ between its versions and HTTP libraries, and share no base.
    try:
        if not is_offline():
            # `snapshot_download` would wait for ever on a network that drops packets.
            HfApi(token=token).dataset_info(repo, revision=revision, timeout=TIMEOUT)
            return fetch(cached_only=False)
    except Exception as error:
        fault = hub_cache().fault(error)
        cause = str(fault).rstrip(".") if fault else explain(error)
    try:
        cached = fetch(cached_only=True)
    except Exception:
        raise fault or unreachable(repo, cause) from None
    # A download that was cut leaves a folder with only some of its files.
    if not all(Path(cached, name).is_file() for name in needed):
        raise fault or unreachable(repo, cause)
    if not is_offline():
        say(f"Cannot download {repo} from the Hub ({cause}), so the cached copy is used.")
    return cached


def unreachable(repo: str, cause: str) -> UnreachableError:
    return UnreachableError(f"Cannot download {repo} from the Hub ({cause}). {WITHOUT_NETWORK}")


def status_of(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def explain(error: BaseException) -> str:
    """A failed Hub call in a few words, with the fix where there is one."""
    if (status := status_of(error)) in (401, 403):
        return f"HTTP {status}: it is private or gated; accept its terms and set HF_TOKEN"
    if status == 404:
        return "HTTP 404: no such repository, revision or file"
    if status:
        return f"HTTP {status}"
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0][:120]}"
