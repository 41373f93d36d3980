"""Finding the node id, the selector or the index in a model's words, as upstream does."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nevkit.benchmarks.javascript import SPACE, WHITESPACE, length, trim
from nevkit.benchmarks.wci.plans import Plan

Index = float
"""A candidate's number. JavaScript reads any run of digits, to the nearest float."""

_FLAGS = re.ASCII | re.IGNORECASE
_VERB = re.compile("(?:click|act|target|invoke|select|fill|read|verify):", _FLAGS)
_LABELLED = re.compile(f"(?:id|node|target|wci)[:{WHITESPACE}]++[\"']?([a-z][\\w-]+)", _FLAGS)
_IN_AN_ID = re.compile(r"[\w-]", _FLAGS)
_OPENING_FENCE = re.compile(r"\A```\w*\n?", _FLAGS)
_SELECTOR_START = re.compile(r"[#.\[a-z]", _FLAGS)
_SELECTOR_LABEL = re.compile(rf"\Aselector:{SPACE}*", _FLAGS)
_STRETCH = re.compile(rf"""[#.]?[a-z][\w{WHITESPACE}.#\[\]="':,()>+~*-]+""", _FLAGS)
_INDEX = re.compile(r"\[?([0-9]+)")


def node_texts(plan: Plan) -> Iterator[str]:
    """Where a plan may name its node, the best place first."""
    yield plan.final_action
    yield from (action.target for action in reversed(plan.actions) if action.type == "act")
    yield from (action.target for action in reversed(plan.actions))


def element_text(plan: Plan) -> str:
    """Where a plan names its element."""
    acts = (action.target for action in reversed(plan.actions) if action.type == "act")
    return plan.final_action or next(acts, "")


def find_node(texts: Iterable[str], ids: Sequence[str]) -> str | None:
    spelled = {id.lower(): id for id in reversed(ids)}
    for text in dict.fromkeys(filter(None, texts)):
        text = _unquoted(text).removesuffix(".")
        verb, label = _VERB.match(text), _LABELLED.search(text)
        for name in (text, verb and _unquoted(text[verb.end() :]), label and label[1]):
            if name and name.lower() in spelled:
                return spelled[name.lower()]
        lower = text.lower()
        if mentioned := [id for id in ids if _is_mentioned(id.lower(), lower)]:
            return max(mentioned, key=length)
    return None


def find_element(text: str) -> Index | str | None:
    """A candidate's index or a selector."""
    text = _tidied(text) or trim(text)
    if (index := leading_index(text)) is not None:
        return index
    return _tidied(text) or (text if text and "<" not in text else None)


def leading_index(text: str) -> Index | None:
    index = _INDEX.match(text)
    return float(index[1]) if index else None


def _unquoted(text: str) -> str:
    return trim(text).strip("\"'`")


def _is_mentioned(id: str, text: str) -> bool:
    """Only the first occurrence is looked at."""
    start = text.find(id)
    if start < 0:
        return False
    end = start + len(id)
    return not _IN_AN_ID.search(text[max(start - 1, 0) : start] + text[end : end + 1])


def _tidied(text: str) -> str | None:
    text = _OPENING_FENCE.sub("", trim(text)).removesuffix("```")
    for line in map(trim, text.split("\n")):
        if _SELECTOR_START.match(line):
            line = _SELECTOR_LABEL.sub("", line)
            if 3 <= length(line) < 500:
                return line
    stretch = _STRETCH.search(text)
    return trim(stretch[0]) if stretch else None
