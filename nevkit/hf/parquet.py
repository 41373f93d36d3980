"""A split as one Parquet file that the Hub's viewer and every `datasets` can read."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nevkit.core.row import Reference, Row, read_reference

ROW_GROUP = 100
"""The viewer reads whole row groups, and shows a hundred rows at a time."""


def write_rows(rows: Iterable[Row], features: Any, path: Path) -> int:
    """Returns how many there were."""
    # A newer `datasets` writes metadata that an older one cannot read.
    schema = features.arrow_schema.remove_metadata()
    short = [name for name in schema.names if name not in ("request", "reference")]
    left, count = iter(rows), 0
    with (
        path.open("wb") as stream,
        pq.ParquetWriter(
            stream, schema, compression="zstd", write_page_index=True, write_statistics=short
        ) as writer,
    ):
        while group := [row.stored() for row in islice(left, ROW_GROUP)]:
            writer.write_table(pa.Table.from_pylist(group, schema))
            count += len(group)
    return count


def read_references(path: Path) -> Iterator[Reference]:
    with path.open("rb") as stream:
        for batch in pq.ParquetFile(stream).iter_batches(ROW_GROUP, columns=["reference"]):
            yield from map(read_reference, batch["reference"].to_pylist())
