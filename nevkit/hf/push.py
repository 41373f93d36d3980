"""`push`: a built dataset or a metric, uploaded to the Hub in one commit."""

import os
from collections.abc import Sequence

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError

from nevkit import __version__
from nevkit.errors import BenchError, UnreachableError, quoted, some
from nevkit.hf.manifest import CARD, MANIFEST, SHARD_PATH
from nevkit.hf.parcels import Parcel, parcel_of
from nevkit.hf.repos import check_repo
from nevkit.render.shown import ShownDict
from nevkit.sources.download import TIMEOUT, is_offline
from nevkit.sources.hub import explain
from nevkit.views import Part, Table

# What the Hub itself puts into a new repository.
_BLANK = frozenset({".gitattributes", CARD, "index.html", "style.css"})
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write."


class Pushed(ShownDict):
    """`repo`, `repo_type`, `files` with their sizes, and `commit`: a URL, or None in a dry run."""

    def parts(self) -> Sequence[Part]:
        where = f"the {self['repo_type']} {self['repo']}"
        title = f"Pushed to {where}: {self['commit']}"
        if self["commit"] is None:
            title = f"Dry run: nothing was sent to {where}."
        lines = [(name, f"{size:,}") for name, size in self["files"].items()]
        return [Table(title, ("file", "bytes"), lines)]


def push(
    folder: str | os.PathLike[str], repo: str, *, private: bool = False, dry_run: bool = False
) -> Pushed:
    """Upload what `build` wrote, or a metric (`"metric:kind_accuracy"`), to `owner/name`.

    `dry_run` makes every local check and lists the files, with no token and no network.
    """
    check_repo(repo)
    parcel = parcel_of(os.fspath(folder), repo)
    sizes = {
        name: len(file) if isinstance(file, bytes) else file.stat().st_size
        for name, file in parcel.files.items()
    }
    commit = None if dry_run else _upload(parcel, repo, private)
    return Pushed(repo=repo, repo_type=parcel.repo_type, files=sizes, commit=commit)


def _upload(parcel: Parcel, repo: str, private: bool) -> str:
    if is_offline():
        raise UnreachableError("Offline mode is on, so nothing can be pushed. Turn it off.")
    if not (token := get_token()):
        raise BenchError(f"There is no Hugging Face token. {_LOG_IN}")
    api = HfApi(token=token, library_name="nev-bench", library_version=__version__)
    started = False
    # The client's errors differ between its versions and HTTP libraries, and share no base.
    try:
        present = _prepare(api, parcel, repo, private)
        started = True
        stale = [n for n in present if SHARD_PATH.fullmatch(n) and n not in parcel.files]
        commit = api.create_commit(
            repo,
            [
                *(CommitOperationAdd(name, file) for name, file in parcel.files.items()),
                *(CommitOperationDelete(name) for name in stale),
            ],
            commit_message=f"Publish {parcel.name} with nev-bench {__version__}",
            repo_type=parcel.repo_type,
        )
    except BenchError:
        raise
    except Exception as error:
        failure = _failure(error, repo, started)
        raise type(failure)(str(failure).replace(token, "…")) from None
    return commit.commit_url


def _prepare(api: HfApi, parcel: Parcel, repo: str, private: bool) -> list[str]:
    """Make the repository, or check that it is ours to replace. Returns its files."""
    try:
        info = api.repo_info(repo, revision="main", repo_type=parcel.repo_type, timeout=TIMEOUT)
    except HfHubHTTPError as error:
        # A proxy may drop the header from which the client tells one 404 from another.
        if not isinstance(error, RepositoryNotFoundError) and _status(error) != 404:
            raise
        sdk = "static" if parcel.repo_type == "space" else None
        # None leaves the choice to an organisation whose default is private.
        api.create_repo(repo, repo_type=parcel.repo_type, private=private or None, space_sdk=sdk)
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


def _failure(error: BaseException, repo: str, started: bool) -> BenchError:
    # An upload wraps the error that stopped it.
    while _status(error) is None and error.__cause__ is not None:
        error = error.__cause__
    status = _status(error)
    if status == 401:
        return BenchError(f"The Hub does not accept the token (HTTP 401). {_LOG_IN}")
    if status == 403:
        return BenchError(
            f"The token may not write to {repo} (HTTP 403). Use a token with write access, and "
            "an owner that is you or one of your organisations."
        )
    if status is not None and status < 500 and status not in (408, 429):
        said = quoted(getattr(error, "server_message", None) or str(error), 300)
        return BenchError(f"The Hub refused {repo} (HTTP {status}): {said}. Mend that, and retry.")
    if started:
        return UnreachableError(
            f"The upload to {repo} was cut off ({explain(error)}). It is one commit, so the "
            "repository holds all of it or none. Push again."
        )
    return UnreachableError(
        f"Cannot reach the Hub ({explain(error)}), so nothing was sent. Check the network and "
        "HF_ENDPOINT."
    )


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
