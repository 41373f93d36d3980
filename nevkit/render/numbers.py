"""Numbers as tables show them."""

from collections.abc import Sequence

NOTHING = "–"


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.1%}"


def number(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(number, value)) or "none"
    return NOTHING if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def interval(pair: Sequence[float] | None, as_percent: bool = True) -> str:
    if pair is None:
        return ""
    low, high = pair
    return f"{low * 100:.1f} to {high * 100:.1f}" if as_percent else f"{low:.3f} to {high:.3f}"


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column is one of numbers, to be set flush right."""
    filled = [cell for cell in cells if cell not in ("", NOTHING, "yes", "no")]
    return all(cell[0] in "0123456789+-" and len(cell) <= 24 for cell in filled) and any(cells)
