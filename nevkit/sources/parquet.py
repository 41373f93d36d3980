"""Some columns of a Parquet file, read a few rows at a time."""

import io
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from nevkit.core.errors import BenchError
from nevkit.sources.atomic import writing

MAX_FOOTER = 64 * 2**20


def batches(file: Any, columns: Collection[str]) -> Iterator[Any]:
    for group in range(file.num_row_groups):
        yield from file.iter_batches(8, [group], list(columns), use_threads=False)


def copy_columns(remote: IO[bytes], columns: Collection[str], path: Path, location: str) -> None:
    """Write to `path` those of `columns` that a remote file has. No other bytes are asked for."""
    try:
        file = pq.ParquetFile(remote, metadata=_footer(remote, location), pre_buffer=True)
        schema = pa.schema([field for field in file.schema_arrow if field.name in columns])
        with (
            writing(path) as stream,
            pq.ParquetWriter(stream, schema, compression="zstd", write_statistics=False) as writer,
        ):
            for batch in batches(file, schema.names):
                writer.write_batch(batch)
    except pa.ArrowException:
        raise BenchError(f"{location}: not a Parquet file, or a damaged one. Try again.") from None


def _footer(remote: IO[bytes], location: str) -> Any:
    """Left to itself, Arrow fetches 64 KiB to find it."""
    size = remote.seek(0, io.SEEK_END)
    remote.seek(max(size - 8, 0))
    if len(tail := remote.read(8)) > 8:
        raise BenchError(f"{location}: the server does not answer range requests.")
    remote.seek(max(size - 8 - min(int.from_bytes(tail[:4], "little"), MAX_FOOTER), 0))
    return pq.read_metadata(io.BytesIO(remote.read()))
