"""Gathering the lines of a predictions file, or a table's rows, into a run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nevkit.core.errors import BenchError, quoted
from nevkit.core.prediction import (
    DETAIL_KEYS,
    PREDICTIONS_FORMAT,
    Details,
    Prediction,
    Run,
    is_absent,
    name_in,
)

MAX_REPEATS = 100
PREDICTION_KEYS = ("prediction", "answers", "response")
STORED_KEYS = ("reference", "request")
DECIDING_KEYS = ("id", "meta", "repeat", *PREDICTION_KEYS, "error")
"""The keys of a line that can change a score."""

Line = tuple[str, Mapping[str, Any]]
"""A line's place and its content."""


def gather(lines: Iterable[Line], name: str, location: str) -> Run:
    meta: Mapping[str, Any] | None = None
    kept: dict[str, dict[int, Line]] = {}
    for at, line in lines:
        # pandas gives every line every key, so a null says nothing about the kind of line.
        if is_absent(line.get("id")) and not is_absent(line.get("meta")):
            meta = _meta(line["meta"], meta, at)
            continue
        id, repeat = _id(line, at), _repeat(line, at)
        repeats = kept.setdefault(id, {})
        if repeat in repeats and not _names_error(repeats[repeat][1]):
            raise BenchError(
                f"{at}: the id {quoted(id, 120)} is already answered at {repeats[repeat][0]}. "
                "Keep one of the two, or number them with `repeat`."
            )
        repeats[repeat] = (at, line)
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
        found = [repeats[repeat][1] if repeat in repeats else {} for repeat in range(n_repeats)]
        answers = [None if _failed(line) else _prediction(line) for line in found]
        value = answers if n_repeats > 1 else answers[0]
        predictions[id] = Prediction(value, list(map(details_of, found)))
    mixed, firsts = meta.get("mixed"), [next(iter(repeats.values())) for repeats in kept.values()]
    return Run(
        name_in(meta, name),
        location,
        predictions,
        meta,
        locations={id: at for id, (at, _) in zip(kept, firsts, strict=True)},
        stored=_stored([line for _, line in firsts]),
        warnings=[f"{location} may mix the answers of two models: {mixed}"] if mixed else [],
    )


def details_of(line: Mapping[str, Any]) -> Details:
    """What a line says besides its prediction. It has an error only if it has no answer."""
    keys = (key for key in DETAIL_KEYS if (_failed(line) if key == "error" else _has(line, key)))
    return Details(**{key: line[key] for key in keys})


def _stored(lines: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]] | None:
    """Another tool may have a `reference` column too, and a spreadsheet cuts long cells."""
    for line in lines:
        text = line.get("reference")
        if not (isinstance(text, str) and text.startswith('{"format":') and text.endswith("}")):
            return None
    return {
        key: [line[key] for line in lines]
        for key in STORED_KEYS
        if all(key in line for line in lines)
    }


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
    return meta


def _id(line: Mapping[str, Any], at: str) -> str:
    id = line.get("id")
    if isinstance(id, float) and id.is_integer():
        id = int(id)
    if isinstance(id, bool) or not isinstance(id, str | int) or id == "":
        raise BenchError(
            f'{at}: no `id`. Each line is {{"id": …, "prediction": …}}, with the id of its row. '
            "From pandas, write to_json(orient='records', lines=True)."
        )
    if not any(key in line for key in (*PREDICTION_KEYS, "error")):
        raise BenchError(
            f"{at}: no `prediction` (or `answers`, or `response`). Add it, as null if the row "
            "is unanswered."
        )
    return str(id)


def _repeat(line: Mapping[str, Any], at: str) -> int:
    repeat = line["repeat"] if _has(line, "repeat") else 0
    if (
        isinstance(repeat, bool)
        or not isinstance(repeat, int | float)
        or repeat not in range(MAX_REPEATS)
    ):
        raise BenchError(f"{at}: `repeat` is {quoted(repeat)}. Number repeats 0, 1, 2.")
    return int(repeat)
