"""The `evaluate` module behind every metric. The scripts in `metrics/` subclass it."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import datasets
import evaluate

from nevkit.core import registry
from nevkit.core.benchmark import Benchmark
from nevkit.core.errors import BenchError, check_keywords, warn
from nevkit.core.options import Option, checked
from nevkit.hf import inputs
from nevkit.hf.usage import usage_of
from nevkit.scoring.breakdowns import as_breakdowns, columns_for
from nevkit.scoring.judging import collector_paused, score_pairs, task_for
from nevkit.scoring.result import check_shape
from nevkit.sources.cache import Cache
from nevkit.systemone.calibration import BINS
from nevkit.systemone.general import AnyQuestions

_SHAPING = ("by", "flat", "per_row", "resample")


class BenchmarkMetric(evaluate.Metric):  # type: ignore[misc]
    """A subclass sets `BENCHMARK`, or `TASK` to score any benchmark's questions."""

    BENCHMARK: ClassVar[str | None] = None
    TASK: ClassVar[AnyQuestions | None] = None
    CONFIG: ClassVar[str | None] = None
    """Beside `BENCHMARK`: it scores only the rows that have this config's rule."""

    def __init__(self, *args: Any, **keywords: Any) -> None:
        # On disk, a second live instance stalls on the first one's lock.
        keywords["keep_in_memory"] = keywords.get("num_process", 1) == 1
        self._defaults = {name: keywords.pop(name) for name in self._own if name in keywords}
        checked(self._declared, self._defaults)
        default, given = evaluate.config.HF_METRICS_CACHE, keywords.get("cache_dir")
        self._cache = Cache.of(default, "HF_METRICS_CACHE", cache_dir=given)
        with self._cache.explaining():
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
        predictions, references = inputs.encode(predictions, references, self._takes_classes)
        if references:
            super().add_batch(predictions=predictions, references=references)

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Score the given rows together with those added so far."""
        options = self._defaults | options
        self._check(options)
        if predictions is not None or references is not None:
            self.add_batch(predictions=predictions, references=references)
        if self.writer is None:
            if self.num_process == 1:
                raise BenchError("There are no rows to score. Pass some, or call add_batch first.")
            # The other processes wait for this one's file, even if it got no rows.
            self.selected_feature_format = self.features
            self._init_writer()
        return super().compute(**options)

    def _init_writer(self, *args: Any, **keywords: Any) -> None:
        with self._cache.explaining():
            super()._init_writer(*args, **keywords)

    @property
    def _benchmark(self) -> Benchmark:
        name = self.BENCHMARK
        return registry.benchmark(name) if name else inputs.benchmark_of_records()

    @property
    def _declared(self) -> Sequence[Option]:
        return self.TASK.info.scoring_options if self.TASK else self._benchmark.scoring_options

    @property
    def _own(self) -> list[str]:
        return [*_SHAPING, *(option.name for option in self._declared)]

    @property
    def _takes_classes(self) -> bool:
        return bool(self.TASK and self.TASK.takes_classes)

    def _info(self) -> Any:
        text, benchmark = datasets.Value("string"), self._benchmark
        info = (self.TASK or benchmark.task(self.CONFIG)).info
        return evaluate.MetricInfo(
            description=self.__doc__ or "",
            citation=(self.TASK and self.TASK.citation) or benchmark.citation,
            homepage=benchmark.homepage,
            inputs_description=usage_of(type(self).__name__, benchmark, info, self.CONFIG),
            features=datasets.Features({"predictions": text, "references": text}),
        )

    def _compute(
        self,
        predictions: Sequence[str],
        references: Sequence[str],
        by: object = None,
        flat: bool = False,
        per_row: bool = False,
        resample: bool = False,
        **options: object,
    ) -> dict[str, Any]:
        with collector_paused():
            read, given, joined = inputs.decode(predictions, references, self._takes_classes)
            task = self.TASK or task_for(read, self._benchmark)
            if self.CONFIG and task.info.rule != self._benchmark.task(self.CONFIG).info.rule:
                raise BenchError(
                    f"{self.name} does not score the rows of {task}. Load a config such as "
                    f'{self.CONFIG}, or score these with evaluate.load("{task.benchmark}").'
                )
            own = checked(task.info.scoring_options, options)
            columns = columns_for(as_breakdowns(by), read)
            result = score_pairs(task, read, given, own, by=columns, joined=joined)
        warn(*result.warnings)
        return dict(result.shaped(flat=flat, per_row=per_row, resample=resample))

    def _check(self, options: Mapping[str, Any]) -> None:
        """Before any row is used up. `evaluate.combine` gives every metric the options of all."""
        benchmarks = map(registry.benchmark, registry.BENCHMARKS)
        others = {BINS.name, *(o.name for its in benchmarks for o in its.scoring_options)}
        check_keywords(self.name, [name for name in options if name not in others], self._own)
        check_shape(options.get("flat", False), options.get("per_row", False))
        checked(self._declared, options)
