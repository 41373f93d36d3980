"""What a reply's final action comes to under upstream's rule."""

from collections.abc import Iterable
from dataclasses import dataclass

from nevkit.benchmarks.javascript import to_text
from nevkit.benchmarks.wci.answers import Index, element_text, find_element, find_node, node_texts
from nevkit.benchmarks.wci.page import JudgedPage
from nevkit.benchmarks.wci.plans import Plan
from nevkit.benchmarks.wci.selectors import InvalidSelectorError, UnsupportedError
from nevkit.benchmarks.wci.verdict import Reason
from nevkit.core.row import Reference

_REFUSALS = (Reason.OTHER_ELEMENT, Reason.TARGET_REFUSED, Reason.RENUMBERED)


@dataclass(frozen=True, slots=True)
class Outcome:
    reason: Reason
    """`PASSED` for a correct action, whatever becomes of its plan."""
    answer: str | None = None
    """As it was read: a node id, a selector or `[index]`."""
    detail: str = ""
    decoy: bool = False

    @property
    def correct(self) -> bool:
        return self.reason is Reason.PASSED


def official_outcome(reference: Reference, plan: Plan, page: JudgedPage | None) -> Outcome:
    if plan.fault:
        return Outcome(Reason.MALFORMED, detail=plan.fault)
    if page is None:
        return node_outcome(reference, node_texts(plan))
    answer = find_element(element_text(plan))
    if answer is None:
        return Outcome(Reason.NO_ANSWER)
    if isinstance(answer, str):
        outcome = selector_outcome(page, answer, page.accepted)
    else:
        index = page_index(reference, answer)
        outcome = index_outcome(page, index, page.accepted_by_index, scripted=True)
    if outcome.reason in _REFUSALS and page.doubt:
        return Outcome(Reason.UNSUPPORTED, outcome.answer, page.doubt)
    return outcome


def node_outcome(reference: Reference, texts: Iterable[str]) -> Outcome:
    texts = list(filter(None, texts))
    id = find_node(texts, reference["nodes"])
    if id is None:
        return Outcome(Reason.UNKNOWN_NODE if texts else Reason.NO_ANSWER)
    is_multi_step = reference["flow"] is not None
    decoy = id in reference["decoys"] or (is_multi_step and id in reference["competitors"])
    if id in reference["accept"]:
        return Outcome(Reason.PASSED, id, decoy=decoy)
    return Outcome(Reason.DECOY if decoy else Reason.OTHER_ELEMENT, id, decoy=decoy)


def selector_outcome(page: JudgedPage, selector: str, accepted: frozenset[int | None]) -> Outcome:
    try:
        found = page.select(selector)
    except InvalidSelectorError as error:
        return Outcome(Reason.INVALID_SELECTOR, selector, str(error))
    except UnsupportedError as error:
        return Outcome(Reason.UNSUPPORTED, selector, str(error))
    if not found:
        return Outcome(Reason.NO_MATCH, selector)
    if found[0] in accepted:
        return Outcome(Reason.PASSED, selector)
    detail = page.tree.describe(found[0]) if found[0] >= 0 else ""
    return Outcome(_miss(page, found[0]), selector, detail)


def page_index(reference: Reference, shown: Index) -> Index:
    """A probe lists the candidates in another `order` than the page has them."""
    order = reference.get("order", ())
    return float(order[int(shown)]) if shown < len(order) else shown


def index_outcome(
    page: JudgedPage, index: Index, accepted: frozenset[int | None], *, scripted: bool
) -> Outcome:
    answer, tree = f"[{to_text(index)}]", page.tree if scripted else page.parsed
    if index >= len(tree.candidates):
        return Outcome(Reason.NO_MATCH, answer, f"the page has {len(tree.candidates)} candidates")
    number = tree.candidates[int(index)]
    if number in accepted:
        return Outcome(Reason.PASSED, answer)
    if not scripted:
        return Outcome(Reason.OTHER_ELEMENT, answer, tree.describe(number))
    if number != page.target and index == page.shown_index:
        return Outcome(Reason.RENUMBERED, answer, tree.describe(number))
    return Outcome(_miss(page, number), answer, tree.describe(number))


def _miss(page: JudgedPage, number: int) -> Reason:
    return Reason.TARGET_REFUSED if number == page.target else Reason.OTHER_ELEMENT
