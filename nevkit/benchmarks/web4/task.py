"""web4-bench's one task."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import cast

from nevkit.benchmarks.web4 import items
from nevkit.benchmarks.web4.judging import MAX_REPEATS, PageVerdict, judge_items, page_verdicts
from nevkit.benchmarks.web4.meta import META, check_dataset
from nevkit.benchmarks.web4.source import SPLITS, open_dataset
from nevkit.benchmarks.web4.summary import is_whole, summarise_items
from nevkit.benchmarks.web4.view import item_mistakes, view_item
from nevkit.benchmarks.web4.warnings import warnings_of
from nevkit.core import jsontext
from nevkit.core.info import Fallback, Metric, TaskInfo
from nevkit.core.options import DataOptions, Options
from nevkit.core.prediction import Prediction
from nevkit.core.row import Reference, Row
from nevkit.core.task import Figures, Source, Task
from nevkit.core.verdict import Verdict
from nevkit.core.views import Mistake, Part
from nevkit.systemone.calibration import ECE

METRICS = (
    Metric("decision_accuracy", "Decision accuracy", "Right choices on the finished page"),
    # The rules can make decision accuracy perfect, so it never stands alone.
    Metric("raw_accuracy", "Raw accuracy", "The engine's own answers that are right", brief=True),
    Metric("invariant_pass_rate", "Invariant pass rate", "Checks of the whole page that hold"),
    Metric("engine_share", "Engine share", "Choices that the engine made", brief=True),
    Metric("engine_only_decision_accuracy", "Engine-only decision accuracy", "Without the rules"),
    Metric("engine_only_invariant_pass_rate", "Engine-only invariants", "Without the rules"),
    ECE,
    Metric("meets_challenge", "Meets challenge", "Small, open and as good as Jev", kind="number"),
    Metric(
        "challenge_through_rules", "Challenge through rules", "Only by the rules", False, "number"
    ),
)
THE_RULES = Fallback(
    name="the rules",
    share="rules_share",
    own_share="engine_share",
    unaided={
        "decision_accuracy": "engine_only_decision_accuracy",
        "invariant_pass_rate": "engine_only_invariant_pass_rate",
    },
    own_rate="raw_accuracy",
)


class Web4Task(Task):
    benchmark = items.BENCHMARK
    config = items.CONFIG
    description = "Visitor situations on four sites, with typed questions about each data source."
    info = TaskInfo(
        rule="web4-1",
        metrics=METRICS,
        scoring_options=[META],
        breakdowns=["site"],
        ranking=["decision_accuracy", "invariant_pass_rate"],
        entry_splits=SPLITS,
        tuning_split="dev",
        # The rules lift decision accuracy for an engine that knows nothing.
        training_metric="raw_accuracy",
        flags={"decided_by_rules": lambda figures: (figures["rules_share"] or 0) > 0.5},
        fallback=THE_RULES,
        is_whole=lambda verdicts: is_whole(page_verdicts(verdicts)),
        max_repeats=MAX_REPEATS,
        address_variables=["W4_LOCAL_ENGINE_URL", "JEV_URL"],
    )

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return SPLITS

    def open(self, options: DataOptions) -> Source:
        dataset = open_dataset(options)
        facts = [dataset.content_hash, dataset.version, dataset.data, dataset.sites]
        fingerprint = jsontext.digest(jsontext.dumps(facts))
        rows = partial(items.split_rows, dataset)
        return Source(fingerprint, items.COLUMNS, rows, warnings=dataset.folder.warnings)

    def resolve_options(self, references: Sequence[Reference], options: Options) -> Options:
        if references and "dataset" in (options["meta"] or {}):
            check_dataset(options["meta"], references[0], "meta")
        return options

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Prediction], options: Options
    ) -> Sequence[Verdict]:
        return judge_items(references, [its.value for its in predictions], options["meta"] or {})

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        return summarise_items(page_verdicts(verdicts), options.get("meta"))

    def warnings(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        return warnings_of(page_verdicts(verdicts), options.get("meta"))

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        return view_item(row, cast(PageVerdict | None, verdict))

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        return item_mistakes(row, cast(PageVerdict, verdict))
