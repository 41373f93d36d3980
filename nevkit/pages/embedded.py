"""What a field adds to a name that it stands inside, as in "Remind me in [3] days"."""

from collections.abc import Sequence

from lxml.etree import _Element as Node

from nevkit.pages.budget import VISIT
from nevkit.pages.dialect import Dialect
from nevkit.pages.names import MAX_NAME
from nevkit.pages.roles import input_type, role_of

_RANGES = ("meter", "progressbar", "scrollbar", "slider", "spinbutton")
_TEXTS = ("searchbox", "spinbutton", "textbox")


def embedded_value(node: Node, stated: str | None, page: Dialect) -> str:
    """The text or the number that it holds. Empty for anything else."""
    tag = node.tag
    role = role_of(node, tag, stated) or stated
    if role in _RANGES or tag in ("meter", "progress"):
        values = map(node.get, ("aria-valuetext", "aria-valuenow", "value"))
        return next(filter(None, values), _middle(node) if role == "slider" else "")
    # A drop-down that takes the focus shows its choice as its text.
    shows_choice = role == "combobox" and tag != "select" and node.get("tabindex") is not None
    if role not in _TEXTS and not shows_choice:
        return ""
    typed = page.typed(node) or ""
    return "•" * min(len(typed), MAX_NAME + 1) if input_type(node) == "password" else typed


def chosen_options(node: Node, stated: str | None, page: Dialect) -> Sequence[Node]:
    if node.tag == "select":
        return page.selected(node)
    if stated not in ("combobox", "listbox"):
        return ()
    inner = list(node.iterdescendants())
    page.budget.spend(VISIT * len(inner), "names")
    return [option for option in inner if option.get("aria-selected") == "true"]


def _middle(slider: Node) -> str:
    """Where a slider without a value stands."""
    least = slider.get("aria-valuemin") or slider.get("min") or 0
    most = slider.get("aria-valuemax") or slider.get("max") or 100
    try:
        return f"{(float(least) + float(most)) / 2:g}"
    except ValueError:
        return "50"
