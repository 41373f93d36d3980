"""The three general metrics. They take any System One reference, and labelled records too."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.errors import BenchError
from nevkit.rows import Origin, Reference
from nevkit.systemone.labelled import read_record
from nevkit.systemone.records import record_row
from nevkit.systemone.steps import StepTask, accuracy_figures, confidence_figures, step_figures
from nevkit.systemone.survey import Survey, columns_of
from nevkit.task import Figures, Options, Source, Where
from nevkit.verdicts import Verdict


class AnyQuestions(StepTask):
    """Scores rows that some other task has made."""

    benchmark = "this metric"
    breakdowns = (*StepTask.breakdowns, "site")

    def splits(self, where: Where) -> tuple[str, ...]:
        return ()

    def open(self, where: Where) -> Source:
        raise BenchError("A general metric has no data of its own. Load a benchmark.")

    def settle(self, references: Sequence[Reference], options: Options) -> Options:
        for reference in references:
            if "questions" not in reference:
                name = reference["benchmark"]
                raise BenchError(
                    f"The rows of {name} ({reference['config']}) hold no System One questions. "
                    f'Score them with evaluate.load("{name}").'
                )
        return options


class StepsFullyRight(AnyQuestions):
    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return step_figures(verdicts)


class KindAccuracy(AnyQuestions):
    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return accuracy_figures(verdicts)


class CalibrationError(AnyQuestions):
    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return confidence_figures(verdicts)


def references_of_records(
    records: Sequence[Mapping[str, Any]], benchmark: str, config: str
) -> list[Reference]:
    """What `records=` would make of them."""
    read = [read_record(record, f"references[{n}]") for n, record in enumerate(records)]
    survey = Survey(read)
    origin = Origin(benchmark, config, "test", survey.source, "custom", len(read))
    columns = columns_of(survey)
    pairs = zip(read, survey.ids, strict=True)
    return [record_row(record, origin, id, columns).reference for record, id in pairs]
