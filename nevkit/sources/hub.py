"""Files of a dataset on the Hugging Face Hub, through `huggingface_hub` and its cache."""

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from nevkit.core.errors import BenchError, UnreachableError, quoted, say
from nevkit.sources.attempts import describe, retrying
from nevkit.sources.cache import hub_cache
from nevkit.sources.download import TIMEOUT, WITHOUT_NETWORK, is_offline
from nevkit.sources.failures import IncompleteError, is_untrusted, refusal_of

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

    wanted = [*needed, *patterns]

    def fetch(*, cached_only: bool) -> str:
        return snapshot_download(
            repo,
            repo_type="dataset",
            revision=revision,
            token=token,
            allow_patterns=wanted,
            etag_timeout=TIMEOUT,
            local_files_only=cached_only,
        )

    def latest() -> str:
        # `snapshot_download` would wait for ever on a network that drops packets.
        info = HfApi(token=token).dataset_info(repo, revision=revision, timeout=TIMEOUT)
        listed = (sibling.rfilename for sibling in info.siblings or ())
        names = [name for name in listed if any(fnmatch(name, pattern) for pattern in wanted)]
        folder = fetch(cached_only=False)
        # When its own listing fails, it silently returns whatever the cache holds.
        if Path(folder).name != info.sha or not _holds(folder, names):
            raise IncompleteError("its list of files did not arrive")
        return folder

    def cached() -> str | None:
        try:
            folder = fetch(cached_only=True)
        except Exception:
            return None
        # A download that was cut leaves a folder with only some of its files.
        return folder if _holds(folder, needed) else None

    earlier = cached()
    if is_offline():
        if earlier is None:
            raise unreachable(repo, "offline mode is on, and it is not in the cache")
        return earlier
    # The client's errors differ between its versions and HTTP libraries, and share no base.
    try:
        return retrying(latest, repo, explain_download, has_copy=earlier is not None)
    except Exception as error:
        fault = hub_cache().fault(error)
        cause = str(fault).rstrip(".") if fault else explain_download(error)
    if (copy := cached() or earlier) is None:
        raise fault or unreachable(repo, cause)
    say(f"Cannot download {repo} from the Hub ({cause}), so the cached copy is used.")
    return copy


def _holds(folder: str, names: Sequence[str]) -> bool:
    return all(Path(folder, name).is_file() for name in names)


def unreachable(repo: str, cause: str) -> UnreachableError:
    return UnreachableError(f"Cannot download {repo} from the Hub ({cause}). {WITHOUT_NETWORK}")


def status_of(error: BaseException) -> int | None:
    refusal = refusal_of(error)
    return refusal.status if refusal else None


def explain(error: BaseException) -> str:
    """A failed Hub call in a few words, with the fix where there is one."""
    if (status := status_of(error)) in (401, 403):
        return f"HTTP {status}: it is private or gated; accept its terms and set HF_TOKEN"
    if status == 404:
        return "HTTP 404: no such repository, revision or file"
    if is_untrusted(error):
        return f"{describe(error)}, or in REQUESTS_CA_BUNDLE for huggingface_hub 0.x"
    return describe(error)


def explain_download(error: BaseException) -> str:
    """Unlike an upload, it may have been made without a token."""
    advice = "; the Hub allows more requests with a token in HF_TOKEN"
    return explain(error) + (advice if status_of(error) == 429 else "")
