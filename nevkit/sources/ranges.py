"""Some columns of a remote Parquet file, by range requests. The others are never downloaded."""

import io
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import httpx
import pyarrow as pa
import pyarrow.parquet as pq

from nevkit.errors import BenchError, UnreachableError
from nevkit.sources.atomic import writing
from nevkit.sources.hub import explain

TIMEOUT = 30
ATTEMPTS = 5
"""In a row without a byte gained."""
FIRST_PAUSE = 0.25
MAX_FOOTER = 64 * 2**20
_MAGIC = b"PAR1"
_PASSING = (408, 429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Remote:
    url: str
    size: int
    headers: Mapping[str, str]
    place: str


def open_parquet(source: Path | IO[bytes]) -> Any:
    """A reader that holds a page of each column in memory, not a whole row group."""
    return pq.ParquetFile(source, buffer_size=2**16, pre_buffer=False)


def batches(file: Any, columns: Collection[str]) -> Iterator[Any]:
    for group in range(file.num_row_groups):
        yield from file.iter_batches(8, [group], list(columns), use_threads=False)


def fetch_columns(remote: Remote, columns: Collection[str], path: Path) -> None:
    """Write to `path` a Parquet file of those of `columns` that the remote one has."""
    from tqdm.auto import tqdm

    with (
        writing(path) as slim,
        # The wanted bytes go to their own places in a file that is otherwise a hole.
        tempfile.TemporaryFile(dir=path.parent) as sparse,
        httpx.Client(follow_redirects=True, timeout=TIMEOUT) as client,
    ):
        try:
            _fetch_footer(client, remote, sparse)
            spans = _spans(open_parquet(sparse).metadata, columns, remote)
            total = sum(stop - start for start, stop in spans)
            with tqdm(total=total, unit="B", unit_scale=True, leave=False) as progress:
                for start, stop in spans:
                    sparse.seek(start)
                    _fetch(client, remote, start, stop, sparse, progress.update)
            _copy(open_parquet(sparse), columns, slim)
        except pa.ArrowException as error:
            raise _not_parquet(remote, str(error).partition("\n")[0][:120]) from None


def _fetch_footer(client: httpx.Client, remote: Remote, sparse: IO[bytes]) -> None:
    tail = io.BytesIO()
    if remote.size > 12:
        _fetch(client, remote, remote.size - 8, remote.size, tail)
    length = int.from_bytes(tail.getvalue()[:4], "little")
    if tail.getvalue()[4:] != _MAGIC or not 0 < length <= min(MAX_FOOTER, remote.size - 12):
        raise _not_parquet(remote, "it has no footer")
    sparse.write(_MAGIC)
    sparse.seek(remote.size - 8 - length)
    _fetch(client, remote, remote.size - 8 - length, remote.size - 8, sparse)
    sparse.write(tail.getvalue())


def _spans(metadata: Any, columns: Collection[str], remote: Remote) -> list[tuple[int, int]]:
    chunks = []
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            if group.num_rows and chunk.path_in_schema.partition(".")[0] in columns:
                start = min(chunk.dictionary_page_offset or remote.size, chunk.data_page_offset)
                chunks.append((start, start + chunk.total_compressed_size))
    spans: list[tuple[int, int]] = []
    for start, stop in sorted(chunks):
        if not 0 <= start <= stop <= remote.size:
            raise _not_parquet(remote, "its footer points outside it")
        # Bridging a small gap saves a request, and adds at most 2% to the bytes.
        if spans and start - spans[-1][1] <= (stop - start) // 50:
            start = spans.pop()[0]
        spans.append((start, stop))
    return spans


def _copy(file: Any, columns: Collection[str], slim: IO[bytes]) -> None:
    fields = [field for field in file.schema_arrow if field.name in columns]
    schema = pa.schema(fields)
    with pq.ParquetWriter(slim, schema, compression="zstd", write_statistics=False) as writer:
        for batch in batches(file, schema.names):
            writer.write_batch(batch)


def _fetch(
    client: httpx.Client,
    remote: Remote,
    start: int,
    stop: int,
    stream: IO[bytes],
    progress: Callable[[int], object] = int,
) -> None:
    """Write the bytes from `start` to `stop`. After a cut, go on from the last that came."""
    failures = 0
    while start < stop:
        before, cause, passing = start, "the reply was cut short", True
        headers = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
        try:
            with client.stream("GET", remote.url, headers={**remote.headers, **headers}) as reply:
                reply.raise_for_status()
                if not reply.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                    raise _unreachable(remote, "the server does not answer range requests")
                for chunk in reply.iter_raw():
                    written = stream.write(chunk[: stop - start])
                    start += written
                    progress(written)
                    if written < len(chunk):
                        break
        except httpx.HTTPError as error:
            cause = explain(error)
            if isinstance(error, httpx.HTTPStatusError):
                passing = error.response.status_code in _PASSING
        failures = 0 if start > before else failures + 1
        if not passing or failures == ATTEMPTS:
            raise _unreachable(remote, cause)
        if failures:
            time.sleep(FIRST_PAUSE * 2 ** (failures - 1))


def _unreachable(remote: Remote, cause: str) -> UnreachableError:
    return UnreachableError(f"Cannot download {remote.place} ({cause}).")


def _not_parquet(remote: Remote, cause: str) -> BenchError:
    return BenchError(f"{remote.place}: not a Parquet file, or a damaged one ({cause}). Try again.")
