"""Writing predictions that were derived from a scored run."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nevkit import jsontext
from nevkit.runs import PREDICTIONS_FORMAT
from nevkit.sources.atomic import check_replaceable, writing
from nevkit.sources.jsonfiles import read_objects

if TYPE_CHECKING:
    from nevkit.scoring.result import Result

_CARRIED = ("engine", "model", "changed_settings", "mixed")


def write_derived(
    path: Path, result: "Result", predictions: Mapping[str, Any], how: str, value: object
) -> None:
    """The meta line gets `how: value`, which also marks a file that may be replaced."""

    def is_derived(existing: Path) -> bool:
        _, first = next(read_objects(existing, str(existing)), ("", {}))
        ours = isinstance(meta := first.get("meta"), dict) and meta.keys() >= {"format", how}
        return ours and not (result.run and Path(result.run.place).resolve() == existing.resolve())

    check_replaceable(path, is_derived, "an earlier output of this command")
    first, earlier = result.references[0], result.run.meta if result.run else {}
    meta = {
        "format": PREDICTIONS_FORMAT,
        **{key: first[key] for key in ("benchmark", "config", "protocol", "data")},
        **{key: sorted({ref[key] for ref in result.references}) for key in ("split", "source")},
        **{key: earlier[key] for key in _CARRIED if key in earlier},
        **result.task.implying_meta(result.options),
        how: value,
        "ids": [reference["id"] for reference in result.references],
    }
    details = result.run.lines if result.run else {}
    lines = [{"meta": meta}]
    for id, prediction in predictions.items():
        lines += _lines(id, prediction, details.get(id, ()))
    data = "".join(jsontext.dumps(line) + "\n" for line in lines).encode()
    with writing(path) as stream:
        stream.write(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def _lines(
    id: str, prediction: Any, details: Sequence[Mapping[str, Any]]
) -> Iterator[dict[str, Any]]:
    """With the errors, latencies and tokens of the lines that they come from."""
    if len(details) > 1:
        repeats = prediction if isinstance(prediction, list) else [prediction]
        for repeat, (answers, its) in enumerate(zip_longest(repeats, details)):
            yield {"id": id, "repeat": repeat, "prediction": answers, **(its or {})}
    else:
        yield {"id": id, "prediction": prediction, **(details[0] if details else {})}
