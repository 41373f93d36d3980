"""Choosing a walk's next action: a harmless one, and if possible one that it has not tried."""

import mimetypes
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml.etree import _Element as Node

from nevkit.browser.crawl.guard import PAGE_TYPES, Guard
from nevkit.browser.crawl.risky import is_risky_name, risky_words
from nevkit.core.draws import Draws
from nevkit.pages.recorded import Control, Move, Page
from nevkit.pages.roles import BUTTON_TYPES
from nevkit.pages.view import PageView

_WEIGHTS = {"link": 5.0, "CLICK": 2.0, "FILL": 2.0, "SELECT": 1.5}
"""By group, so that hundreds of links do not crowd out a page's few fields."""
_BY_TYPE = {
    "email": "someone@example.com",
    "url": "https://example.com/",
    "tel": "555 0100",
    "number": "2",
    "date": "2024-05-14",
    "time": "09:30",
    "datetime-local": "2024-05-14T09:30",
    "month": "2024-05",
    "week": "2024-W20",
}
_SECRET = re.compile(
    r"passw|pass ?(code|phrase)|pwd|kennwort|contrase|mot de passe|secret|token|one-time"
    r"|senha|wachtwoord|пароль|密码|密碼|パスワード|비밀번호"
    r"|\b(pin|otp|cvc|cvv|cc-)|card.?number",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]{4,20}")
_CROSS = re.compile("[xX×✕✖✗✘❌]")
_NUMBER = re.compile(r"\d+")
# Python's own table, which is the same on every machine.
_FILE_TYPES = mimetypes.MimeTypes()
# A page that shows a source file is often named after it.
_SHOWN = (*PAGE_TYPES, "text/x-")


@dataclass(frozen=True)
class Candidate:
    control: Control
    href: str
    choices: tuple[str, ...]

    @property
    def group(self) -> str:
        return "link" if self.href else self.control.operation


class Tried:
    """On one site. A control that every page repeats counts once."""

    def __init__(self) -> None:
        self._times: Counter[str] = Counter()

    def add(self, move: Move) -> None:
        self._times.update(_keys(move.control, move.href))

    def times(self, candidate: Candidate) -> tuple[int, ...]:
        """It, and then those that differ from it only in their numbers."""
        return tuple(self._times[key] for key in _keys(candidate.control, candidate.href))


def _keys(control: Control, href: str) -> tuple[str, str]:
    key = href or f"{control.role} {control.name or control.within}"
    return key, "like " + _NUMBER.sub("0", key)


async def candidates_on(view: PageView, page: Page, guard: Guard) -> list[Candidate]:
    """This only spares the walk actions that would be refused, except where a name is risky."""
    found, is_careful = [], not guard.options.allow_risky
    listed = [
        (its.node, control) for its, control in zip(view.elements, page.controls, strict=True)
    ]
    # What lies behind a modal dialog is listed, but cannot be reached.
    for node, control in [pair for pair in listed if _is_in_modal(pair[0])] or listed:
        if _is_never_used(control, node) or (is_careful and _is_risky(control, node)):
            continue
        try:
            href = _destination(node, page.url)
            form, method = _submitted(node, page.url)
            if _is_file(href) or await guard.request_refusal(href or form, method):
                continue
            if is_careful and risky_words(node.get("href") or "") - risky_words(guard.start.url):
                continue
            # A cross that goes to the server takes a row away. Any other closes something.
            if is_careful and (href or form) and _CROSS.fullmatch(control.name):
                continue
        except ValueError:
            continue
        others = (its for its in control.choices if its != control.value)
        choices = tuple(its for its in others if not (is_careful and is_risky_name(its)))
        if choices or control.operation != "SELECT":
            found.append(Candidate(control, href, choices))
    return found


def choose(candidates: list[Candidate], tried: Tried, draws: Draws) -> Candidate:
    """With nothing new on the page, a link leads to one that may have something."""
    times = [(tried.times(its), its) for its in candidates]
    new = [pair for pair in times if not pair[0][0]]
    pool = new or [pair for pair in times if pair[1].href] or times
    # A group that has only more of the same, such as a table's checkboxes, comes up seldom.
    weights: dict[str, float] = {}
    for (_, alike), its in pool:
        weights[its.group] = max(weights.get(its.group, 0), _WEIGHTS[its.group] / (1 + alike) ** 2)
    group = draws.by_weight(weights)[0]
    pool = [pair for pair in pool if pair[1].group == group]
    fewest = min(count for count, _ in pool)
    return draws.one_of([its for count, its in pool if count == fewest])


def value_for(candidate: Candidate, page: Page, draws: Draws) -> str:
    """A word of the page finds something in the site's search."""
    control = candidate.control
    if control.operation != "FILL":
        return draws.one_of(candidate.choices or [""])
    words = _WORD.findall(" ".join(line.partition(": ")[2] for line in page.content))
    harmless = [word for word in words[:200] if not is_risky_name(word)]
    kind = "number" if control.role == "spinbutton" else control.input_type
    return _BY_TYPE.get(kind) or draws.one_of(harmless or ["example"]).lower()


def _is_in_modal(node: Node) -> bool:
    return any(its.get("aria-modal") == "true" for its in node.iterancestors())


def _is_never_used(control: Control, node: Node) -> bool:
    if control.operation == "FILL":
        told = (control.name, control.input_type, node.get("name"), node.get("autocomplete"))
        return bool(_SECRET.search(" ".join(filter(None, told))))
    return control.input_type in ("file", "color") or node.get("download") is not None


def _is_risky(control: Control, node: Node) -> bool:
    """An icon's class may say what its name does not."""
    if control.operation != "CLICK":
        return False
    told = [control.name, *(node.get(key) for key in ("title", "data-method", "value", "id"))]
    if not _WORD.search(control.name):
        told += [its.get("class") for its in islice(node.iter(), 4)]
    return is_risky_name(" , ".join(filter(None, told)))


def _destination(node: Node, url: str) -> str:
    """Empty unless it is a link. All those to a place on the same page count as one."""
    href = (node.get("href") or "").strip() if node.tag in ("a", "area") else ""
    if href in ("", "#") or href.lower().startswith("javascript:") or node.get("role"):
        return ""
    address, fragment = urldefrag(whole := urljoin(url, href))
    if fragment.startswith(("/", "!")):
        return whole
    return "" if fragment and address == urldefrag(url).url else address


def _submitted(node: Node, url: str) -> tuple[str, str]:
    """The address and the method of the form that a click would send."""
    kind = (node.get("type") or ("submit" if node.tag == "button" else "")).lower()
    form = next(node.iterancestors("form"), None)
    if form is None or kind not in BUTTON_TYPES - {"button", "reset"}:
        return "", "GET"
    action, method = (node.get(f"form{key}") or form.get(key) or "" for key in ("action", "method"))
    return urljoin(url, action), "POST" if method.lower() == "post" else "GET"


def _is_file(href: str) -> bool:
    """Or anything else that is no page, such as a mail address."""
    parts = urlsplit(href)
    kind, packing = _FILE_TYPES.guess_type(parts.path)
    is_web = parts.scheme in ("", "http", "https")
    return not is_web or bool(packing) or not (kind is None or kind.startswith(_SHOWN))
