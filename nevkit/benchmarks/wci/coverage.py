"""How much of the reference flow a plan covers, by either protocol's measure."""

import re
from collections.abc import Sequence
from functools import lru_cache

from nevkit.benchmarks.javascript import SPACE, round_to
from nevkit.benchmarks.wci.plans import Action, Plan, normal_type

Flow = Sequence[Sequence[str]]
"""Each reference step's type and text."""

_FLAGS = re.ASCII | re.IGNORECASE
_SIGNALS = {
    "observe": "read|scan|observe|inspect|parse|locate|scope|landmark|filter|compare|narrow|reason"
    "|precondition|probability|table|state",
    "act": "click|invoke|execute|submit|select|fill|press|export|vote|book|pay|upload|sign|apply"
    "|act",
    "verify": "verify|confirm|check that|assert|ensure|post-?action|state change",
    "guardrail": "decoy|guardrail|reject|skip promo",
    "recovery": "recover|backtrack|undo|dismiss overlay|wrong branch",
}
_SIGNAL_PATTERNS = {
    bucket: re.compile(rf"\b(?:{words.replace(' ', SPACE + '++')})\b", _FLAGS)
    for bucket, words in _SIGNALS.items()
}
_WCI_BUCKETS = {"reason": "observe", "error": "recovery"}
_VERIFYING = re.compile(r"\b(?:verify|confirm|check)\b", _FLAGS)
_VERIFYING_STEP = re.compile(r"\bverify|confirm\b", _FLAGS)
_KEYWORD = re.compile("[a-z0-9]{6,}")


def coverage(plan: Plan, flow: Flow, rule: str, *, is_wci: bool, correct: bool) -> float:
    """As the pass rule compares it: `current` rounds first, and `paper` does not."""
    if plan.fault:
        return 0.0
    if not flow:
        return 1.0
    buckets = [_bucket(normal_type(kind), is_wci) for kind, _ in flow]
    expected = set(buckets)
    labels = {label for action in set(plan.actions) for label in _labels(action, is_wci)}
    observed = labels | _credits(plan, labels, expected, is_wci, correct)
    shared = len(expected & observed)
    if rule == "current":
        return round_to(2 * shared / (len(expected) + len(observed)), 3)
    return max(shared / len(expected), _step_recall(plan, flow, buckets, labels))


def _bucket(kind: str, is_wci: bool) -> str:
    return _WCI_BUCKETS.get(kind, kind) if is_wci else kind


def _text(action: Action) -> str:
    return f"{action.step} {action.target}"


def _labels(action: Action, is_wci: bool) -> set[str]:
    text = _text(action)
    labels = {bucket for bucket, signal in _SIGNAL_PATTERNS.items() if signal.search(text)}
    if action.type and not (action.type == "node" and labels):
        labels.add(_bucket(action.type, is_wci))
    return labels


def _credits(
    plan: Plan, labels: set[str], expected: set[str], is_wci: bool, correct: bool
) -> set[str]:
    credits = {"act"} if plan.final_action or correct else set()
    said = (plan.final_action, *(action.step for action in plan.actions))
    if plan.final_action and any(map(_VERIFYING.search, said)):
        credits.add("verify")
    if correct and is_wci:
        credits |= expected & {"observe", "verify"}
    elif correct and "reason" in labels:
        credits.add("observe")
    return credits


def _step_recall(plan: Plan, flow: Flow, buckets: Sequence[str], labels: set[str]) -> float:
    met = set(labels)
    if plan.final_action:
        met.add("act")
        if any(_VERIFYING_STEP.search(action.step) for action in plan.actions):
            met.add("verify")
    said = " ".join(map(_text, plan.actions)).lower()
    matched = [
        bucket in met or any(keyword in said for keyword in _keywords(text))
        for bucket, (_, text) in zip(buckets, flow, strict=True)
    ]
    return sum(matched) / len(flow)


@lru_cache(maxsize=1024)
def _keywords(text: str) -> list[str]:
    return _KEYWORD.findall(text.lower())
