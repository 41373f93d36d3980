"""WCI's configs: one for each approach, `all`, and `scenarios`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, ClassVar, NoReturn

from nevkit import jsontext
from nevkit.errors import BenchError, quoted, some
from nevkit.javascript import add_up
from nevkit.rows import Reference, Row
from nevkit.task import Baseline, Figures, Options, Source, Standing, Task, Where
from nevkit.verdicts import Verdict, pooled, rate
from nevkit.views import Mistake, Part, Table
from nevkit.wci.protocol import MIN_COVERAGE, NAME, PROTOCOLS, SINGLE_SHOT, SPLITS, fixed
from nevkit.wci.verdict import ArchivedReply, CountedReply, Reason, ReplyVerdict

SCORINGS = (*PROTOCOLS, "corrected")
_ALWAYS = ("pass_rate", "final_action_accuracy", "decoy_rate", "pass_rate_visible")


class ApproachTask(Task):
    benchmark = NAME
    rule = "wci-1"
    headline = (
        "pass_rate",
        "official_pass_rate",
        "pass_rate_as_published",
        "final_action_accuracy",
        "pass_rate_visible",
        "official_final_action_accuracy",
        "decoy_rate",
    )
    brief = (
        "pass_rate",
        "official_pass_rate",
        "pass_rate_as_published",
        "final_action_accuracy",
        "prompt_tokens",
    )
    shown = ("flow_coverage", "prompt_tokens")
    breakdowns = ("approach", "tier", "difficulty")
    options: ClassVar[Options] = {"scoring": None, "min_coverage": None, "browser": False}
    keywords = ("data_dir", "protocol")
    protocols = PROTOCOLS
    wire = "chat"

    def __init__(self, config: str, approaches: Sequence[str], description: str) -> None:
        self.config = config
        self.approaches = approaches
        self.description = description

    def splits(self, where: Where) -> tuple[str, ...]:
        return SPLITS

    def open(self, where: Where) -> Source:
        from nevkit.wci.rows import COLUMNS, prompt_rows, tasks_of
        from nevkit.wci.source import open_suite

        suite, protocol = open_suite(where), where.protocol or PROTOCOLS[0]
        return Source(
            jsontext.digest(suite.fingerprint, self.config, protocol),
            COLUMNS,
            lambda split: prompt_rows(suite, self.config, self.approaches, split, protocol),
            empty=tuple(s for s in SPLITS if not any(tasks_of(one, s) for one in suite.scenarios)),
        )

    def settle(self, references: Sequence[Reference], options: Options) -> Options:
        scoring, minimum = options.get("scoring"), options.get("min_coverage")
        if scoring is not None and scoring not in SCORINGS:
            raise BenchError(
                f"There is no scoring {quoted(scoring)}. Choose from: {', '.join(SCORINGS)}."
            )
        official = _official(references, scoring)
        if minimum is None:
            minimum = MIN_COVERAGE[official]
        if isinstance(minimum, bool) or not (
            isinstance(minimum, Real) and 0 <= float(minimum) <= 1
        ):
            raise BenchError(f"min_coverage is {quoted(minimum)}. Give a number from 0 to 1.")
        if options.get("browser") not in (None, False, True):
            raise BenchError(f"browser is {quoted(options['browser'])}. Give True or False.")
        return {
            "scoring": scoring or official,
            "min_coverage": float(minimum),
            "browser": bool(options.get("browser")),
        }

    def signed(self, options: Options) -> Mapping[str, object]:
        from nevkit.wci.corrected import VERSION

        scoring = options["scoring"]
        return {
            "scoring": f"{scoring}-{VERSION}" if scoring == "corrected" else scoring,
            "min_coverage": options["min_coverage"],
            **({"browser": "yes"} if options["browser"] else {}),
        }

    def with_usage(self, prediction: Any, lines: Sequence[Mapping[str, Any]]) -> Any:
        counts = [line.get(name) for line in lines for name in ("input_tokens", "output_tokens")]
        known = [n for n in counts if isinstance(n, int | float) and 0 <= n < 2**53]
        if type(prediction) is not str or len(known) != 2:
            return prediction
        reply = CountedReply(prediction)
        reply.tokens = sum(known)
        return reply

    def judge(
        self, references: Sequence[Reference], predictions: Sequence[Any], options: Options
    ) -> Sequence[ReplyVerdict]:
        from nevkit.wci.judging import Rule, judge_replies

        if not references:
            return []
        settled = self.settle(references, options)
        rule = Rule(
            _official(references, settled["scoring"]),
            settled["min_coverage"],
            corrected=settled["scoring"] == "corrected",
            browser=settled["browser"],
        )
        return judge_replies(references, predictions, rule)

    def summarise(self, verdicts: Sequence[Verdict], options: Options) -> Figures:
        replies = _replies(verdicts)
        counts = {name: pooled(replies, name) for name in self.headline}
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
        if any(isinstance(reply.reply, ArchivedReply) for reply in replies):
            losses = Counter(reply.loss for reply in replies)
            figures |= {"n_replies_cut": losses["cut"], "n_replies_lost": losses["lost"]}
        return figures

    def cautions(
        self, references: Sequence[Reference], verdicts: Sequence[Verdict], options: Options
    ) -> Iterable[str]:
        replies = _replies(verdicts)
        if unsupported := [reply for reply in replies if reply.reason is Reason.UNSUPPORTED]:
            mend = "" if options["browser"] else " Judge them with --browser (browser=True)."
            yield (
                f"{len(unsupported):,} selectors could not be judged, and count as wrong: "
                f"{some(reply.id for reply in unsupported)}. In the first, "
                f"{unsupported[0].detail}.{mend}"
            )
        if pages := dict.fromkeys(reply.cluster for reply in replies if reply.unscripted):
            yield (
                f"The pages of {some(pages)} have scripts or `noscript`, and were judged with "
                "scripts off. To run them as upstream does, use --browser (browser=True)."
            )
        changed = (r for r in references if r["data"] == "changed" and not r["columns"]["pinned"])
        if scenarios := dict.fromkeys(reference["cluster"] for reference in changed):
            yield f"These scenarios are not the pinned ones: {some(scenarios)}."

    def baselines(self) -> Mapping[str, Baseline]:
        from nevkit.wci.baselines import BASELINES

        return BASELINES

    def chat_settings(self, row: Row) -> Mapping[str, Any]:
        kind = SINGLE_SHOT if row.reference["flow"] is None else "multi_step"
        return dict(fixed()["inference"][kind])

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        from nevkit.wci.view import view_reply

        return view_reply(row, verdict if isinstance(verdict, ReplyVerdict) else None)

    def mistakes(self, row: Row, verdict: Verdict) -> Sequence[Mistake]:
        from nevkit.wci.view import mistake

        return [mistake(row, reply) for reply in _replies([verdict]) if not reply.passed]

    def published(self) -> Sequence[Standing]:
        from nevkit.wci.leaderboard import published_standings

        return published_standings(self.approaches)

    def board(self, standings: Sequence[Standing]) -> Table | None:
        from nevkit.wci.leaderboard import board

        return board(standings) if len(self.approaches) > 1 else None


class ScenariosTask(Task):
    benchmark = NAME
    config = "scenarios"
    description = "The pages themselves, for browsing. Nothing is scored."
    rule = "none"
    headline = ()
    wire = None

    def splits(self, where: Where) -> tuple[str, ...]:
        return ("test",)

    def open(self, where: Where) -> Source:
        from nevkit.wci.rows import SCENARIO_COLUMNS, scenario_rows
        from nevkit.wci.source import open_suite

        suite = open_suite(where)
        fingerprint = jsontext.digest(suite.fingerprint, self.config)
        return Source(fingerprint, SCENARIO_COLUMNS, lambda _: scenario_rows(suite, self.config))

    def judge(self, *_: object, **__: object) -> NoReturn:
        raise BenchError(f"{NAME} (scenarios) is for browsing and has no score.")

    summarise = judge

    def view(self, row: Row, verdict: Verdict | None) -> Sequence[Part]:
        return [Table(row.id, (), [(name, str(value)) for name, value in row.columns.items()])]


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
