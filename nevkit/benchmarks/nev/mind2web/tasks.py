"""The three Mind2Web configs: the steps in two wordings, and the ID lists alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nevkit.benchmarks.nev.mind2web import facts
from nevkit.benchmarks.nev.mind2web.files import splits_in
from nevkit.benchmarks.nev.mind2web.lists import find_list, no_list
from nevkit.benchmarks.nev.mind2web.options import MIND2WEB, MIND2WEB_RULE, MIND2WEB_SPLITS
from nevkit.benchmarks.nev.mind2web.plan import COLUMNS, location_of, plans_of
from nevkit.benchmarks.nev.mind2web.scoring import judge_listed, listed_figures, listed_warnings
from nevkit.benchmarks.nev.source import REVISION, open_nev
from nevkit.core import jsontext
from nevkit.core.benchmark import LeaderboardRow
from nevkit.core.errors import BenchError, quoted
from nevkit.core.info import ConfigInfo, Metric
from nevkit.core.options import DataOptions, Options
from nevkit.core.prediction import Prediction
from nevkit.core.row import Origin, Reference, Row, Scalar
from nevkit.core.task import Config, Figures, Source
from nevkit.core.verdict import Verdict
from nevkit.systemone.calibration import CALIBRATION_METRICS
from nevkit.systemone.steps import ACCURACY_METRICS, STEP_INFO, STEP_METRICS, StepTask

_OWN_METRICS = (
    Metric("steps_fully_right_per_task", "Steps right per task", "Mean over tasks", kind="percent"),
    Metric("tasks", "Tasks", "Tasks that the steps belong to", kind="number"),
    Metric("n_listed", "Listed", "Steps on nev-bench's list", kind="number"),
    Metric("n_skipped", "Skipped", "Steps that have no row", False, "number"),
)


class Mind2WebTask(StepTask):
    benchmark = "nev-bench"
    info = replace(
        STEP_INFO,
        metrics=(*STEP_METRICS, *ACCURACY_METRICS, *_OWN_METRICS, *CALIBRATION_METRICS),
        data_options=[MIND2WEB, MIND2WEB_SPLITS, MIND2WEB_RULE, REVISION],
        follows_id_list=True,
        breakdowns=["website"],
    )

    def __init__(self, variant: str, description: str) -> None:
        self.variant, self.config, self.description = variant, f"mind2web-{variant}", description

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        if wanted := options.splits or options.values.get(MIND2WEB_SPLITS.name):
            if unknown := [split for split in wanted if split not in facts.SPLITS]:
                name, offered = quoted(unknown[0]), ", ".join(facts.SPLITS)
                raise BenchError(f"Mind2Web has no split {name}. Choose from: {offered}.")
            return tuple(dict.fromkeys(wanted))
        # `datasets` prepares every split, so one that the user's folder lacks is not offered.
        folder = options.values.get(MIND2WEB.name)
        present = splits_in(folder, self.variant) if folder else []
        listed = [split for split in present if split in facts.LISTED_SPLITS]
        return tuple(listed or present or facts.LISTED_SPLITS)

    def is_costly(self, options: DataOptions) -> bool:
        return location_of(options) is None

    def open(self, options: DataOptions) -> Source:
        plans = plans_of(options, self.splits(options), self.variant)
        keys = [plan.key() for plan in plans.values()]
        return Source(
            jsontext.digest(str(options.demo), *keys),
            COLUMNS,
            lambda split: plans[split].rows(self.benchmark, self.config),
            warnings=[warning for plan in plans.values() for warning in plan.warnings],
        )

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Prediction], options: Options
    ) -> Sequence[Verdict]:
        return list(map(judge_listed, references, predictions))

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return super().summarise(verdicts, options) | listed_figures(verdicts)

    def warnings(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        yield from super().warnings(references, verdicts, options)
        yield from listed_warnings(references)


def published_rows(variant: str) -> list[LeaderboardRow]:
    # Upstream seems to drop the records that a model refuses, so these are rates of answered.
    key = "steps_fully_right_answered"
    return [
        LeaderboardRow(
            id,
            facts.upstream()["names"][id],
            split,
            {key: right},
            {key: steps},
            credit=f"nev-bench's authors, on the first {300 if steps <= 300 else 400} IDs",
        )
        for split, models in facts.upstream()["published"][variant].items()
        for id, (right, steps) in models.items()
    ]


def _has_no_lists(options: DataOptions) -> bool:
    folder = open_nev(options)
    return not any(find_list(folder, s, v) for s in facts.LISTED_SPLITS for v in facts.VARIANTS)


class IdsConfig(Config):
    benchmark = "nev-bench"
    config = "mind2web-ids"
    description = "The IDs of nev-bench's Mind2Web steps, without any of Mind2Web's content."
    info = ConfigInfo(data_options=[REVISION], follows_id_list=True, is_absent=_has_no_lists)

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return facts.LISTED_SPLITS

    def open(self, options: DataOptions) -> Source:
        folder = open_nev(options)
        lists = {
            split: {v: found.ids for v in facts.VARIANTS if (found := find_list(folder, split, v))}
            for split in facts.LISTED_SPLITS
        }
        if empty := [split for split, found in lists.items() if not found]:
            raise BenchError(
                f"{no_list(folder, empty[0], facts.EXPLICIT)}. Pass the whole folder as data_dir."
            )
        data = "demo" if options.demo else "official"

        def rows(split: str) -> Iterator[Row]:
            source = jsontext.digest(jsontext.dumps(lists[split]))[:16]
            n_rows = sum(map(len, lists[split].values()))
            origin = Origin(self.benchmark, self.config, split, source, data, n_rows)
            for variant, ids in lists[split].items():
                for position, id in enumerate(ids, 1):
                    about: dict[str, Scalar] = {"action_uid": id, "variant": variant}
                    yield origin.row(f"{variant}/{id}", about | {"position": position}, {})

        columns: dict[str, type] = {"action_uid": str, "variant": str, "position": int}
        return Source(
            jsontext.digest(data, jsontext.dumps(lists)), columns, rows, (), folder.warnings
        )


TASKS = [
    Mind2WebTask(
        facts.EXPLICIT, "Mind2Web steps that name their element, rebuilt on your machine."
    ),
    Mind2WebTask(facts.GOAL, "Mind2Web steps that give only the task, rebuilt on your machine."),
]
