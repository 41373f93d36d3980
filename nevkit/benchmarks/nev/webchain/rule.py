"""The rule: a step and its page as a labelled record, or why they cannot be one."""

import re
from typing import Any

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from nevkit.benchmarks.nev.webchain.traces import FIELD_CLICK, Step
from nevkit.core.errors import BenchError
from nevkit.pages import wording
from nevkit.pages.content import content_of
from nevkit.pages.cut import cut_page
from nevkit.pages.dialect import Dialect
from nevkit.pages.given import page_of
from nevkit.pages.reader import title_of
from nevkit.pages.targets import find_target

# Browsers record such ids unescaped, which is not CSS. Quoted text is passed over.
_DIGIT_ID = re.compile(r"""("[^"]*"|'[^']*')|#(\d[\w-]*)""")


def convert(step: Step, markup: bytes, rule: str) -> dict[str, Any] | str:
    """The record, or the reason that there is none."""
    try:
        page = page_of(markup)
        if isinstance(target := _target(step, page), str):
            return target
        elements, targets = cut_page(page, [target], step.id)
        title = title_of(page) or step.website
        state = wording.state(elements, content_of(page), title, step.url, step.history)
    except BenchError:
        return "unreadable page"
    meta = {"id": step.id, "source": "webchain", "website": step.website, "group": step.trace}
    return {
        "state": state,
        "questions": wording.labelled_questions(step.goal, elements, targets),
        "_meta": meta | {"rule": rule},
    }


def _target(step: Step, page: Dialect) -> etree._Element | str:
    if len(nodes := _matches(step.selector, page)) != 1:
        return "selector matches several" if nodes else "selector matches nothing"
    if (nearest := find_target(page, nodes)) is None:
        return "target not interactive"
    takes = page.operation(nearest, page.roles[nearest])
    if step.operation == "CLICK":
        fields = _matches(step.next_field, page)
        holds_field = len(fields) == 1 and nearest in fields[0].iterancestors()
        return FIELD_CLICK if holds_field or takes != "CLICK" else nearest
    target = nearest if takes == step.operation else find_target(page, nodes, step.operation)
    if target is None or page.operation(target, page.roles[target]) != step.operation:
        return "operation mismatch"
    return target


def _matches(selector: str, page: Dialect) -> list[etree._Element]:
    css = _DIGIT_ID.sub(lambda found: found[1] or f'[id="{found[2]}"]', selector)
    try:
        matches: Any = CSSSelector(css, translator="html")(page.root)
    except (SelectorError, etree.XPathError, ValueError, RecursionError):
        return []
    return list(matches)
