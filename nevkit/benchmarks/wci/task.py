"""WCI's configs: one for each approach, `all`, and `scenarios`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from nevkit.benchmarks.wci.info import INFO, protocol_of
from nevkit.benchmarks.wci.protocol import MIN_COVERAGE, NAME, PROTOCOLS, SPLITS
from nevkit.benchmarks.wci.verdict import Reason, ReplyVerdict
from nevkit.benchmarks.wci.view import mistake, view_reply
from nevkit.core import jsontext
from nevkit.core.arithmetic import add_up
from nevkit.core.errors import BenchError, some
from nevkit.core.options import DataOptions, Options
from nevkit.core.prediction import Prediction
from nevkit.core.row import Reference, Row
from nevkit.core.task import Config, Figures, Source, Task
from nevkit.core.verdict import Verdict, pooled, rate
from nevkit.core.views import Mistake, Part

_ALWAYS = ("pass_rate", "final_action_accuracy", "decoy_rate", "pass_rate_visible")


class ApproachTask(Task):
    benchmark = NAME
    info = INFO

    def __init__(self, config: str, approaches: Sequence[str], description: str) -> None:
        self.config = config
        self.approaches = approaches
        self.description = description

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return SPLITS

    def open(self, options: DataOptions) -> Source:
        from nevkit.benchmarks.wci.rows import COLUMNS, prompt_rows, tasks_of
        from nevkit.benchmarks.wci.source import open_suite

        suite, protocol = open_suite(options), protocol_of(options)
        return Source(
            jsontext.digest(suite.fingerprint, self.config, protocol),
            COLUMNS,
            lambda split: prompt_rows(suite, self.config, self.approaches, split, protocol),
            empty=tuple(s for s in SPLITS if not any(tasks_of(one, s) for one in suite.scenarios)),
            warnings=suite.warnings,
        )

    def resolve_options(self, references: Sequence[Reference], options: Options) -> Options:
        official, minimum = _official(references, options["scoring"]), options["min_coverage"]
        return {
            **options,
            "scoring": options["scoring"] or official,
            "min_coverage": MIN_COVERAGE[official] if minimum is None else minimum,
        }

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Prediction], options: Options
    ) -> Sequence[ReplyVerdict]:
        from nevkit.benchmarks.wci.judging import Rule, judge_replies

        official = _official(references, options["scoring"])
        corrected = options["scoring"] == "corrected"
        rule = Rule(official, options["min_coverage"], corrected, options["browser"])
        return judge_replies(references, predictions, rule)

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        replies = _replies(verdicts)
        counts = {name: pooled(replies, name) for name in self.info.rates}
        figures: Figures = {
            name: rate(*count)
            for name, count in counts.items()
            if name in _ALWAYS or count[1] == len(replies) > 0
        }
        reasons = Counter(reply.reason for reply in replies)
        figures |= {
            "flow_coverage": _mean(reply.coverage for reply in replies),
            "prompt_tokens": _mean(reply.prompt_tokens for reply in replies),
            "n_passed": reasons[Reason.PASSED],
            "n_visible": counts["pass_rate_visible"][1],
            "n_unsupported": reasons[Reason.UNSUPPORTED],
            "reasons": {reason.value: reasons[reason] for reason in Reason if reasons[reason]},
        }
        if (reported := _mean(reply.reported_tokens for reply in replies)) is not None:
            figures["reported_tokens"] = reported
        if any(reply.archived for reply in replies):
            losses = Counter(reply.loss for reply in replies)
            figures |= {"n_replies_cut": losses["cut"], "n_replies_lost": losses["lost"]}
        return figures

    def warnings(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        replies = _replies(verdicts)
        if pages := dict.fromkeys(reply.cluster for reply in replies if reply.unscripted):
            yield (
                f"The pages of {some(pages)} have scripts or `noscript`, and were judged with "
                "scripts off. To run them as upstream does, use --browser (browser=True)."
            )
        changed = (r for r in references if r["data"] == "changed" and not r["columns"]["pinned"])
        if scenarios := dict.fromkeys(reference["cluster"] for reference in changed):
            yield f"These scenarios are not the pinned ones: {some(scenarios)}."

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        return view_reply(row, verdict if isinstance(verdict, ReplyVerdict) else None)

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        return [mistake(row, reply) for reply in _replies([verdict]) if not reply.passed]


class ScenariosConfig(Config):
    benchmark = NAME
    config = "scenarios"
    description = "The pages themselves, for browsing. Nothing is scored."

    def splits(self, options: DataOptions) -> tuple[str, ...]:
        return ("test",)

    def open(self, options: DataOptions) -> Source:
        from nevkit.benchmarks.wci.rows import SCENARIO_COLUMNS, scenario_rows
        from nevkit.benchmarks.wci.source import open_suite

        suite = open_suite(options)
        fingerprint = jsontext.digest(suite.fingerprint, self.config)
        rows = partial(scenario_rows, suite, self.config)
        return Source(fingerprint, SCENARIO_COLUMNS, rows, warnings=suite.warnings)


def _official(references: Sequence[Reference], scoring: str | None) -> str:
    """The official rule in force: the one asked for, else that of the rows' protocol."""
    protocols = {scoring} if scoring in PROTOCOLS else {r["protocol"] for r in references}
    if len(protocols) > 1:
        raise BenchError(
            "These rows come from both protocols. Score them apart, or choose one rule for all "
            'with scoring="paper" or "current".'
        )
    return str(next(iter(protocols), PROTOCOLS[0]))


def _replies(verdicts: Sequence[Verdict]) -> list[ReplyVerdict]:
    return [verdict for verdict in verdicts if isinstance(verdict, ReplyVerdict)]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return rate(add_up(known), len(known))
