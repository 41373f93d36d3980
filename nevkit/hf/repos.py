"""The names of the Hub's repositories."""

import re

from nevkit.errors import BenchError, quoted

_REPO = re.compile(r"(?!.*(--|\.\.))\w([\w.-]*\w)?/\w([\w.-]{0,94}\w)?", re.ASCII)


def check_repo(repo: str) -> None:
    if not isinstance(repo, str) or not _REPO.fullmatch(repo):
        raise BenchError(f"{quoted(repo)} is not a repository of the Hub. Write it as owner/name.")
