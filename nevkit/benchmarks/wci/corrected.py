"""The corrected rule: did the reply name the intended element? Nothing else counts.

Any change to what it accepts needs a new `info.CORRECTED_VERSION`, which signatures carry.
"""

from collections.abc import Iterator

from nevkit.benchmarks.javascript import to_text, trim
from nevkit.benchmarks.wci import plans
from nevkit.benchmarks.wci.answers import element_text, find_element, leading_index, node_texts
from nevkit.benchmarks.wci.outcomes import (
    Outcome,
    index_outcome,
    node_outcome,
    page_index,
    selector_outcome,
)
from nevkit.benchmarks.wci.page import JudgedPage
from nevkit.benchmarks.wci.verdict import Reason
from nevkit.core.row import Reference

_UNREAD = (Reason.INVALID_SELECTOR, Reason.NO_MATCH, Reason.NO_ANSWER)


def corrected_outcome(reference: Reference, reply: str, page: JudgedPage | None) -> Outcome:
    plan = _lenient_plan(reply, is_single_shot=reference["flow"] is None)
    if page is None:
        return node_outcome(reference, node_texts(plan))
    outcome = Outcome(Reason.NO_ANSWER)
    for answer in dict.fromkeys(_readings(element_text(plan))):
        if isinstance(answer, str):
            later = selector_outcome(page, answer, frozenset({page.target}))
        else:
            index = page_index(reference, answer)
            later = index_outcome(page, index, frozenset({page.parsed_target}), scripted=False)
        if later.reason not in _UNREAD:
            return later
        outcome = later if outcome.answer is None else outcome
    return outcome


def _lenient_plan(reply: str, *, is_single_shot: bool) -> plans.Plan:
    value = plans.json_in(reply)
    if isinstance(value, dict) and not value.keys().isdisjoint({"actions", "final_action"}):
        listed = value["actions"] if isinstance(value.get("actions"), list) else []
        actions = tuple(
            plans.Action(
                plans.normal_type(_bare(action.get("type"))), target=_bare(action.get("target"))
            )
            for action in listed
            if isinstance(action, dict)
        )
        return plans.Plan(actions, _bare(value.get("final_action")))
    if is_single_shot:
        return plans.Plan(final_action=trim(reply))
    if value is not plans.NOT_JSON:
        return plans.Plan(final_action=_bare(value))
    return plans.Plan(final_action=plans.first_line(_unfenced(reply)))


def _bare(value: object) -> str:
    """A string, a number, or a list that holds just one of them."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return trim(to_text(value)) if isinstance(value, str | float) else ""


def _unfenced(text: str) -> str:
    inside = plans.fenced(text) if trim(text).startswith("```") else None
    if inside is None:
        return text
    language, _, rest = inside.partition("\n")
    return rest if trim(rest) and trim(language).isalnum() else inside


def _readings(text: str) -> Iterator[str | float]:
    """The answer as it is written, and then as upstream tidies it."""
    written = plans.first_line(_unfenced(text))
    while len(written) > 1 and written[0] == written[-1] and written[0] in "\"'`":
        written = trim(written.strip(written[0]))
    if (index := leading_index(written)) is not None:
        yield index
        return
    if written:
        yield written
    if (tidied := find_element(text)) is not None:
        yield tidied
