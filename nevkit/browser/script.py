"""The JavaScript that runs inside a page."""

from functools import cache
from pathlib import Path


@cache
def script(name: str) -> str:
    text = (Path(__file__).parent / "scripts" / f"{name}.js").read_text("utf-8")
    # Playwright calls an expression that is a function, if nothing stands before it.
    return text.partition("\n")[2]
