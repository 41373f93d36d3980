"""Which of MiniWoB++'s tasks are in the set, and their families."""

from functools import cache
from typing import NamedTuple

from nevkit.sources.jsonfiles import data_file

HOST = "miniwob.localhost"
SEEN, UNSEEN = "seen", "unseen"


class Family(NamedTuple):
    name: str
    seen: str
    """Whether `miniwob-steps` trains on it."""


def version() -> str:
    return str(data_file(__file__, "upstream.json")["version"])


@cache
def families() -> dict[str, Family]:
    """By task, in alphabetical order."""
    upstream = data_file(__file__, "upstream.json")
    found = {
        task: Family(name, seen)
        for seen in (SEEN, UNSEEN)
        for name, tasks in upstream[seen].items()
        for task in tasks
    }
    return dict(sorted(found.items()))
