"""The file that a crawl adds its pages to."""

from collections.abc import Iterator

from nevkit.browser.crawl.visits import CrawlReader, Visit
from nevkit.core.errors import BenchError
from nevkit.sources.atomic import writing
from nevkit.sources.growing import GrowingFile
from nevkit.sources.jsonlines import encode_line
from nevkit.sources.text import file_encoding, read_lines


class CrawlFile(GrowingFile):
    item, example = "page", "crawl.jsonl"
    _torn: int | None = None

    def visits(self) -> Iterator[Visit]:
        """Those of earlier runs. They must be read before any is added."""
        if not self.path.exists():
            return
        reader = CrawlReader(self.path, self.location)
        for visit in reader:
            if visit.seed is None:
                raise BenchError(
                    f"{self.location} exists and was written by another crawler. Choose another "
                    "name: `generate` takes several files."
                )
            yield visit
        self._torn = reader.torn

    def add(self, visit: Visit) -> None:
        if self._stream is None and self.path.exists() and not self._is_clean():
            with writing(self.path) as stream:
                lines = read_lines(self.path, self.location)
                stream.writelines(f"{text}\n".encode() for at, text in lines if at != self._torn)
        # In ASCII, a line that is torn at any byte is still text.
        self._write(encode_line(visit.line(), ascii_only=True))

    def _is_clean(self) -> bool:
        with self.path.open("rb") as stream:
            stream.seek(max(self.path.stat().st_size - 1, 0))
            is_ended = stream.read() in (b"", b"\n")
        return is_ended and self._torn is None and file_encoding(self.path).startswith("utf-8")
