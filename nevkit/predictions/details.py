"""What a predicted dataset knows of its run: all that its predictions file would say.

A row's details are used only while its prediction is the one that they describe.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nevkit.core import jsontext, registry
from nevkit.core.errors import quoted
from nevkit.core.prediction import Details, Prediction, Run, name_in

RUN_ATTRIBUTE = "_nev_bench_run"
"""Set on the dataset's `info.version`: `shuffle`, `map` and the like copy that object whole, and
nothing compares or saves its attributes. A dataset pickled by 0.1.0 has it on itself."""

_WHO = ("engine", "model", "changed_settings")


def describe_run(meta: Mapping[str, Any], predictions: Mapping[str, Prediction]) -> str:
    """As text, because `datasets` makes deep copies of an `info`."""
    lines = {id: [its.stated() for its in found.details] for id, found in predictions.items()}
    checksums = {id: _checksum(found.value) for id, found in predictions.items()}
    return jsontext.dumps({"meta": meta, "lines": lines, "checksums": checksums})


def with_details(
    run: Run,
    ids: Sequence[str],
    predictions: Sequence[Prediction],
    described: Sequence[str],
    columns: Sequence[str],
) -> tuple[Run, Sequence[Prediction]]:
    """Each prediction with its details, and the run with its meta if none was changed.

    `described` has a text of `describe_run` for each split that has one. `columns` are the table's.
    """
    if not (parts := list(map(jsontext.loads, described))):
        return run, predictions
    lines = {id: its for part in parts for id, its in part["lines"].items()}
    checksums = {id: its for part in parts for id, its in part.get("checksums", {}).items()}
    restored, metas, n_unchanged = [], [part["meta"] for part in parts], 0
    for id, prediction in zip(ids, predictions, strict=True):
        if id in lines and checksums.get(id) in (None, _checksum(prediction.value)):
            prediction = Prediction(prediction.value, [Details(**its) for its in lines[id]])
            n_unchanged += 1
        elif id in lines and "request" not in columns:
            # Nothing else is left to tell what was asked.
            asked = [Details(request=its["request"]) for its in lines[id] if "request" in its]
            prediction = prediction._replace(details=asked or prediction.details)
        restored.append(prediction)
    meta = metas[0]
    if n_unchanged == len(restored) and all(
        other[key] == meta[key] for other in metas for key in _WHO
    ):
        lists = (key for key in ("split", "source", "ids") if all(key in its for its in metas))
        meta |= {key: [value for its in metas for value in its[key]] for key in lists if metas[1:]}
        return replace(run, name=name_in(meta, "predictions"), meta=meta), restored
    if meta["changed_settings"] or registry.task_of(meta).info.implied_options(meta):
        warning = (
            f"These are not the unchanged predictions of {quoted(meta['model'])}, so they are "
            "scored without its name and its settings."
        )
        run = replace(run, warnings=[warning])
    return run, restored


def _checksum(value: object) -> int:
    return zlib.crc32(repr(value).encode(errors="replace"))
