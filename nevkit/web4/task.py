"""web4-bench's one task."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, cast

from nevkit import jsontext
from nevkit.rows import Reference, Row
from nevkit.task import Baseline, Figures, Options, Source, Standing, Task, Where
from nevkit.verdicts import Verdict
from nevkit.views import Mistake, Part
from nevkit.web4 import items
from nevkit.web4.answers import read_answer
from nevkit.web4.cautions import cautions_of
from nevkit.web4.judging import MAX_REPEATS, RULES_ENGINE, PageVerdict, judge_items
from nevkit.web4.meta import facts_in, read_meta
from nevkit.web4.repeats import read_repeats
from nevkit.web4.source import SPLITS, open_dataset
from nevkit.web4.summary import summarise_items


def page_verdicts(verdicts: Sequence[Verdict]) -> Sequence[PageVerdict]:
    return cast(Sequence[PageVerdict], verdicts)


class Web4Task(Task):
    benchmark = items.BENCHMARK
    config = items.CONFIG
    description = "Visitor situations on four sites, with typed questions about each data source."
    rule = "web4-1"
    headline: ClassVar[tuple[str, ...]] = (
        "decision_accuracy",
        "raw_accuracy",
        "invariant_pass_rate",
        "engine_share",
        "engine_only_decision_accuracy",
        "engine_only_invariant_pass_rate",
    )
    # The rules can make decision accuracy perfect, so it never stands alone.
    brief: ClassVar[tuple[str, ...]] = ("decision_accuracy", "raw_accuracy", "engine_share")
    shown: ClassVar[tuple[str, ...]] = ("ece", "meets_challenge", "challenge_through_rules")
    breakdowns: ClassVar[tuple[str, ...]] = ("site",)
    options: ClassVar[Options] = {"meta": None}
    ranking: ClassVar[tuple[str, ...]] = ("decision_accuracy", "invariant_pass_rate")
    address_variables: ClassVar[tuple[str, ...]] = ("W4_LOCAL_ENGINE_URL", "JEV_URL")
    max_repeats = MAX_REPEATS
    run_splits: ClassVar[tuple[str, ...]] = SPLITS
    tuning_split = "dev"

    def splits(self, where: Where) -> tuple[str, ...]:
        return SPLITS

    def open(self, where: Where) -> Source:
        dataset = open_dataset(where)
        facts = [dataset.content_hash, dataset.version, dataset.data, dataset.sites]
        fingerprint = jsontext.digest(jsontext.dumps(facts))
        return Source(fingerprint, items.COLUMNS, partial(items.split_rows, dataset))

    def settle(self, references: Sequence[Reference], options: Options) -> Options:
        if options.get("meta") is None:
            return options
        return {
            **options,
            "meta": read_meta(options["meta"], references[0] if references else None),
        }

    def signed(self, options: Options) -> Mapping[str, object]:
        # The meta describes the entrant, and entrants share one leaderboard.
        return {}

    def implied_options(self, meta: Mapping[str, Any]) -> Options:
        stated = facts_in(meta)
        if meta.get("engine") == RULES_ENGINE:
            stated = {"openWeights": True, "weightsGB": 0, "offline": True} | stated
        return {"meta": stated} if stated.keys() - {"engine"} else {}

    def implying_meta(self, options: Options) -> Mapping[str, Any]:
        return facts_in(options.get("meta") or {})

    def rejected_answers(
        self, references: Sequence[Reference], predictions: Sequence[Any]
    ) -> Sequence[Container[tuple[int, str]]]:
        return [
            {
                (number, name)
                for number, answers in enumerate(row)
                if isinstance(answers, dict)
                for name, question in ref["questions"].items()
                if read_answer(question, answers.get(name)).fault
            }
            for ref, row in zip(references, read_repeats(references, predictions), strict=True)
        ]

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Any], options: Options
    ) -> Sequence[Verdict]:
        return judge_items(references, predictions, options.get("meta") or {})

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return summarise_items(page_verdicts(verdicts), options.get("meta"))

    def cautions(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        return cautions_of(page_verdicts(verdicts), options.get("meta"))

    def baselines(self) -> Mapping[str, Baseline]:
        from nevkit.systemone.baselines import BASELINES
        from nevkit.web4.rules import RULES

        return {**BASELINES, RULES_ENGINE: RULES}

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        from nevkit.web4.view import view_item

        return view_item(row, cast(PageVerdict | None, verdict))

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        from nevkit.web4.view import item_mistakes

        return item_mistakes(row, cast(PageVerdict, verdict))

    def published(self) -> Sequence[Standing]:
        from nevkit.web4.published import standings

        return standings()
