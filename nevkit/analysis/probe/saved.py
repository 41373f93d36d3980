"""A probe's result in the meta line of its file, from where a report takes it."""

import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from nevkit.analysis.probe.tables import parts_of
from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import PROBE_KEY
from nevkit.inference.runner.journal import Journal
from nevkit.render.text import render
from nevkit.sources.jsonfiles import read_objects

FORMAT = 1


def save_result(out: str | os.PathLike[str], meta: Mapping[str, Any], values: object) -> None:
    with Journal(out) as journal:
        journal.write_meta({**meta, PROBE_KEY: values})


def read_results(given: object, benchmark: str) -> list[Mapping[str, Any]]:
    """None, one or a list."""
    several = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [_read(its, benchmark) for its in several]


def _read(given: object, benchmark: str) -> Mapping[str, Any]:
    """From what `probe` returned, the file of its answers, or its JSON output."""
    location, values = "`probes`", given
    if isinstance(given, str | os.PathLike):
        location = os.fspath(given)
        first = [its for _, its in islice(read_objects(Path(given).expanduser(), location), 1)]
        values = first[0] if first else None
        if first and isinstance(meta := first[0].get("meta"), dict):
            values = meta.get(PROBE_KEY)
    if not isinstance(values, Mapping) or "format" not in values or "official" not in values:
        raise BenchError(f"{location} is not from `probe`. Pass its result, or its --out file.")
    if values["format"] != FORMAT:
        raise BenchError(
            f"{location} has format {quoted(values['format'])}, and this version reads format "
            f"{FORMAT}. Upgrade nev-bench."
        )
    try:
        render(parts_of(values))
    except (KeyError, TypeError, ValueError, AttributeError):
        raise BenchError(
            f"{location} holds no whole result. Run the same probe again, which goes on where it "
            "stopped."
        ) from None
    if values["benchmark"] != benchmark:
        raise BenchError(f"{location} probes {quoted(values['benchmark'])}, not {benchmark}.")
    return values
