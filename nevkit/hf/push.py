"""`push`: a built dataset or a metric, uploaded to the Hub in one commit."""

import os

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError

from nevkit import __version__
from nevkit.core.errors import BenchError, UnreachableError, quoted, some
from nevkit.core.views import Table
from nevkit.hf.manifest import CARD, MANIFEST, SHARD_PATH
from nevkit.hf.upload import Upload, upload_of
from nevkit.render.shown import ShownDict
from nevkit.sources.download import TIMEOUT, is_offline
from nevkit.sources.hub import check_repo, explain, status_of
from nevkit.sources.masking import Mask

# What the Hub itself puts into a new repository.
_BLANK = frozenset({".gitattributes", CARD, "index.html", "style.css"})
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write."


def push(
    folder: str | os.PathLike[str], repo: str, *, private: bool = False, dry_run: bool = False
) -> ShownDict:
    """Upload a built dataset or a metric to the Hub, in one commit.

    Args:
        folder: What `build` wrote, or a metric, as in `"metric:kind_accuracy"`.
        repo: The repository, as `owner/name`. It is created if it does not exist.
        private: Upload only to a private repository.
        dry_run: Make every local check and list the files, with no token and no network.

    Returns:
        A dict with `repo`, `repo_type`, the sizes of the `files`, and the `commit`'s URL.

    Example:
        >>> import nev_bench
        >>> nev_bench.push("metric:kind_accuracy", "me/accuracy", dry_run=True)["repo_type"]
        'space'
    """
    check_repo(repo)
    upload = upload_of(os.fspath(folder), repo)
    sizes = {
        name: len(file) if isinstance(file, bytes) else file.stat().st_size
        for name, file in upload.files.items()
    }
    commit = None if dry_run else _send(upload, repo, private)
    target = f"the {upload.repo_type} {repo}"
    title = f"Pushed to {target}: {commit}" if commit else f"Dry run: nothing was sent to {target}."
    table = Table(title, ("file", "bytes"), [(name, f"{size:,}") for name, size in sizes.items()])
    values = {"repo": repo, "repo_type": upload.repo_type, "files": sizes, "commit": commit}
    return ShownDict(values, [table])


def _send(upload: Upload, repo: str, private: bool) -> str:
    if is_offline():
        raise UnreachableError("Offline mode is on, so nothing can be pushed. Turn it off.")
    if not (token := get_token()):
        raise BenchError(f"There is no Hugging Face token. {_LOG_IN}")
    api = HfApi(token=token, library_name="nev-bench", library_version=__version__)
    started = False
    # The client's errors differ between its versions and HTTP libraries, and share no base.
    try:
        present = _prepare(api, upload, repo, private)
        started = True
        stale = [n for n in present if SHARD_PATH.fullmatch(n) and n not in upload.files]
        commit = api.create_commit(
            repo,
            [
                *(CommitOperationAdd(name, file) for name, file in upload.files.items()),
                *(CommitOperationDelete(name) for name in stale),
            ],
            commit_message=f"Publish {upload.name} with nev-bench {__version__}",
            repo_type=upload.repo_type,
        )
    except BenchError:
        raise
    except Exception as error:
        mask = Mask([token])
        failure = _failure(error, repo, started, mask)
        raise type(failure)(mask(str(failure))) from None
    return commit.commit_url


def _prepare(api: HfApi, upload: Upload, repo: str, private: bool) -> list[str]:
    """Make the repository, or check that it is ours to replace. Returns its files."""
    try:
        info = api.repo_info(repo, revision="main", repo_type=upload.repo_type, timeout=TIMEOUT)
    except HfHubHTTPError as error:
        # A proxy may drop the header from which the client tells one 404 from another.
        if not isinstance(error, RepositoryNotFoundError) and status_of(error) != 404:
            raise
        sdk = "static" if upload.repo_type == "space" else None
        # None leaves the choice to an organisation whose default is private.
        api.create_repo(repo, repo_type=upload.repo_type, private=private or None, space_sdk=sdk)
        return []
    # The Hub would ignore the wish, and publish the files.
    if private and not info.private:
        raise BenchError(
            f"{repo} exists and is public, so nothing was sent. Make it private in its settings, "
            "or choose another name."
        )
    present = [sibling.rfilename for sibling in getattr(info, "siblings", None) or ()]
    if MANIFEST not in present and (others := sorted(set(present) - _BLANK)):
        raise BenchError(
            f"{repo} holds {some(others)}, which nev-bench did not push, so nothing was sent. "
            "Choose another name."
        )
    return present


def _failure(error: BaseException, repo: str, started: bool, mask: Mask) -> BenchError:
    # An upload wraps the error that stopped it.
    while getattr(error, "response", None) is None and error.__cause__ is not None:
        error = error.__cause__
    status = status_of(error)
    if status == 401:
        return BenchError(f"The Hub does not accept the token (HTTP 401). {_LOG_IN}")
    if status == 403:
        return BenchError(
            f"The token may not write to {repo} (HTTP 403). Use a token with write access, and "
            "an owner that is you or one of your organisations."
        )
    if status is not None and status < 500 and status not in (408, 429):
        # Before it is shortened, which could leave most of a token that no longer matches.
        said = quoted(mask(str(getattr(error, "server_message", None) or error)), 300)
        return BenchError(f"The Hub refused {repo} (HTTP {status}): {said}. Fix that, and retry.")
    if started:
        return UnreachableError(
            f"The upload to {repo} was cut off ({explain(error)}). It is one commit, so the "
            "repository holds all of it or none. Push again."
        )
    return UnreachableError(
        f"Cannot reach the Hub ({explain(error)}), so nothing was sent. Check the network and "
        "HF_ENDPOINT."
    )
