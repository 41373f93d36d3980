"""The lines of a crawl file: those of nev-bench's own crawler, with a few more keys."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.pages import wording
from nevkit.pages.names import tidy
from nevkit.pages.recorded import Control, Move, Page
from nevkit.pages.roles import CHECKABLE
from nevkit.sources.text import read_lines

CRAWL_FORMAT = 1
LINE_START = '{"elements":'


@dataclass(frozen=True)
class Visit:
    """A page of a walk, and what was done on it."""

    site: str
    """The start URL."""
    position: int
    """0 for the start page. Any other is where the move of the visit before has led."""
    page: Page
    move: Move | None = None
    seed: int | None = None
    """None in upstream's files."""
    is_end: bool = False
    """Whether the walk found nothing more to try."""

    def line(self) -> dict[str, Any]:
        controls, targets = self.page.controls, dict[str, dict[str, str]]()
        for control in controls:
            targets.setdefault(control.operation, {})[control.index] = wording.described(control)
        line: dict[str, Any] = {
            "elements": [control.stated() for control in controls],
            "page": self.page.content,
            "position": self.position,
            "site": self.site,
            "targets": targets,
            "title": self.page.title,
            "url": self.page.url,
        }
        if move := self.move:
            did = {"index": move.control.index, "operation": move.control.operation}
            line["move"] = did | {"value": move.value, "effect": move.effect, "href": move.href}
        return line | {
            "input_types": {its.index: its.input_type for its in controls if its.input_type},
            "choices": {its.index: its.choices for its in controls if its.choices},
            "end": self.is_end,
            "seed": self.seed,
            "format": CRAWL_FORMAT,
        }


class _Element(msgspec.Struct):
    index: str | int
    role: str
    name: str | None = None
    within: str | None = None
    value: str | int | float | None = None
    checked: bool | None = None


class _Move(msgspec.Struct):
    index: str | int
    effect: str
    value: str | None = None
    href: str = ""


class _Line(msgspec.Struct):
    elements: list[_Element]
    page: list[str]
    position: int
    site: str
    targets: dict[Literal["CLICK", "FILL", "SELECT"], dict[str, str] | None]
    title: str
    url: str
    move: _Move | None = None
    input_types: dict[str, str] = {}
    choices: dict[str, tuple[str, ...]] = {}
    end: bool = False
    seed: int | None = None


class CrawlReader:
    def __init__(self, path: Path, location: str) -> None:
        self.path, self.location = path, location
        self.torn: int | None = None
        """The number of a last line that a kill cut short. It is left out."""

    def __iter__(self) -> Iterator[Visit]:
        self.torn = None
        for number, text in read_lines(self.path, self.location):
            if self.torn is not None:
                raise self._refusal(self.torn, "it is not valid JSON")
            try:
                yield _visit(self._line(jsontext.loads(text), number))
            except BenchError:
                raise
            except KeyError as error:
                raise self._refusal(number, f"its move is on no target: {error}") from None
            except msgspec.ValidationError as error:
                raise self._refusal(number, str(error)) from None
            except ValueError:
                if not LINE_START.startswith(text[: len(LINE_START)]) or "\r" in text:
                    raise self._refusal(number, "it is not one JSON object") from None
                self.torn = number

    def _line(self, value: object, number: int) -> _Line:
        version = value.get("format", CRAWL_FORMAT) if isinstance(value, Mapping) else CRAWL_FORMAT
        if version != CRAWL_FORMAT:
            raise BenchError(
                f"{self.location}, line {number}: the crawl format {quoted(version)} is not "
                f"{CRAWL_FORMAT}, the one that this version reads. Upgrade nev-bench."
            )
        return msgspec.convert(value, _Line)

    def _refusal(self, number: int, cause: str) -> BenchError:
        return BenchError(
            f"{self.location}, line {number}: not a page of a crawl ({cause}). Check that this is "
            "a crawl file, with one page on each line."
        )


def _visit(line: _Line) -> Visit:
    takes = {index: operation for operation, its in line.targets.items() for index in its or ()}
    controls = {
        index: Control(
            index,
            its.role,
            _text(its.name),
            _text(its.within) or None,
            _text(its.value) or None,
            # Upstream's crawler gives text fields a `checked` too.
            its.checked if its.role in CHECKABLE else None,
            takes=takes[index],
            input_type=line.input_types.get(index, ""),
            choices=line.choices.get(index, ()),
        )
        for its in line.elements
        if (index := str(its.index)) in takes
    }
    content = list(map(jsontext.encodable, line.page[: wording.MAX_CONTENT_LINES]))
    page = Page(list(controls.values()), content, _text(line.title), line.url)
    move = None
    if did := line.move:
        move = Move(controls[str(did.index)], _text(did.value), did.effect, did.href)
    return Visit(line.site, line.position, page, move, line.seed, line.end)


def _text(value: object) -> str:
    return "" if value is None else tidy(jsontext.encodable(str(value)))
