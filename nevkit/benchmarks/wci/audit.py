"""The checks that only WCI needs. Every figure is worked out from the scenarios."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from nevkit.benchmarks.wci.info import protocol_of
from nevkit.benchmarks.wci.listed import read_prompt
from nevkit.benchmarks.wci.page import JudgedPage
from nevkit.benchmarks.wci.prompts import Prompt, Prompter
from nevkit.benchmarks.wci.protocol import (
    BASELINE_APPROACHES,
    PROTOCOLS,
    SINGLE_SHOT,
    WCI_APPROACHES,
)
from nevkit.benchmarks.wci.scenario import Scenario
from nevkit.benchmarks.wci.source import open_suite
from nevkit.benchmarks.wci.verify import ground_truth, verify
from nevkit.core.benchmark import Finding
from nevkit.core.errors import some
from nevkit.core.options import DataOptions


@dataclass(frozen=True)
class _Hint:
    """What a WCI prompt tells a reader who skips the goal."""

    rows: int
    gives_away: bool


@dataclass(frozen=True)
class _Judging:
    """How upstream's ground truth treats a page."""

    accepts_target: bool
    accepted: int
    wrongly_accepted: int
    shown_index: int | None
    scored_index: int | None


def findings(approaches: Sequence[str], options: DataOptions) -> Iterator[Finding]:
    suite = open_suite(options)
    scenarios, verified = suite.scenarios, {}
    hidden: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    hints: defaultdict[str, dict[str, _Hint]] = defaultdict(dict)
    pages: dict[str, _Judging] = {}
    no_node = []
    # One scenario's trees at a time are in memory.
    for scenario in scenarios:
        prompter = Prompter(scenario)
        verified[scenario.id] = verify(prompter)
        for kind in (*PROTOCOLS, SINGLE_SHOT):
            for approach in approaches:
                prompt = _prompt(prompter, kind, approach)
                hidden[kind, approach] += [] if prompt.has_target else [scenario.id]
                # Of the two WCI views, grounding comes last and stands.
                if approach in WCI_APPROACHES:
                    hints[kind][scenario.id] = _hint(prompt, scenario)
        if set(approaches) & set(BASELINE_APPROACHES):
            pages[scenario.id] = _judging(prompter.page)
        if hints and all(node.id != scenario.truth.node_id for node in prompter.nodes):
            no_node.append(scenario.id)
    protocol = protocol_of(options)
    yield ground_truth(verified, suite.broken)
    yield _missing_targets(hidden, protocol, len(scenarios))
    if hints:
        yield _give_aways(hints[protocol], hints[SINGLE_SHOT])
    yield _unwinnable([id for id, page in pages.items() if not page.accepts_target], no_node)
    if pages:
        yield _wrongly_accepted(pages)
        yield _renumbered(pages)


def _prompt(prompter: Prompter, kind: str, approach: str) -> Prompt:
    if kind == SINGLE_SHOT:
        return prompter.single_shot(approach)
    return prompter.multi_step(prompter.scenario.tasks[0], approach, kind)


def _hint(prompt: Prompt, scenario: Scenario) -> _Hint:
    options = read_prompt(prompt.user).options
    marked = [option.answer for option in options if option.singled_out]
    return _Hint(len(options), marked == [scenario.truth.node_id])


def _judging(page: JudgedPage) -> _Judging:
    candidates = page.tree.candidates
    return _Judging(
        accepts_target=page.target in page.accepted or page.doubt is not None,
        accepted=len(page.accepted),
        wrongly_accepted=len(page.accepted - {page.target}),
        shown_index=page.shown_index,
        scored_index=candidates.index(page.target) if page.target in candidates else None,
    )


def _missing_targets(
    hidden: Mapping[tuple[str, str], Sequence[str]], protocol: str, total: int
) -> Finding:
    shown: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (kind, approach), ids in hidden.items():
        shown[kind][approach] = total - len(ids)
    lacking = {a: ids for (kind, a), ids in hidden.items() if kind == protocol and ids}
    counts = ", ".join(f"{len(ids)} {approach}" for approach, ids in lacking.items())
    summary = (
        f"The target is missing from {counts} prompts, of {total} each."
        if lacking
        else f"Every {protocol} prompt shows its target."
    )
    ids = list(dict.fromkeys(id for ids in lacking.values() for id in ids))
    summary += " The table counts the scenarios that show it."
    return Finding("missing_targets", bool(lacking), summary, dict(shown), ids)


def _give_aways(multi_step: Mapping[str, _Hint], single_shot: Mapping[str, _Hint]) -> Finding:
    ids = [id for id, hint in multi_step.items() if hint.gives_away]
    marked = sum(hint.gives_away for hint in single_shot.values())
    figures = {
        "scenarios": len(multi_step),
        "only_priority_1": len(ids),
        "marked_primary": marked,
        "median_rows": median(hint.rows for hint in multi_step.values()),
    }
    summary = (
        f"In {len(ids)} of {len(multi_step)} WCI prompts the target is the only priority-1 row "
        f"without an x, and {marked} single-shot prompts mark it as primary."
    )
    return Finding("give_aways", bool(ids or marked), summary, figures, ids)


def _unwinnable(by_baselines: Sequence[str], by_wci: Sequence[str]) -> Finding:
    faults = [
        f"The ground truth of {some(ids)} does not accept the target {how}."
        for ids, how in ((by_baselines, "from any baseline"), (by_wci, "as a WCI node"))
        if ids
    ]
    figures = {"for_baselines": len(by_baselines), "for_wci": len(by_wci)}
    summary = " ".join(faults) or "Every scenario can be won."
    ids = list(dict.fromkeys([*by_baselines, *by_wci]))
    return Finding("unwinnable", bool(ids), summary, figures, ids)


def _wrongly_accepted(pages: Mapping[str, _Judging]) -> Finding:
    figures = {
        id: {"accepted": page.accepted, "wrong": page.wrongly_accepted}
        for id, page in pages.items()
        if page.wrongly_accepted
    }
    summary = (
        f"On {len(figures)} pages a selector for another element than the target is accepted."
        if figures
        else "Only the target is accepted."
    )
    return Finding("wrong_elements_accepted", bool(figures), summary, figures, list(figures))


def _renumbered(pages: Mapping[str, _Judging]) -> Finding:
    figures = {
        id: {"shown": page.shown_index, "scored": page.scored_index}
        for id, page in pages.items()
        if page.shown_index != page.scored_index
    }
    summary = (
        f"On {len(figures)} pages scripts renumber the candidates, so the number that the prompt "
        "gives the target is scored as wrong."
        if figures
        else "Candidates are scored by the numbers that the prompts show, as far as recorded."
    )
    return Finding("renumbered_candidates", bool(figures), summary, figures, list(figures))
