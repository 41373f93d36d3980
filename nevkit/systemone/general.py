"""The three general metrics. They take any System One reference, and labelled records too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nevkit.core.errors import BenchError
from nevkit.core.options import DataOptions, Options
from nevkit.core.row import Origin, Reference
from nevkit.core.task import Figures, Source
from nevkit.core.verdict import Verdict
from nevkit.systemone import steps
from nevkit.systemone.calibration import BINS, CALIBRATION_METRICS
from nevkit.systemone.labelled import read_record
from nevkit.systemone.records import record_row
from nevkit.systemone.survey import Survey, columns_of

_INFO = replace(steps.STEP_INFO, breakdowns=(*steps.STEP_INFO.breakdowns, "site"))
_KEV = "@misc{kev, title = {Kev}, url = {https://github.com/jaredpalmer/kev}}"


class AnyQuestions(steps.StepTask):
    """Scores rows that some other task has made."""

    benchmark, config, description = "this metric", "any rows", ""
    citation: str | None = None
    """Of its definitions, if they are not those of the benchmark of labelled records."""
    takes_classes = False
    """Whether it also takes a classifier's rows of probabilities, with integer labels."""

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return ()

    def open(self, options: DataOptions) -> Source:
        raise BenchError("A general metric has no data of its own. Load a benchmark.")

    def resolve_options(self, references: Sequence[Reference], options: Options) -> Options:
        for reference in references:
            if "questions" not in reference:
                name = reference["benchmark"]
                raise BenchError(
                    f"The rows of {name} ({reference['config']}) hold no System One questions. "
                    f'Score them with evaluate.load("{name}").'
                )
        return options


class StepsFullyRight(AnyQuestions):
    info = replace(_INFO, metrics=steps.STEP_METRICS)

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return steps.step_figures(verdicts)


class KindAccuracy(AnyQuestions):
    info = replace(_INFO, metrics=steps.ACCURACY_METRICS)

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return steps.accuracy_figures(verdicts)


class CalibrationError(AnyQuestions):
    info = replace(_INFO, metrics=CALIBRATION_METRICS, scoring_options=[BINS])
    citation = _KEV
    takes_classes = True

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return steps.confidence_figures(verdicts, options[BINS.name])


def references_of_records(
    records: Sequence[Mapping[str, Any]], benchmark: str, config: str
) -> tuple[list[Reference], list[str]]:
    """What `records=` would make of them, and its warnings."""
    read = [read_record(record, f"references[{n}]") for n, record in enumerate(records)]
    survey = Survey.of(read)
    origin = Origin(benchmark, config, "test", survey.source, "custom", len(read))
    columns = columns_of(survey)
    pairs = zip(read, survey.ids, strict=True)
    return [
        record_row(record, origin, id, columns).reference for record, id in pairs
    ], survey.warnings("references")
