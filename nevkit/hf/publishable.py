"""Which rows may be published. Mind2Web's authors ask that its test text stay off the web."""

import re

from nevkit import catalog
from nevkit.errors import BenchError, quoted
from nevkit.rows import Reference
from nevkit.training.records import export_mark

_MIND2WEB = re.compile(r"mind.?2.?web|(?<![a-z0-9])m2w(?![a-z0-9])", re.IGNORECASE)


def check_publishable(reference: Reference, place: str) -> None:
    if _is_withheld(reference):
        raise BenchError(
            f"{place}: the row {quoted(reference['id'], 120)} holds Mind2Web text, which must not "
            "be published. Take those rows out; share their ids instead."
        )


def _is_withheld(reference: Reference) -> bool:
    meta = reference.get("meta") or {}
    for origin in filter(None, (reference, export_mark(meta))):
        published = catalog.benchmark(origin["benchmark"]).hub_configs
        if origin.get("private") or origin.get("config") not in published:
            return True
    # Records that another script rebuilt carry no mark of ours, and may be of any split.
    named = (str(meta.get(key)) for key in ("source", "dataset", "id"))
    foreign = "action_uid" in meta or any(map(_MIND2WEB.search, named))
    return foreign and reference["data"] == "custom"
