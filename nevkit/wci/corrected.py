"""The corrected rule: did the reply name the intended element? Nothing else counts.

Any change to what it accepts needs a new `VERSION`, which signatures carry.
"""

from collections.abc import Iterator

from nevkit.javascript import to_text, trim
from nevkit.rows import Reference
from nevkit.wci.answers import element_text, find_element, leading_index, node_texts
from nevkit.wci.outcomes import Outcome, index_outcome, node_outcome, selector_outcome
from nevkit.wci.page import JudgedPage
from nevkit.wci.plans import NOT_JSON, Action, Plan, fenced, first_line, json_in, normal_type
from nevkit.wci.verdict import Reason

VERSION = 1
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
            later = index_outcome(page, answer, frozenset({page.parsed_target}), scripted=False)
        if later.reason not in _UNREAD:
            return later
        outcome = later if outcome.answer is None else outcome
    return outcome


def _lenient_plan(reply: str, *, is_single_shot: bool) -> Plan:
    value = json_in(reply)
    if isinstance(value, dict) and not value.keys().isdisjoint({"actions", "final_action"}):
        listed = value["actions"] if isinstance(value.get("actions"), list) else []
        actions = tuple(
            Action(normal_type(_bare(action.get("type"))), target=_bare(action.get("target")))
            for action in listed
            if isinstance(action, dict)
        )
        return Plan(actions, _bare(value.get("final_action")))
    if is_single_shot:
        return Plan(final_action=trim(reply))
    if value is not NOT_JSON:
        return Plan(final_action=_bare(value))
    return Plan(final_action=first_line(_unfenced(reply)))


def _bare(value: object) -> str:
    """A string, a number, or a list that holds just one of them."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return trim(to_text(value)) if isinstance(value, str | float) else ""


def _unfenced(text: str) -> str:
    inside = fenced(text) if trim(text).startswith("```") else None
    if inside is None:
        return text
    language, _, rest = inside.partition("\n")
    return rest if trim(rest) and trim(language).isalnum() else inside


def _readings(text: str) -> Iterator[str | float]:
    """The answer as it is written, and then as upstream tidies it."""
    written = first_line(_unfenced(text))
    while len(written) > 1 and written[0] == written[-1] and written[0] in "\"'`":
        written = trim(written.strip(written[0]))
    if (index := leading_index(written)) is not None:
        yield index
        return
    if written:
        yield written
    if (tidied := find_element(text)) is not None:
        yield tidied
