"""One row as a person reads it."""

from collections.abc import Mapping
from typing import Any

from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.core.prediction import prediction_of
from nevkit.core.row import Row
from nevkit.core.task import Task
from nevkit.core.views import Text
from nevkit.render.shown import Shown
from nevkit.scoring.judging import resolve_options


def show(row: Any, prediction: Any = None) -> Shown:
    """One row as a person reads it, with the verdict on its prediction if there is one.

    Args:
        row: One row of a loaded or predicted dataset, such as `ds[0]`.
        prediction: The prediction to judge. By default the row's own, if it has one.

    Returns:
        Something to print, or to leave as the last line of a notebook cell.

    Example:
        >>> import nev_bench
        >>> ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO)
        >>> "Not fully right" in str(nev_bench.show(ds[0], {"operation": "BLOCKED"}))
        True
    """
    stored = row.to_dict() if hasattr(row, "iloc") else row
    if not isinstance(stored, Mapping) or not isinstance(stored.get("reference"), str):
        raise BenchError("`show` takes one row of a loaded dataset, such as ds[0].")
    row = Row.restored(stored)
    config = registry.benchmark(row.reference["benchmark"]).config(row.reference["config"])
    given = prediction_of(stored.get("prediction") if prediction is None else prediction)
    verdict = None
    if given.value is not None and isinstance(config, Task):
        options = resolve_options(config, [row.reference], {})
        verdict = config.judge([row.reference], [given], options)[0]
    origin = ", ".join(row.reference[key] for key in ("benchmark", "config", "split"))
    demo = ", demo data" if row.reference["data"] == "demo" else ""
    return Shown([Text(f"{row.id} ({origin}{demo})", ""), *config.view(row, verdict)])
