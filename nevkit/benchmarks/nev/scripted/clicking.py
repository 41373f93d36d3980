"""Scripts for the MiniWoB++ tasks that need only clicks."""

import re
from itertools import chain, pairwise

from nevkit.benchmarks.nev.scripted.screen import Control, Moves, Screen, clicks

_QUOTED = '"(.*)"'


def button(screen: Screen) -> Moves:
    quoted, bare = screen.said(r'"(.*)"|button (ONE|TWO)|the button')
    return clicks(its for its in screen.with_role("button") if (quoted or bare) in ("", its.name))


def button_sequence(screen: Screen) -> Moves:
    return screen.click("TWO" if screen.history else "ONE")


def checkboxes(screen: Screen) -> Moves:
    wanted = screen.said("Select (.*) and click Submit")[0].split(", ")
    boxes = screen.with_role("checkbox", "radio")
    wrong = [its for its in boxes if its.checked != (its.name in wanted)]
    return clicks(wrong) or screen.click("Submit")


def dialog(screen: Screen) -> Moves:
    (label,) = screen.said(_QUOTED)
    return screen.click("Close" if label == "x" else label)


def link(screen: Screen) -> Moves:
    (word,) = screen.said(_QUOTED)
    return clicks(its for its in screen.named(word) if its.role == "generic")


def tabs(screen: Screen) -> Moves:
    if screen.instruction.startswith("Click on"):
        return screen.click(*screen.said(r"(Tab #\d+)"))
    # The first tab is open at the start.
    return link(screen) or _unopened(screen, screen.with_role("tab")[0].name)


def accordion(screen: Screen) -> Moves:
    if '"' in screen.instruction:
        return link(screen) or _unopened(screen, "Submit")
    # The button stands in a header of its own, and a click on that lands on it.
    return screen.click("Submit") if screen.history else _unopened(screen, "Submit")


def _unopened(screen: Screen, *others: str) -> Moves:
    opened = {*others, *(past.name for past in screen.history)}
    return clicks(its for its in screen.with_role("tab", "link") if its.name not in opened)


def file_tree(screen: Screen) -> Moves:
    (name,) = screen.said(_QUOTED)
    # A folder opens by its icon, or by its name, which follows.
    closed = (pair for pair in pairwise(screen.controls) if "expandable" in pair[0].name)
    return screen.click(name) or clicks(chain.from_iterable(closed))


def odd_or_even(screen: Screen) -> Moves:
    marked = {past.number for past in screen.history}
    # Equal numbers leave some buttons with the whole list as their context, so rows are counted.
    rows = zip(screen.named("Odd"), screen.named("Even"), strict=True)
    right = [odd if int(odd.within.split()[0]) % 2 else even for odd, even in rows]
    return clicks(its for its in right if its.number not in marked) or screen.click("Submit")


def phone_book(screen: Screen) -> Moves:
    name, what = screen.said(r"Find (.*) in the contact book and click on their (\w+)")
    if name not in screen.lines:
        return screen.click(">")
    starts = f"{what.capitalize()}: "
    return screen.click(*(its.removeprefix(starts) for its in screen.lines if starts in its))


def social_media(screen: Screen) -> Moves:
    label, user = screen.said(_QUOTED)[0].lower(), screen.said(r"(@\w+)")[0]

    def by_user(control: Control) -> bool:
        return re.search(rf"{user}\b", control.within) is not None

    if "Submit" not in screen.instruction:
        items = (its for its in screen.controls if its.name.lower() in (label, f"{label} {user}"))
        found = [its for its in items if by_user(its) or not its.within]
        return clicks(found or filter(by_user, screen.named("more")))
    pressed = list(filter(by_user, screen.named(f"{label} active")))
    is_enough = screen.said(r"on (\w+) post")[0] == str(len(pressed))
    return clicks(() if is_enough else filter(by_user, screen.named(label))) or screen.click(
        "Submit"
    )


def ticket(screen: Screen) -> Moves:
    """The durations stand among the content lines, in the order of the buttons."""
    offers = [its for its in screen.with_role("button") if "$" in its.name]
    costs = [int(its.name.rpartition("$")[2]) for its in offers]
    if re.search("shortest|longest", screen.instruction):
        costs = [60 * int(h) + int(m) for h, m in re.findall(r"(\d+)h (\d+)m", screen.text)]
    best = (max if re.search("longest|expensive", screen.instruction) else min)(costs)
    return clicks(its for its, cost in zip(offers, costs, strict=False) if cost == best)
