"""Whether each ground truth resolves on its page, as the judge reads it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from nevkit.benchmarks.wci.page import JudgedPage
from nevkit.benchmarks.wci.prompts import Prompter
from nevkit.benchmarks.wci.selectors import SelectorError, UnsupportedError
from nevkit.benchmarks.wci.tree import Tree
from nevkit.core.benchmark import Finding
from nevkit.core.errors import quoted

_MAX_NAMED = 20


@dataclass(frozen=True)
class Verified:
    faults: list[str]
    notes: list[str] = field(default_factory=list)
    """What changes no verdict, or cannot be told without a browser."""


def verify(prompter: Prompter) -> Verified:
    found, page = Verified(list(_node_faults(prompter))), prompter.page
    if Tree(prompter.annotated).tags != page.parsed.tags:
        found.faults.append(
            "raw.html and annotated.html have different elements, so the selectors cannot be "
            "held against the target's node"
        )
    for selector in page.selectors:
        _check_selector(page, selector, found)
    return found


def ground_truth(verified: Mapping[str, Verified], broken: Mapping[str, str]) -> Finding:
    """`broken` has the cause of each scenario that could not be read."""
    faults = {id: [f"it cannot be read: {cause.rstrip('.')}"] for id, cause in broken.items()}
    faults |= {id: its.faults for id, its in verified.items() if its.faults}
    notes = {id: its.notes for id, its in verified.items() if its.notes}
    total = len(verified) + len(broken)
    lines = [
        f"The ground truth of {len(faults):,} of {total:,} scenarios is at fault."
        if faults
        else f"No fault was found in the ground truth of {total:,} scenarios.",
        *_named(faults, ""),
        *_named(notes, "Note on "),
    ]
    figures = {"scenarios": total, "faults": faults, "notes": notes}
    return Finding("ground_truth", bool(faults), "\n".join(lines), figures, list(faults))


def _named(causes: Mapping[str, Sequence[str]], prefix: str) -> Iterator[str]:
    for id in list(causes)[:_MAX_NAMED]:
        yield f"{prefix}{quoted(id)}: {'; '.join(causes[id])}."
    if len(causes) > _MAX_NAMED:
        yield f"The JSON has {len(causes) - _MAX_NAMED:,} more."


def _node_faults(prompter: Prompter) -> Iterator[str]:
    truth, counts = prompter.scenario.truth, Counter(node.id for node in prompter.nodes if node.id)
    listed = {
        "wciNodeId": [truth.node_id],
        "acceptableNodeIds": truth.acceptable,
        "decoyNodeIds": truth.decoys,
    }
    for key, ids in listed.items():
        yield from (
            f"{quoted(id)} of `{key}` is no node of annotated.html" for id in ids if not counts[id]
        )
    if counts[truth.node_id] > 1:
        yield f"{counts[truth.node_id]:,} nodes have the target's id {quoted(truth.node_id)}"
    traps = {*truth.decoys, *(node.id for node in prompter.nodes if node.competitor)}
    for id in dict.fromkeys([truth.node_id, *truth.acceptable]):
        if id in traps:
            yield f"{quoted(id)} is both right and a decoy or competitor, so no plan passes with it"


def _check_selector(page: JudgedPage, selector: str, found: Verified) -> None:
    named = quoted(selector, 120)
    try:
        matches, is_standard = _matches(page, selector)
    except UnsupportedError as error:
        found.notes.append(f"{named} is not checked, since {error}")
        return
    except SelectorError as error:
        found.faults.append(f"{named} is invalid: {error}")
        return
    if not matches:
        unrun = " (the page's scripts were not run)" if page.is_unscripted else ""
        found.faults.append(f"{named} matches nothing{unrun}")
    elif page.target not in matches:
        first = f" but {page.tree.describe(matches[0])}" if matches[0] >= 0 else ""
        found.faults.append(f"{named} does not match the target{first}")
    elif not is_standard:
        # Playwright finds the target with it, so a check by Playwright alone would pass.
        is_harmless = page.target in page.accepted or page.doubt is not None
        said = f"{named} is not standard CSS, so the judge ignores it and any later selector"
        (found.notes if is_harmless else found.faults).append(said)
    elif len(matches) > 1:
        found.faults.append(f"{named} matches {len(matches):,} elements, not the target alone")


def _matches(page: JudgedPage, selector: str) -> tuple[list[int], bool]:
    """And whether the selector is standard CSS."""
    try:
        return page.select_standard(selector), True
    except UnsupportedError:
        raise
    except SelectorError:
        return page.select(selector), False
