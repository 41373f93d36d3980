"""A split as one Parquet file that the Hub's viewer and every `datasets` can read."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.core.row import Reference, Row, read_reference
from nevkit.core.task import Config
from nevkit.hf.columns import stored

ROW_GROUP = 100
"""The viewer reads whole row groups, and shows a hundred rows at a time."""


def write_rows(config: Config, rows: Iterable[Row], features: Any, path: Path) -> int:
    """Returns how many there were."""
    # A newer `datasets` writes metadata that an older one cannot read.
    schema = features.arrow_schema.remove_metadata()
    for name, field in zip(features, schema, strict=True):
        _check_column(name, field)
    short = [name for name in schema.names if name not in ("request", "reference")]
    left, count = iter(rows), 0
    with (
        path.open("wb") as stream,
        pq.ParquetWriter(
            stream, schema, compression="zstd", write_page_index=True, write_statistics=short
        ) as writer,
    ):
        while group := [_checked(config, row) for row in islice(left, ROW_GROUP)]:
            writer.write_table(pa.Table.from_pylist(group, schema))
            count += len(group)
    return count


def read_references(path: Path) -> Iterator[Reference]:
    with path.open("rb") as stream:
        for batch in pq.ParquetFile(stream).iter_batches(ROW_GROUP, columns=["reference"]):
            yield from map(read_reference, batch["reference"].to_pylist())


def _check_column(name: str, field: Any) -> None:
    """By trial, as `datasets` reads: Arrow keeps some names for itself, and cuts one at a NUL."""
    trial = pa.BufferOutputStream()
    pq.write_table(pa.schema([field]).empty_table(), trial)
    with suppress(pa.ArrowException):
        file = pyarrow.dataset.ParquetFileFormat().make_fragment(trial.getvalue())
        if file.to_table(use_threads=False).column_names == [name]:
            return
    raise BenchError(
        f"A column named {quoted(name)} could not be read back from Parquet, so nothing is built. "
        "Rename that key of `_meta`."
    )


def _checked(config: Config, row: Row) -> Mapping[str, Any]:
    values = stored(config, row)
    try:
        for part in ("request", "reference"):
            jsontext.loads(values[part])
    except ValueError as error:
        raise BenchError(
            f"The row {quoted(row.id)} could not be read back ({error}), so nothing is built. "
            "Fix or remove that record."
        ) from None
    return values
