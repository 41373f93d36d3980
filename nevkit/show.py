"""One row as a person reads it."""

from collections.abc import Mapping
from typing import Any

from nevkit import catalog
from nevkit.errors import BenchError
from nevkit.render.shown import View
from nevkit.rows import Row
from nevkit.runs import is_absent
from nevkit.views import Text


def show(stored: Any, prediction: Any = None) -> View:
    stored = stored.to_dict() if hasattr(stored, "iloc") else stored
    if not isinstance(stored, Mapping) or not isinstance(stored.get("reference"), str):
        raise BenchError("`show` takes one row of a loaded dataset, such as ds[0].")
    row = Row.restored(stored)
    task = catalog.task_of(row.reference)
    prediction = stored.get("prediction") if prediction is None else prediction
    verdict = None
    if not is_absent(prediction) and task.wire is not None:
        options = task.settle([row.reference], task.options)
        verdict = task.judge([row.reference], [prediction], options)[0]
    origin = ", ".join(row.reference[key] for key in ("benchmark", "config", "split"))
    demo = ", demo data" if row.reference["data"] == "demo" else ""
    return View([Text(f"{row.id} ({origin}{demo})", ""), *task.view(row, verdict)])
