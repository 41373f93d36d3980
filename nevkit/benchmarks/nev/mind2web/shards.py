"""Reading the steps of Multimodal-Mind2Web's Parquet files."""

from collections.abc import Container, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nevkit.benchmarks.nev.mind2web.steps import COLUMNS, ID, REQUIRED, Stored
from nevkit.core.errors import BenchError, some
from nevkit.sources.parquet import batches
from nevkit.sources.text import unreadable


def read_shard(path: Path, location: str, wanted: Container[str] | None) -> Iterator[Stored]:
    """The rows whose ids are `wanted`, or all. Only the needed columns are read."""
    try:
        # It holds a page of each column in memory, not a whole row group.
        with pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
            present = file.schema_arrow.names
            if missing := [name for name in REQUIRED if name not in present]:
                raise BenchError(
                    f"{location}: there is no column {some(missing, len(REQUIRED))}. Pass "
                    "Multimodal-Mind2Web's own files; they may lack screenshot and raw_html."
                )
            for batch in batches(file, [name for name in COLUMNS if name in present]):
                for position, id in enumerate(batch[ID].to_pylist()):
                    if wanted is None or id in wanted:
                        yield batch.slice(position, 1).to_pylist()[0]
    except (FileNotFoundError, PermissionError) as error:
        raise unreadable(location, error) from None
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        # Arrow's own message may quote the file.
        raise BenchError(
            f"{location}: not a Parquet file, or a damaged one. Download it again; in a Git clone, "
            "run `git lfs pull`."
        ) from None
