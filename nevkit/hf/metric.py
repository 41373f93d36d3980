"""The `evaluate` module behind every metric. The scripts in `metrics/` subclass it."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import datasets
import evaluate

from nevkit import catalog
from nevkit.errors import BenchError
from nevkit.hf import inputs
from nevkit.scoring.judging import collector_paused, score_pairs, task_for
from nevkit.scoring.score import SHAPING, finished
from nevkit.scoring.sheet import by_columns
from nevkit.task import Task

_INPUTS = """
Args:
    predictions: one for each row, in order. None is unanswered.
    references: the dataset's `reference` column.
    by: a column's name, or one value for each row, to break the result down by.
    flat: return numbers only, for loggers.
    per_row: add `rows`, a verdict for each row.
    resample: add intervals for ECE and AURC.
"""


class BenchmarkMetric(evaluate.Metric):  # type: ignore[misc]
    """A subclass sets `BENCHMARK`, or `TASK` to score any benchmark's questions."""

    BENCHMARK: ClassVar[str] = catalog.RECORDS
    TASK: ClassVar[Task | None] = None

    def __init__(self, *args: Any, **keywords: Any) -> None:
        # On disk, a second live instance stalls on the first one's lock.
        keywords["keep_in_memory"] = keywords.get("num_process", 1) == 1
        super().__init__(*args, **keywords)

    def add(self, *, prediction: Any = None, reference: Any = None, **plural: Any) -> None:
        """Add one row, for a later `compute`."""
        # `evaluate.combine` sends one row under the plural names.
        prediction = plural.pop("predictions", prediction)
        reference = plural.pop("references", reference)
        self.add_batch(predictions=[prediction], references=[reference], **plural)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **more: Any) -> None:
        """Add several rows, for a later `compute`."""
        if more:
            raise BenchError(f"`{next(iter(more))}` is not an input. Pass options to compute().")
        predictions, references = inputs.encode(predictions, references)
        if references:
            super().add_batch(predictions=predictions, references=references)

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Score the given rows together with those added so far."""
        self._check_names(options)
        if predictions is not None or references is not None:
            self.add_batch(predictions=predictions, references=references)
        if self.writer is None:
            if self.num_process == 1:
                raise BenchError("There are no rows to score. Pass some, or call add_batch first.")
            # The other processes wait for this one's file, even if it got no rows.
            self.selected_feature_format = self.features
            self._init_writer()
        return super().compute(**options)

    def _info(self) -> Any:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=self.__doc__ or "",
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def _compute(
        self, predictions: Sequence[str], references: Sequence[str], **keywords: Any
    ) -> dict[str, Any]:
        with collector_paused():
            read = inputs.decode_references(references)
            task = self.TASK or task_for(read, self.BENCHMARK)
            # `evaluate.combine` gives every metric the options of all.
            options = {name: value for name, value in keywords.items() if name in task.options}
            by = by_columns(keywords.get("by"), None)
            result = score_pairs(task, read, inputs.decode_predictions(predictions), options, by=by)
        return dict(finished(result, keywords))

    def _check_names(self, options: Iterable[str]) -> None:
        """Before any row is used up."""
        unknown = [name for name in options if name not in SHAPING]
        for benchmark in (self.BENCHMARK, *catalog.ROOMS):
            if unknown:
                tasks = catalog.benchmark(benchmark).tasks.values()
                unknown = [name for name in unknown if not any(name in t.options for t in tasks)]
        if unknown:
            own = catalog.benchmark(self.BENCHMARK).task().options
            raise BenchError(
                f"{self.name} has no option `{unknown[0]}`. It has: {', '.join((*SHAPING, *own))}."
            )
