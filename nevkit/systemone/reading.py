"""How a text or an option reads, so that twins can be told."""

import unicodedata

from nevkit.systemone.records import describe


def folded(text: str) -> str:
    """Without the differences of case, spacing and Unicode form that a reader passes over."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def reading(name: str, description: object) -> str:
    """What tells an option from the others. Its number does not."""
    if isinstance(description, dict):
        description = {key: value for key, value in description.items() if key != "index"}
    return folded((describe(description) or name).removeprefix(f"[{name}]"))
