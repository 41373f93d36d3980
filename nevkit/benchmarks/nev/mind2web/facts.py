"""Mind2Web's splits, nev-bench's two variants of a step, and what upstream has published."""

from functools import partial

from nevkit.sources.jsonfiles import data_file

RULE, FIRST_RULE = RULES = ("rebuilt-2", "rebuilt-1")
"""Our rule's versions, the newest first. Whatever changes a rebuilt record, in the page reader too,
needs a new one, and the older ones stay for the runs that were made under them."""
UPSTREAM_BUILT = "upstream-built"

EXPLICIT, GOAL = VARIANTS = ("explicit", "goal")
LISTED_SPLITS = ("test_website", "test_domain")
SPLITS = (*LISTED_SPLITS, "test_task", "train")


upstream = partial(data_file, __file__, "upstream.json")


def variant_of(suffix: str) -> str:
    """Upstream's word for its goal-only files is not known, so any other than `explicit` is it."""
    return EXPLICIT if suffix.lower() == EXPLICIT else GOAL
