"""Writing predictions that were derived from a scored run."""

from collections.abc import Iterator, Mapping
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from nevkit.core.prediction import PREDICTIONS_FORMAT, Prediction
from nevkit.core.task import Scored
from nevkit.sources.atomic import check_replaceable
from nevkit.sources.jsonfiles import read_objects
from nevkit.sources.jsonlines import write_lines

_CARRIED = ("engine", "model", "changed_settings", "adapted", "mixed")


def write_derived(
    path: Path, result: Scored, predictions: Mapping[str, Prediction], how: str, value: object
) -> None:
    """The meta line gets `how: value`, which also marks a file that may be replaced."""

    def is_derived(existing: Path) -> bool:
        _, first = next(read_objects(existing, str(existing)), ("", {}))
        ours = isinstance(meta := first.get("meta"), dict) and meta.keys() >= {"format", how}
        return ours and Path(result.run.location).resolve() != existing.resolve()

    check_replaceable(path, is_derived, "an earlier output of this command")
    first, earlier = result.references[0], result.run.meta
    implying = (o.to_meta(result.options[o.name]) for o in result.task.info.scoring_options)
    meta = {
        "format": PREDICTIONS_FORMAT,
        **{key: first[key] for key in ("benchmark", "config", "protocol", "data")},
        **{key: sorted({ref[key] for ref in result.references}) for key in ("split", "source")},
        **{key: earlier[key] for key in _CARRIED if key in earlier},
        **{key: value for its in implying for key, value in its.items()},
        how: value,
        "ids": [reference["id"] for reference in result.references],
    }
    lines = (line for pair in predictions.items() for line in _lines(*pair))
    write_lines(path, chain([{"meta": meta}], lines), ascii_only=False)


def _lines(id: str, prediction: Prediction) -> Iterator[dict[str, Any]]:
    """With the errors, latencies and tokens of the lines that they come from."""
    value, details = prediction.value, [its.stated() for its in prediction.details]
    if len(details) > 1:
        repeats = value if isinstance(value, list) else [value]
        for repeat, (answers, its) in enumerate(zip_longest(repeats, details)):
            yield {"id": id, "repeat": repeat, "prediction": answers, **(its or {})}
    else:
        yield {"id": id, "prediction": value, **(details[0] if details else {})}
