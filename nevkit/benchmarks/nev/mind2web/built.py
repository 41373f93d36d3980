"""Records that upstream's `m2w_build.py` made: used as they are, but for the ID list."""

import re
from collections.abc import Container
from pathlib import Path

from nevkit.benchmarks.nev.mind2web.facts import UPSTREAM_BUILT
from nevkit.benchmarks.nev.mind2web.tally import Tally
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.sources.jsonfiles import read_objects
from nevkit.sources.rebuilt import Add
from nevkit.systemone.labelled import Labelled, read_record

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SEPARATORS = re.compile(r"[/:#|_.\s]")
_OURS = re.compile(r"rebuilt-\d+")


def take_records(path: Path, tally: Tally, add: Add) -> str:
    """Returns who built them: a file of our own records stays ours under upstream's file name."""
    wanted = set(tally.listed.ids) if tally.listed else None
    locations: dict[str, str] = {}
    data, location = UPSTREAM_BUILT, None
    for location, stored in read_objects(path, str(path)):
        record = read_record(stored, location)
        if _OURS.fullmatch(rule := str(record.meta.get("rule"))):
            data = rule
        id = _any_id(record, locations) if wanted is None else _listed_id(record, wanted)
        if id is None:
            continue
        if id in locations:
            raise BenchError(
                f"{location}: the step {quoted(id)} is already at {locations[id]}. Keep one record "
                "of each step."
            )
        locations[id] = location
        tally.digests[id] = add(id, stored)
    if location is None:
        raise BenchError(f"{path}: there is no record in it. Run upstream's m2w_build.py again.")
    return data


def _listed_id(record: Labelled, wanted: Container[str]) -> str | None:
    """Where upstream keeps a record's `action_uid` is not known, so every likely place is tried."""
    about = record.extra | record.meta
    if "action_uid" in about:
        stated = str(about["action_uid"])
        return stated if stated in wanted else None
    texts = [text for text in (record.own_id, *about.values()) if isinstance(text, str)]
    parts = (part for text in texts for part in (*_SEPARATORS.split(text), *_UUID.findall(text)))
    return next((text for text in (*texts, *parts) if text in wanted), None)


def _any_id(record: Labelled, taken: Container[str]) -> str:
    if own := (record.extra | record.meta).get("action_uid") or record.own_id:
        return str(own)
    stem, occurrence = jsontext.digest(jsontext.dumps(record.request))[:16], 1
    while f"{stem}-{occurrence}" in taken:
        occurrence += 1
    return f"{stem}-{occurrence}"
