"""Judging a trace. Only the page's reward or the check decides success, never the model's word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nevkit.browser.trace import Trace, read_trace
from nevkit.core.cuts import Ceiling, is_cut
from nevkit.core.errors import quoted
from nevkit.core.faults import FAILED, TRUNCATED, Cause, Fault
from nevkit.core.prediction import Details, Prediction
from nevkit.core.row import Reference
from nevkit.core.verdict import Count, Verdict
from nevkit.systemone.answers import MalformedError

SUCCESS, HARNESS = "success", "harness_failure"
FAILURES = {
    "wrong": "The page ended the episode with a reward below 1",
    "blocked": "Twice in a row the model chose BLOCKED, or no listed target",
    "out_of_budget": "The actions or requests ran out",
    "done_too_early": "The model called steps done, and the check failed",
    "off_site": "The page went to another host",
    "error": "A request failed, or its answer could not be used",
}
_ENDINGS = {"exhausted": "out_of_budget", "intervention": "off_site", "harness": HARNESS}

BROKEN = Cause(
    "harness_failures",
    "episodes in which the browser or the page failed",
    "In {n} of {rows} episodes the browser or the page failed, not the model: {ids}. In the first, "
    "{first}. They count against task_success, and are left out of task_success_played. Run the "
    "same command again to play only those.",
)
NO_TARGET = Cause(
    "missing_targets",
    "answers without a listed target",
    "{n} answers chose an operation and no listed target, which counts as BLOCKED: in {ids}. "
    "Answer the question named after the operation, such as `click_target`.",
)
LEFT_OUT = Cause(
    "shortened_requests",
    "requests without some of the page's controls",
    "{n} requests were about a page with more controls than a server takes, and left some out: "
    "in {ids}.",
)
BLOCKED_HOSTS = Cause(
    "blocked_hosts",
    "blocked hosts",
    "Pages asked for other hosts, which were blocked: {details}, in {ids}. If the site needs "
    "them, list them under `hosts` in the flow.",
)


@dataclass(frozen=True, slots=True)
class EpisodeVerdict(Verdict):
    ending: str | None = None
    """`SUCCESS`, `HARNESS` or one of `FAILURES`. None without a valid trace."""
    reward: float | None = None
    request_ms: Sequence[float] = ()
    action_ms: Sequence[float] = ()
    prediction: Prediction = field(default=Prediction(), compare=False)

    def outcome(self) -> dict[str, Any]:
        return {
            "success": self.ending == SUCCESS,
            "ending": self.ending,
            "reward": self.reward,
            "actions": len(self.action_ms),
            "requests": len(self.request_ms),
        }


def judge_episodes(
    references: Sequence[Reference], predictions: Sequence[Prediction]
) -> list[EpisodeVerdict]:
    """Twice over the traces, since a silent cut shows only in the token counts of a whole run."""
    ceiling = Ceiling()
    for reference, prediction in zip(references, predictions, strict=True):
        trace, _ = trace_of(reference, prediction)
        for details in _details(trace) if trace else ():
            ceiling.add(details)
    return [_judge(*pair, ceiling.tokens) for pair in zip(references, predictions, strict=True)]


def trace_of(reference: Reference, prediction: Prediction) -> tuple[Trace | None, str | None]:
    """The trace, or else what is wrong with the prediction."""
    try:
        trace = read_trace(prediction.value)
    except MalformedError as error:
        return None, str(error)
    if trace and trace.episode != reference["id"]:
        return None, f"the trace is of another episode, {quoted(trace.episode)}"
    if trace and trace.stop in ("done", "blocked"):
        unknown = [its for its in phrases_of(reference.get("check")) if its not in trace.found]
        if unknown:
            return None, f"the trace was made with a check that lacks {quoted(unknown[0])}"
    return trace, None


def phrases_of(check: Mapping[str, Any] | None) -> list[str]:
    groups = (*check["must_have"], *check["must_not_have"]) if check else ()
    return list(dict.fromkeys(phrase for group in groups for phrase in group))


def unmet(check: Mapping[str, Any], trace: Trace) -> Iterator[str]:
    """Each group of phrases holds alternatives."""
    for key, is_wanted, fault in (("must_have", True, "lacks"), ("must_not_have", False, "has")):
        for group in check[key]:
            if any(map(trace.found.get, group)) != is_wanted:
                yield f"the last page {fault} {' or '.join(map(quoted, group))}"


def _ending(check: Mapping[str, Any] | None, trace: Trace) -> str:
    if trace.stop not in ("finished", "done", "blocked"):
        return _ENDINGS.get(trace.stop, trace.stop)
    if check is None:
        is_won = trace.stop == "finished" and trace.reward == 1
        return SUCCESS if is_won else "blocked" if trace.stop == "blocked" else "wrong"
    last = trace.turns[-1] if trace.turns else None
    is_due = last and (last.step, last.decision) == (check["blocked_at"], "blocked")
    if trace.stop == "blocked" and not is_due:
        return "blocked"
    is_expected = trace.stop == ("blocked" if check["blocked_at"] else "done")
    return SUCCESS if is_expected and not any(unmet(check, trace)) else "done_too_early"


def _judge(reference: Reference, prediction: Prediction, ceiling: float | None) -> EpisodeVerdict:
    (trace, problem), check = trace_of(reference, prediction), reference.get("check")
    ending = None if trace is None else _ending(check, trace)
    counts: dict[str, Count] = {"task_success": (int(ending == SUCCESS), 1)}
    if check is None:
        counts["reward_above_zero"] = (int(trace is not None and (trace.reward or 0) > 0), 1)
    if ending != HARNESS:
        counts["task_success_played"] = counts["task_success"]
    counts |= {f"ended_{name}": (int(ending == name), 1) for name in FAILURES}
    about = reference["id"], reference["cluster"]
    if trace is None:
        return EpisodeVerdict(*about, problem is not None, problem, counts, ())
    last = trace.turns[-1].decision if trace.turns else None
    return EpisodeVerdict(
        *about,
        last != "no answer",
        trace.cause if last == "unusable" else None,
        counts,
        (),
        ending,
        trace.reward,
        [turn.ms for turn in trace.turns],
        [action.ms for action in trace.actions],
        prediction,
        faults=[fault for fault in _faults(trace, ceiling) if fault.n],
    )


def _faults(trace: Trace, ceiling: float | None) -> Iterator[Fault]:
    decisions = [turn.decision for turn in trace.turns]
    yield Fault(BROKEN, str(trace.cause), int(trace.stop == "harness"))
    yield Fault(FAILED, n=decisions.count("no answer"))
    yield Fault(NO_TARGET, n=decisions.count("no target"))
    yield Fault(LEFT_OUT, n=sum(turn.left_out > 0 for turn in trace.turns))
    yield Fault(TRUNCATED, n=sum(is_cut(details, ceiling) for details in _details(trace)))
    yield from (Fault(BLOCKED_HOSTS, host) for host in trace.blocked_hosts)


def _details(trace: Trace) -> Iterator[Details]:
    for turn in trace.turns:
        keys = ("input_tokens", "input_characters", "truncated")
        yield Details(**{key: turn.details[key] for key in keys if key in turn.details})
