"""The script of the flows that ship with nev-bench: for each step, whether it is done, and how."""

import re
from collections.abc import Callable

from nevkit.benchmarks.nev.scripted.screen import Moves, Screen, enter

Played = tuple[bool, Moves]

_PAGES = {
    "Open the catalogue": ("Catalogue", "Catalogue"),
    "Open the basket": ("Basket", "Your basket"),
    "Open the settings": ("Settings", "Settings"),
    "Open the help page": ("Help", "Help"),
    "Go to the pickup form": ("Pickup", "Pickup details"),
    "Go to the list of what you have borrowed": ("Loans", "Your loans"),
    "Go to the page where members sign in": ("Members", "Sign in"),
}


def play(screen: Screen) -> Played:
    if not screen.title.endswith("Harbour Tool Library"):
        raise LookupError(screen.title)
    instruction = screen.instruction.removesuffix(".")
    if instruction in _PAGES:
        link, heading = _PAGES[instruction]
        return heading in screen.lines, screen.click(link)
    for pattern, script in _STEPS.items():
        if found := re.fullmatch(pattern, instruction):
            return script(screen, *found.groups())
    raise LookupError(instruction)


def _form(screen: Screen, values: dict[str, str], button: str, outcome: str) -> Played:
    moves = [move for name, text in values.items() for move in enter(screen.named(name), text)]
    return outcome in screen.text, moves or screen.click(button)


def _field(screen: Screen, name: str, text: str) -> Played:
    fields = screen.named(name)
    is_refused = any(its.value == text and "failed" in its.outcome for its in screen.history)
    return any(its.value == text for its in fields), [] if is_refused else enter(fields, text)


def _switch(screen: Screen, name: str) -> Played:
    return any(control.checked for control in screen.named(name)), screen.click(name)


def _remove(screen: Screen, tool: str) -> Played:
    moves = screen.click("trash", within=tool)
    return "Your basket" in screen.lines and not moves, moves


_STEPS: dict[str, Callable[..., Played]] = {
    "Put the (.*) in the basket": lambda screen, tool: (
        f"{tool} is now in your basket" in screen.lines,
        screen.click("Add to basket", within=tool),
    ),
    "Take the (.*) out of the basket": _remove,
    "Take everything out of the basket": lambda screen: _remove(screen, ""),
    "Reserve what is in the basket": lambda screen: (
        "Reserved for you" in screen.text,
        screen.click("Confirm", "Reserve"),
    ),
    "Get rid of the notice about Monday": lambda screen: (
        "stocktaking" not in screen.text,
        screen.click("Got it"),
    ),
    "Search the catalogue for (.*)": lambda screen, word: _form(
        screen, {"Search tools": word}, "Search", f"that match {word}"
    ),
    "Show only the (.*) tools": lambda screen, category: _field(screen, "Category", category),
    "Say that the tools are collected by (.*)": lambda screen, who: _field(
        screen, "Collected by", who
    ),
    "Choose the branch (.*)": lambda screen, branch: _field(screen, "Branch", branch),
    "Choose (.*) and (.*), and save the pickup": lambda screen, branch, day: _form(
        screen, {"Branch": branch, "Day": day}, "Save pickup", f"at {branch} on {day}"
    ),
    "Renew the (.*)": lambda screen, tool: (
        f"{tool} is now due" in screen.text,
        screen.click("Renew", within=tool),
    ),
    "Make sure that the newsletter is switched on": lambda screen: _switch(
        screen, "Monthly newsletter"
    ),
    "Make sure that reminders are switched on": lambda screen: _switch(screen, "Text reminders"),
    "Switch on dark mode": lambda screen: _switch(screen, "Dark mode"),
    "Sign in with the card (.*) and the PIN (.*)": lambda screen, card, pin: _form(
        screen, {"Card number": card, "PIN": pin}, "Continue", "Welcome back"
    ),
    'Send the question "(.*)" to the library': lambda screen, question: _form(
        screen, {"Your question": question}, "Send", "We have your question"
    ),
    "Find out what a late return costs": lambda screen: (
        "The fine is" in screen.text,
        screen.click("What if I return a tool late?"),
    ),
}
