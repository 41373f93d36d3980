"""Things to show, as plain text in a structure. Only renderers write markup."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    title: str
    body: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    """Empty for a list of names and values."""
    lines: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Block:
    label: str
    detail: str
    decided_by: str


@dataclass(frozen=True)
class Drawing:
    """A planned page: its regions from top to bottom, each with its blocks."""

    title: str
    regions: Sequence[tuple[str, Sequence[Block]]]


Part = Text | Table | Drawing


@dataclass(frozen=True)
class Mistake:
    kind: str
    site: str
    asked: str
    chosen: str
    right: str
    why: str
