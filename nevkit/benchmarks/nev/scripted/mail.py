"""The script of MiniWoB++'s mail tasks. Three of them are in free wording."""

import re

from nevkit.benchmarks.nev.scripted.screen import Control, Moves, Screen, clicks, enter

_ICONS = {
    "trash": r"delet|trash|remov|\brid\b|eras|discard|don't want|out of my|throw|recycl",
    "star": r"\bim\w*nt\b|\bstar\b|\bmark",
}
_SENDER = "(?:from|by|that) {0}|{0}(?:'s| sent| wants his)"


def email(screen: Screen) -> Moves:
    message = re.search('"(.*)"', screen.instruction)
    # Without the message, whose words could be taken for a name or an order.
    said = screen.instruction.replace(message[0], "") if message else screen.instruction
    icons = [name for name, words in _ICONS.items() if re.search(words, said, re.IGNORECASE)]
    if send := screen.named("send reply", "send forward"):
        field = screen.with_role("textbox")[0]
        if field.value:
            return clicks(send)
        return enter([field], message[1] if message else _recipient(screen, said))
    if screen.named("Reply"):
        return screen.click(*icons[:1] or ["Reply" if message else "Forward"])
    threads = [its for its in screen.controls if its.name[:1].isupper() and _is_in(its, said)]
    marked = [its for its in threads if re.search(_SENDER.format(_sender(its)), said)]
    others = [its for its in threads if f"to {_sender(its)}" not in said]
    thread = (marked or others or threads)[0]
    # An icon in the list does it at once. The opened message has the same icon.
    own = screen.click(*icons[:1], within=thread.name[:40]) if icons else []
    return own + clicks([thread])


def _sender(thread: Control) -> str:
    return thread.name.split()[0]


def _is_in(thread: Control, said: str) -> bool:
    return re.search(rf"\b{re.escape(_sender(thread))}s?\b", said) is not None


def _recipient(screen: Screen, said: str) -> str:
    """The input that the instruction names besides the sender, whose message was opened."""
    opened = screen.history[0].name.split()[0]
    names = (text for text in screen.inputs if text in said and text.istitle())
    return next((name for name in names if name != opened), opened)
