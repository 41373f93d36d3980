"""Gathering the lines of a predictions file, or a table's rows, into a run."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import (
    DETAIL_KEYS,
    PREDICTIONS_FORMAT,
    PROBE_KEY,
    Details,
    Prediction,
    Run,
    is_absent,
    name_in,
)
from nevkit.core.spool import Spool, Spooled, fetched
from nevkit.predictions.edits import digest_of_cell

MAX_REPEATS = 100
PREDICTION_KEYS = ("prediction", "answers", "response")
STORED_KEYS = ("reference", "request")
DECIDING_KEYS = ("id", "meta", "repeat", *PREDICTION_KEYS, "error")
"""The keys of a line that can change a score."""
_ANSWER_KEYS = (*PREDICTION_KEYS, "error")
_DIGEST = re.compile("[0-9a-f]{16}")

Line = tuple[str, Mapping[str, Any]]
"""A line's place and its content."""


class _Kept(NamedTuple):
    """What stays in memory of a line."""

    at: str = ""
    held: Any = None
    details: Details = Details()
    is_replaceable: bool = False


def gather(lines: Iterable[Line], name: str, location: str, *, spooled: bool = False) -> Run:
    """With `spooled`, the values leave the memory, as those of a file should."""
    meta: Mapping[str, Any] | None = None
    kept: dict[str, dict[int, _Kept]] = {}
    spool, stored = Spool(), {key: list[Spooled]() for key in STORED_KEYS}

    def held(value: Any) -> Any:
        return spool.put(value) if spooled and value is not None else value

    for at, line in lines:
        if _is_meta(line):
            meta = _meta(line["meta"], meta, at)
            continue
        id, repeat = _id(line, at), _repeat(line, at)
        repeats = kept.setdefault(id, {})
        if repeat in repeats and not repeats[repeat].is_replaceable:
            raise BenchError(
                f"{at}: the id {quoted(id, 120)} is already answered at {repeats[repeat].at}. "
                "Keep one of the two, or number them with `repeat`."
            )
        if not repeats and _holds_row(line):
            for key in line.keys() & STORED_KEYS:
                stored[key].append(spool.put(line[key]))
        value = None if _failed(line) else _prediction(line)
        repeats[repeat] = _Kept(at, held(value), details_of(line), _names_error(line))
    if not kept:
        raise BenchError(
            f'{location}: there is no prediction in it. Add {{"id": …, "prediction": …}}.'
        )

    meta = meta or {}
    n_repeats = 1 + max(max(repeats) for repeats in kept.values())
    if type(meta.get("repeats")) is int:
        n_repeats = max(n_repeats, min(meta["repeats"], MAX_REPEATS))
    predictions = {}
    for id, repeats in kept.items():
        found = [repeats.get(repeat) or _Kept() for repeat in range(n_repeats)]
        value = held([fetched(its.held) for its in found]) if n_repeats > 1 else found[0].held
        predictions[id] = Prediction(value, [its.details for its in found])
    whole = {key: cells for key, cells in stored.items() if len(cells) == len(kept)}
    return Run(
        name_in(meta, name),
        location,
        predictions,
        meta,
        locations={id: next(iter(repeats.values())).at for id, repeats in kept.items()},
        stored=whole if "reference" in whole else None,
        warnings=list(_doubts(meta, kept.values(), location)),
    )


def _doubts(
    meta: Mapping[str, Any], rows: Iterable[Container[int]], location: str
) -> Iterator[str]:
    if mixed := meta.get("mixed"):
        yield f"{location} may mix the answers of two models: {mixed}"
    if not any(0 in repeats for repeats in rows):
        yield (
            f"{location}: no line has `repeat` 0, so the first repeat of every row is unanswered. "
            "Number repeats 0, 1, 2."
        )


def is_line(value: object) -> bool:
    """Whether it has the shape of a predictions file's line."""
    if not isinstance(value, Mapping):
        return False
    return _is_meta(value) or (_has(value, "id") and not value.keys().isdisjoint(_ANSWER_KEYS))


