"""What the Hub's viewer and other readers of Parquet need."""

import json

import duckdb
import polars
import pyarrow.parquet as pq
import pytest

from nevkit.core import registry
from nevkit.hf.api import build
from nevkit.hf.manifest import read_manifest

LONG = ["candidates", "request", "reference"]
WHOLE = {("heldout", "test"), ("heldout", "calibration"), ("wci-grounding", "test")}


def check_first_rows(folder):
    for shard in read_manifest(folder).shards:
        table = pq.read_table(folder / shard.path).slice(0, 10)
        long = [name for name in LONG if name in table.column_names]
        assert table.column_names[-len(long) :] == long
        assert long[-2:] == ["request", "reference"]
        assert len(json.dumps(table.drop_columns(long).to_pylist())) < 20_000, shard.path
        if (shard.config, shard.split) in WHOLE:
            assert len(json.dumps(table.to_pylist())) < 200_000, shard.path


@pytest.mark.parametrize("benchmark", registry.BENCHMARKS)
def test_the_first_ten_rows_fit(built, benchmark):
    check_first_rows(built[benchmark])


@pytest.mark.parametrize(("benchmark", "data"), [("web4", "web4"), ("wci", "wci/upstream")])
def test_the_first_ten_real_rows_fit(reference, tmp_path, benchmark, data):
    written = build(benchmark, tmp_path, data_dir=reference / data)
    assert {file["data"] for file in written["files"]} == {"official"}
    check_first_rows(tmp_path)


@pytest.mark.parametrize("benchmark", registry.BENCHMARKS)
def test_duckdb_and_polars_read_every_file(built, benchmark):
    for shard in read_manifest(built[benchmark]).shards:
        path = str(built[benchmark] / shard.path)
        rows = pq.read_table(path).to_pylist()
        assert polars.read_parquet(path).to_dicts() == rows
        found = duckdb.execute("select reference->>'$.id' from read_parquet(?)", [path]).fetchall()
        assert found == [(row["id"],) for row in rows]


def test_row_groups_are_small_and_indexed_and_carry_no_features(tmp_path):
    question = {"done": {"type": "noul", "label": True}}
    records = [{"state": n, "questions": question} for n in range(250)]
    (written,) = build("nev", tmp_path, records=records)["files"]
    file = pq.ParquetFile(tmp_path / written["path"])
    groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
    assert [group.num_rows for group in groups] == [100, 100, 50]
    assert all(groups[0].column(n).has_offset_index for n in range(groups[0].num_columns))
    assert not file.schema_arrow.metadata
