"""The three Mind2Web configs: the steps in two wordings, and the ID lists alone."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar

from nevkit import jsontext
from nevkit.errors import BenchError, quoted
from nevkit.nev.mind2web.facts import EXPLICIT, GOAL, LISTED_SPLITS, SPLITS, VARIANTS, upstream
from nevkit.nev.mind2web.files import splits_in
from nevkit.nev.mind2web.lists import find_list, no_list
from nevkit.nev.mind2web.plan import COLUMNS, plans_of
from nevkit.nev.mind2web.scoring import judge_listed, listed_cautions, listed_figures
from nevkit.nev.source import open_nev
from nevkit.rows import Origin, Reference, Row, Scalar
from nevkit.systemone.steps import StepTask
from nevkit.task import Figures, Options, Source, Standing, Task, Where
from nevkit.verdicts import Verdict


class Mind2WebTask(StepTask):
    benchmark = "nev-bench"
    keywords = ("data_dir", "mind2web", "mind2web_splits", "revision")
    listed = True
    shown = ("steps_fully_right_per_task", "tasks", "n_listed", "n_skipped", *StepTask.shown)
    breakdowns = ("website",)

    def __init__(self, variant: str, description: str) -> None:
        self.variant, self.config, self.description = variant, f"mind2web-{variant}", description

    def splits(self, where: Where) -> tuple[str, ...]:
        if where.mind2web_splits:
            if unknown := [split for split in where.mind2web_splits if split not in SPLITS]:
                raise BenchError(
                    f"Mind2Web has no split {quoted(unknown[0])}. Choose from: {', '.join(SPLITS)}."
                )
            return tuple(dict.fromkeys(where.mind2web_splits))
        # `datasets` prepares every split, so one that the user's folder lacks is not offered.
        present = splits_in(where.mind2web, self.variant) if where.mind2web else []
        listed = [split for split in present if split in LISTED_SPLITS]
        return tuple(listed or present or LISTED_SPLITS)

    def check_split(self, where: Where, split: str) -> None:
        if split in SPLITS and split not in self.splits(where):
            raise BenchError(f"The split {split} is not being built. Name it in mind2web_splits.")
        super().check_split(where, split)

    def open(self, where: Where) -> Source:
        plans = plans_of(where, self.splits(where), self.variant)
        keys = [plan.key() for plan in plans.values()]
        return Source(
            jsontext.digest(str(where.demo), *keys),
            COLUMNS,
            lambda split: plans[split].rows(self.benchmark, self.config),
        )

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Any], options: Options
    ) -> Sequence[Verdict]:
        return list(map(judge_listed, references, predictions))

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return super().summarise(verdicts, options) | listed_figures(verdicts)

    def cautions(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        yield from super().cautions(references, verdicts, options)
        yield from listed_cautions(references)

    def published(self) -> Sequence[Standing]:
        # Upstream seems to drop the records that a model refuses, so these are rates of answered.
        key = "steps_fully_right_answered"
        return [
            Standing(
                id,
                upstream()["names"][id],
                split,
                {key: right},
                {key: steps},
                credit=f"nev-bench's authors, on the first {300 if steps <= 300 else 400} IDs",
            )
            for split, models in upstream()["published"][self.variant].items()
            for id, (right, steps) in models.items()
        ]


class IdsTask(Task):
    benchmark = "nev-bench"
    config = "mind2web-ids"
    description = "The IDs of nev-bench's Mind2Web steps, without any of Mind2Web's content."
    keywords = ("data_dir", "revision")
    rule = "none"
    headline: ClassVar[tuple[str, ...]] = ()
    wire = None
    listed = True

    def splits(self, where: Where) -> tuple[str, ...]:
        return LISTED_SPLITS

    def open(self, where: Where) -> Source:
        folder = open_nev(where)
        lists = {
            split: {v: found.ids for v in VARIANTS if (found := find_list(folder, split, v))}
            for split in LISTED_SPLITS
        }
        if empty := [split for split, found in lists.items() if not found]:
            raise BenchError(
                f"{no_list(folder, empty[0], EXPLICIT)}. Pass nev-bench's whole folder as data_dir."
            )
        data = "demo" if where.demo else "official"

        def rows(split: str) -> Iterator[Row]:
            source = jsontext.digest(jsontext.dumps(lists[split]))[:16]
            n_rows = sum(map(len, lists[split].values()))
            origin = Origin(self.benchmark, self.config, split, source, data, n_rows)
            for variant, ids in lists[split].items():
                for position, id in enumerate(ids, 1):
                    about: dict[str, Scalar] = {"action_uid": id, "variant": variant}
                    yield origin.row(f"{variant}/{id}", about | {"position": position}, {})

        columns: dict[str, type] = {"action_uid": str, "variant": str, "position": int}
        return Source(jsontext.digest(data, jsontext.dumps(lists)), columns, rows)

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Any], options: Options
    ) -> Sequence[Verdict]:
        raise BenchError("mind2web-ids holds no questions. Score mind2web-explicit or -goal.")

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return {}


TASKS: list[Task] = [
    Mind2WebTask(EXPLICIT, "Mind2Web steps that name their element, rebuilt on your machine."),
    Mind2WebTask(GOAL, "Mind2Web steps that give only the task, rebuilt on your machine."),
    IdsTask(),
]
