"""What helps to understand a failed reply, beyond the reason that its verdict names."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches

from nevkit.benchmarks.wci.answers import leading_index
from nevkit.benchmarks.wci.listed import read_prompt
from nevkit.benchmarks.wci.page import JudgedPage, unpack
from nevkit.benchmarks.wci.plans import read_plan
from nevkit.benchmarks.wci.selectors import SelectorError
from nevkit.benchmarks.wci.tree import Tree
from nevkit.benchmarks.wci.verdict import Reason, ReplyVerdict
from nevkit.core.errors import quoted
from nevkit.core.row import Reference, Row
from nevkit.pages.html import parse_html
from nevkit.systemone.reading import folded

_MAX_ID = 200
_LOSSES = {
    "cut": "upstream's report kept only the start of this reply",
    "lost": "upstream's report holds an error message in place of this reply",
}


def causes(row: Row, verdict: ReplyVerdict) -> Iterator[str]:
    if verdict.loss:
        yield _LOSSES[verdict.loss]
    if not row.columns["target_visible"] and not verdict.correct:
        yield "the prompt does not show the target"
    yield from filter(None, _of_reason(row, verdict))
    if verdict.official and verdict.official.passed != verdict.passed:
        yield f"officially: {verdict.official.reason.value}"


def _of_reason(row: Row, verdict: ReplyVerdict) -> Iterable[str]:
    reference, reply = row.reference, verdict.reply or ""
    match verdict.reason:
        case Reason.LOW_COVERAGE:
            return [verdict.detail, _steps(reference, reply)]
        case Reason.UNKNOWN_NODE:
            named = reply if reference["flow"] is None else read_plan(reply).final_action
            close = get_close_matches(named[:_MAX_ID], reference["nodes"], 1, 0.8)
            return [f"the nearest id is {quoted(id)}" for id in close]
        case Reason.NO_ANSWER if reply.strip(" \n[]").isdecimal():
            return ["upstream reads a bare number as JSON that holds no plan"]
        case Reason.OTHER_ELEMENT if "page" in reference:
            return _other_element(reference, verdict)
        case Reason.OTHER_ELEMENT | Reason.DECOY:
            return _other_node(row, verdict)
        case Reason.RENUMBERED:
            return [f"after the scripts, that number is {verdict.detail}"]
        case Reason.TARGET_REFUSED:
            return ["the benchmark is at fault: see `ground_truth` in its audit"]
    return [verdict.detail]


def _steps(reference: Reference, reply: str) -> str:
    planned = dict.fromkeys(action.type for action in read_plan(reply).actions if action.type)
    wanted = ", ".join(dict.fromkeys(kind for kind, _ in reference["flow"]))
    has = f"the plan has {', '.join(planned)}" if planned else "the reply lists no steps"
    return f"{has}, where the task's flow has {wanted}"


def _other_node(row: Row, verdict: ReplyVerdict) -> Iterator[str]:
    if verdict.answer in row.reference["competitors"]:
        yield "the page marks it as a competitor of the target"
    try:
        options = read_prompt(row.request["messages"][-1]["content"]).options
    except (StopIteration, ValueError, LookupError, TypeError, AttributeError):
        # An edited prompt may have any shape.
        return
    listed = {option.answer: option.text for option in options}
    for what, id in (("it", verdict.answer), ("the target", row.columns["expected"])):
        if id in listed:
            yield f"the prompt lists {what} as {quoted(listed[str(id)], 200)}"
    if verdict.answer not in listed:
        yield "the prompt does not list it"


def _other_element(reference: Reference, verdict: ReplyVerdict) -> Iterator[str]:
    if verdict.detail:
        yield f"it names {verdict.detail}"
    html, recording = unpack(reference["page"], reference["id"])
    parsed = Tree(parse_html(html))
    page = JudgedPage(parsed, recording, reference["selectors"], reference["target"])
    tree, target, answer, found = page.tree, page.target, verdict.answer or "", []
    if (index := leading_index(answer)) is None:
        with suppress(SelectorError):
            found = page.select(answer)
    else:
        if verdict.official:
            tree, target = parsed, page.parsed_target
        found = tree.candidates[int(index) :][:1]
    # In a browser the first match may have been another, of which nothing is known here.
    if target is None or not found or found[0] < 0 or tree.describe(found[0]) != verdict.detail:
        return
    text = folded(tree.texts[target])
    if text and (tree.tags[found[0]], folded(tree.texts[found[0]])) == (tree.tags[target], text):
        yield "that is a twin of the target, with the same tag and text"
    elif found[0] < target < tree.ends[found[0]]:
        yield "the target is inside that"
    elif target < found[0] < tree.ends[target]:
        yield "that is inside the target"
    if target in found:
        place = found.index(target) + 1
        yield f"the target is match {place:,} of {len(found):,}, and only the first counts"
