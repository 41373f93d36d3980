"""Judging replies: the final action, the plan's coverage and the pass rule."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

from nevkit.benchmarks.javascript import round_to
from nevkit.benchmarks.wci.corrected import corrected_outcome
from nevkit.benchmarks.wci.coverage import coverage
from nevkit.benchmarks.wci.outcomes import Outcome, official_outcome
from nevkit.benchmarks.wci.page import JudgedPage, unpack
from nevkit.benchmarks.wci.plans import Plan, read_plan
from nevkit.benchmarks.wci.replies import read_reply
from nevkit.benchmarks.wci.tree import Tree
from nevkit.benchmarks.wci.verdict import Archived, Reason, ReplyVerdict
from nevkit.core.faults import Cause, Fault
from nevkit.core.prediction import Prediction
from nevkit.core.row import Reference
from nevkit.core.verdict import Count
from nevkit.pages.html import parse_html

UNSUPPORTED = Cause(
    "unsupported_selectors",
    "selectors that cannot be judged",
    "{n} selectors could not be judged, and count as wrong: {ids}. In the first, {first}.",
)


@dataclass(frozen=True)
class Rule:
    official: str
    """`paper` or `current`."""
    min_coverage: float
    corrected: bool = False
    browser: bool = False


def judge_replies(
    references: Sequence[Reference], predictions: Sequence[Prediction], rule: Rule
) -> list[ReplyVerdict]:
    # An interrupted notebook keeps its frames, and with them an unclosed browser.
    with closing(_by_page(references, rule.browser)) as pages:
        verdicts = {
            position: _judge(references[position], predictions[position], page, rule)
            for page, positions in pages
            for position in positions
        }
    return [verdicts[position] for position in range(len(references))]


def _by_page(
    references: Sequence[Reference], in_browser: bool
) -> Generator[tuple[JudgedPage | None, list[int]], None, None]:
    """Each page is opened once, and only one at a time."""
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for position, reference in enumerate(references):
        key = [reference.get("page"), reference.get("target"), *reference.get("selectors", ())]
        groups[tuple(key)].append(position)
    with ExitStack() as opened:
        browser = None
        for positions in groups.values():
            first = references[positions[0]]
            if "page" not in first:
                yield None, positions
                continue
            html, recording = unpack(first["page"], first["id"])
            parsed, truth = Tree(parse_html(html)), (first["selectors"], first["target"])
            if in_browser:
                from nevkit.benchmarks.wci.browser import Browser, LivePage

                browser = browser or opened.enter_context(Browser())
                yield LivePage(browser, html, parsed, *truth, first["cluster"]), positions
            else:
                yield JudgedPage(parsed, recording, *truth), positions


def _judge(
    reference: Reference, prediction: Prediction, page: JudgedPage | None, rule: Rule
) -> ReplyVerdict:
    reply, problem, faults = read_reply(prediction.value)
    flow = reference["flow"]
    plan = Plan(final_action=reply or "") if flow is None else read_plan(reply or "")
    outcome = official_outcome(reference, plan, page)

    def covered(correct: bool) -> float | None:
        if flow is None:
            return None
        if reply is None:
            return 0.0
        return coverage(plan, flow, rule.official, is_wci=page is None, correct=correct)

    def passes(correct: bool, decoy: bool, share: float | None) -> bool:
        return correct and (share is None or (not decoy and share >= rule.min_coverage))

    share = covered(outcome.correct)
    passed = passes(outcome.correct, outcome.decoy, share)
    counts = _counts(reference, outcome, passed)
    archived = prediction.upstream if isinstance(prediction.upstream, Archived) else None
    if archived is not None and archived.correct is not None:
        # Upstream's leaderboard keeps a report's flags, and works out only the coverage again.
        then = share if archived.correct == outcome.correct else covered(archived.correct)
        counts["pass_rate_as_published"] = (passes(archived.correct, archived.decoy, then), 1)
    reason, detail = outcome.reason, outcome.detail
    if outcome.correct and not passed:
        reason = Reason.DECOY if outcome.decoy else Reason.LOW_COVERAGE
        detail = "" if outcome.decoy else f"{share:.3g} is below {rule.min_coverage:g}"
    verdict = ReplyVerdict(
        id=reference["id"],
        cluster=reference["cluster"],
        answered=reply is not None or problem is not None,
        problem=problem or plan.fault,
        counts=counts,
        questions=(),
        faults=faults,
        reply=reply,
        answer=outcome.answer,
        correct=outcome.correct,
        decoy=outcome.decoy,
        coverage=None if share is None else round_to(share, 3),
        passed=passed,
        reason=reason,
        detail=detail,
        prompt_tokens=reference["columns"]["token_estimate"],
        reported_tokens=archived.tokens if archived else _counted_tokens(prediction),
        unscripted=page is not None and page.is_unscripted,
        archived=archived,
    )
    verdict = _corrected(reference, verdict, page, problem) if rule.corrected else verdict
    if verdict.reason is not Reason.UNSUPPORTED:
        return verdict
    fix = "" if rule.browser else ". Judge them with --browser (browser=True)"
    return replace(verdict, faults=(*faults, Fault(UNSUPPORTED, verdict.detail + fix)))


def _corrected(
    reference: Reference, official: ReplyVerdict, page: JudgedPage | None, problem: str | None
) -> ReplyVerdict:
    outcome = corrected_outcome(reference, official.reply or "", page)
    counts = _counts(reference, outcome, outcome.correct) | {
        "official_pass_rate": (official.passed, 1),
        "official_final_action_accuracy": (official.correct, 1),
    }
    return replace(
        official,
        problem=problem if outcome.answer else official.problem,
        counts=counts,
        answer=outcome.answer,
        correct=outcome.correct,
        decoy=outcome.decoy,
        passed=outcome.correct,
        reason=outcome.reason,
        detail=outcome.detail,
        official=official,
    )


def _counts(reference: Reference, outcome: Outcome, passed: bool) -> dict[str, Count]:
    counts: dict[str, Count] = {
        "pass_rate": (passed, 1),
        "final_action_accuracy": (outcome.correct, 1),
        "decoy_rate": (outcome.decoy, 1),
    }
    if reference["columns"]["target_visible"]:
        counts["pass_rate_visible"] = (passed, 1)
    return counts


def _counted_tokens(prediction: Prediction) -> float | None:
    """The provider's count of prompt plus completion."""
    counts = [n for its in prediction.details for n in (its.input_tokens, its.output_tokens)]
    known = [n for n in counts if isinstance(n, int | float) and 0 <= n < 2**53]
    return sum(known) if isinstance(prediction.value, str) and len(known) == 2 else None
