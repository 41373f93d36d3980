"""What `generate` reads: crawl files, and folders of saved pages."""

import os
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from nevkit.analysis.audit.likeness import site_of
from nevkit.browser.crawl.starts import named_host
from nevkit.browser.crawl.visits import CrawlReader, Visit
from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.pages.given import page_of
from nevkit.pages.recorded import Move, Page
from nevkit.pages.view import PageView
from nevkit.pages.wording import MAX_RECENT_ACTIONS

_SAVED = re.compile(r"[^.].*\.x?html?(\.gz)?", re.IGNORECASE)
_BESIDE_A_PAGE = re.compile(r"[_-](files|Dateien|fichiers|archivos|arquivos|bestanden)$")


@dataclass(frozen=True)
class Location:
    site: str
    page: str
    """The same for every state of one page."""

    def __str__(self) -> str:
        return f"{self.site} {self.page}"


@dataclass(frozen=True)
class Seen:
    location: Location
    page: Page
    history: Sequence[Move] | None = None
    """None for a saved page."""
    is_effect: bool = False
    """Whether the last move of the history led here from the page that was seen just before."""


class PageSource(ABC):
    kind: str

    def __init__(self, given: str) -> None:
        self.given, self.path = given, Path(given).expanduser()
        self.skipped: list[str] = []
        """Why each page that could not be read was left out."""

    @abstractmethod
    def locations(self) -> Iterator[Location]: ...

    @abstractmethod
    def pages(self) -> Iterator[Seen]: ...


def open_source(given: str) -> PageSource:
    path = Path(given).expanduser()
    if not path.exists():
        raise BenchError(
            f"{given}: there is no such file or folder. Name a crawl file or a folder of saved "
            "pages; to get pages from an address, run `crawl` first."
        )
    return SavedPages(given) if path.is_dir() or _SAVED.fullmatch(path.name) else Crawl(given)


def site_name(name: str) -> str:
    """As `audit` compares them."""
    return str(site_of({"website": jsontext.encodable(name)}))


class Crawl(PageSource):
    kind = "crawl"

    def locations(self) -> Iterator[Location]:
        return map(self._location, CrawlReader(self.path, self.given))

    def pages(self) -> Iterator[Seen]:
        reader = CrawlReader(self.path, self.given)
        last: Visit | None = None
        history: deque[Move] = deque(maxlen=2 * MAX_RECENT_ACTIONS)
        for visit in reader:
            follows = last and (last.site, last.position + 1) == (visit.site, visit.position)
            move = last.move if last and follows else None
            if move is None:
                history.clear()
            # Many failures come from the crawl's own guards, which no agent meets.
            elif not move.has_failed:
                history.append(move)
            is_effect = move is not None and not move.has_failed
            yield Seen(self._location(visit), visit.page, list(history), is_effect)
            last = visit
        if reader.torn:
            self.skipped.append(f"{self.given}, line {reader.torn}: it is cut short.")

    def _location(self, visit: Visit) -> Location:
        if (host := named_host(visit.site)) is None:
            raise BenchError(
                f"{self.given}: the site {quoted(visit.site)} is no start URL. Fix it."
            )
        try:
            parts = urlsplit(visit.page.url)
        except ValueError:
            parts = urlsplit("")
        # A query sorts or filters one page. Where it chooses the page, the title says so.
        route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
        return Location(site_name(host), f"{parts.path}#{route} {visit.page.title}")


class SavedPages(PageSource):
    kind = "saved"

    def locations(self) -> Iterator[Location]:
        return (location for location, _ in self._files())

    def pages(self) -> Iterator[Seen]:
        for location, path in self._files():
            try:
                page = Page.of(PageView.of(page_of(path)))
            except BenchError as error:
                self.skipped.append(str(error) if str(path) in str(error) else f"{path}: {error}")
            else:
                yield Seen(location, page)

    def _files(self) -> Iterator[tuple[Location, Path]]:
        """Each subfolder is a site. Pages beside the subfolders are one more."""
        top = self.path if self.path.is_dir() else self.path.parent
        for path in _pages_in(top) if top == self.path else [self.path]:
            *folders, _ = parts = path.relative_to(top).parts
            site = site_name(folders[0] if folders else top.resolve().name or "pages")
            yield Location(site, "/".join(parts[bool(folders) :])), path


def _pages_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        raise BenchError(f"{folder}: cannot be read ({error.strerror}). Check the path.") from None
    for name in names:
        if not (path := folder / name).is_dir():
            yield from [path] if _SAVED.fullmatch(name) and path.is_file() else ()
        # A browser saves a page's frames and pictures in such a folder.
        elif not _BESIDE_A_PAGE.search(name):
            yield from _pages_in(path, (*above, real))
