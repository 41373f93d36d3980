"""A frame of a live page as the browser has copied it: `nevkit/browser/scripts/copy.js`."""

from enum import IntFlag, auto
from typing import Annotated

import msgspec

from nevkit.core.errors import BenchError

MAX_NODES = 200_000


class Look(IntFlag):
    """What only the browser knows of an element."""

    GONE = auto()
    """Not rendered, and nor is anything inside it."""
    WITHHELD = auto()
    """From assistive technology, or behind a modal dialog. Something inside it may not be."""
    INVISIBLE = auto()
    """It does not show, though something inside it may."""
    FAINT = auto()
    """Its text cannot be read: it is transparent, has no size, or is kept out of sight."""
    INLINE = auto()
    IN_VIEW = auto()
    POINTER = auto()
    """The pointer cursor starts here."""
    CLICKS = auto()
    """It listens for clicks."""
    PRESSES = auto()
    """It listens for a button going down or up."""
    UPPER = auto()
    LOWER = auto()
    CAPITALS = auto()


ABSENT = Look.GONE | Look.WITHHELD | Look.INVISIBLE
"""A model is told nothing of such an element itself."""

Generated = tuple[str, bool] | None
"""The `content` of `::before` or `::after`, and whether it runs on with the text."""


class Copied(msgspec.Struct, array_like=True):
    """An element. A shadow tree stands in place of its host's children."""

    depth: Annotated[int, msgspec.Meta(ge=0)]
    tag: Annotated[str, msgspec.Meta(min_length=1)]
    attributes: dict[str, str]
    """With a field's present `value`, `checked` and `selected` written in."""
    look: int
    number: int
    """By which the browser finds it again."""
    scope: int
    """The document or shadow tree in which its ids count."""
    text: str
    tail: str
    before: Generated
    after: Generated


class Copy(msgspec.Struct):
    title: str = ""
    nodes: list[Copied] = []
    """In page order."""
    refusal: str | None = None


class UnreadableError(BenchError):
    """A live page that cannot be read."""


def read_copy(text: object) -> Copy:
    """The page's own scripts could have changed it, so it is checked."""
    try:
        copy = msgspec.json.decode(str(text), type=Copy)
    except (msgspec.DecodeError, UnicodeError):
        copy = Copy(refusal="its scripts have replaced functions that reading it needs")
    if copy.refusal is not None:
        raise UnreadableError(
            f"The page cannot be read: {copy.refusal[:200]}. Pass its controls as elements=."
        )
    return copy