def line_id(line: Mapping[str, Any]) -> str | None:
    id: Any = line.get("id")
    id = id.tolist() if hasattr(id, "tolist") else id
    if isinstance(id, float) and id.is_integer():
        id = int(id)
    return None if isinstance(id, bool) or not isinstance(id, str | int) else str(id) or None


def prediction_in(line: Mapping[str, Any]) -> Prediction:
    return Prediction(None if _failed(line) else _prediction(line), [details_of(line)])


def details_of(line: Mapping[str, Any]) -> Details:
    """What a line says besides its prediction. It has an error only if it has no answer."""
    stated = {key: line[key] for key in line.keys() & DETAIL_KEYS if _has(line, key)}
    if "error" in stated and not _failed(line):
        del stated["error"]
    request = stated.pop("request", None)
    if isinstance(request, str) and _DIGEST.fullmatch(request):
        stated["request"] = request
    elif request is not None and _holds_row(line):
        stated["request"] = digest_of_cell(request)
    return Details(**stated)


def _is_meta(line: Mapping[str, Any]) -> bool:
    # pandas gives every line every key, so a null says nothing about the kind of line.
    return not _has(line, "id") and _has(line, "meta")


def _holds_row(line: Mapping[str, Any]) -> bool:
    """Another tool may have a `reference` column too, and a spreadsheet cuts long cells."""
    text = line.get("reference")
    return isinstance(text, str) and text.startswith('{"format":') and text.endswith("}")


def _has(line: Mapping[str, Any], key: str) -> bool:
    return not is_absent(line.get(key))


def _prediction(line: Mapping[str, Any]) -> Any:
    return next((line[key] for key in PREDICTION_KEYS if _has(line, key)), None)


def _names_error(line: Mapping[str, Any]) -> bool:
    return _has(line, "error") and line["error"] is not False and not _is_empty(line["error"])


def _failed(line: Mapping[str, Any]) -> bool:
    return _names_error(line) and _is_empty(_prediction(line))


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str | dict) and not value)


def _meta(meta: object, earlier: Mapping[str, Any] | None, at: str) -> Mapping[str, Any]:
    if not isinstance(meta, dict):
        raise BenchError(f"{at}: `meta` is not an object. Make it one, or remove the line.")
    if earlier is not None and earlier != meta:
        raise BenchError(
            f"{at}: a second meta line, unlike the first. Keep each run in a file of its own."
        )
    if meta.get("format") not in (None, PREDICTIONS_FORMAT, str(PREDICTIONS_FORMAT)):
        raise BenchError(
            f"{at}: the file has format {quoted(meta['format'])}, and this version reads format "
            f"{PREDICTIONS_FORMAT}. Upgrade nev-bench."
        )
    if PROBE_KEY in meta:
        raise BenchError(
            f"{at}: `probe` wrote this file. It answers changed requests, so it has no score. Run "
            "the same probe again to see its figures, or give it to `report` as --probes (probes=)."
        )
    return meta


def _id(line: Mapping[str, Any], at: str) -> str:
    if (id := line_id(line)) is None:
        raise BenchError(
            f'{at}: no `id`. Each line is {{"id": …, "prediction": …}}, with the id of its row. '
            "From pandas, write to_json(orient='records', lines=True)."
        )
    if line.keys().isdisjoint(_ANSWER_KEYS):
        raise BenchError(
            f"{at}: no `prediction` (or `answers`, or `response`). Add it, as null if the row "
            "is unanswered."
        )
    return id


def _repeat(line: Mapping[str, Any], at: str) -> int:
    repeat = line["repeat"] if _has(line, "repeat") else 0
    if (
        isinstance(repeat, bool)
        or not isinstance(repeat, int | float)
        or repeat not in range(MAX_REPEATS)
    ):
        raise BenchError(f"{at}: `repeat` is {quoted(repeat)}. Number repeats 0, 1, 2.")
    return int(repeat)
