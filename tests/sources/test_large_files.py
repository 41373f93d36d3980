"""Large files are streamed, and hostile ones are refused."""

import gzip
import json
import os
import random
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nev_bench
from nev_bench import BenchError
from nevkit.core import jsontext, spool
from nevkit.sources import jsonfiles, remembered, text
from nevkit.systemone.survey import Survey
from tools.fixtures.large_records import write_large
from tools.fixtures.steps import answered, lines, mixed_records, write_lines

TEXTS = st.text(st.characters(exclude_categories=()), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
)


@given(VALUES)
def test_the_fast_json_is_pythons(value):
    assert jsontext.encoded(value) == jsontext.dumps(value).encode()
    for written in (json.dumps(value), json.dumps(value, ensure_ascii=False)):
        assert repr(jsontext.loads(written)) == repr(json.loads(written))


@pytest.mark.parametrize("piece", [3, 7, 64])
@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_is_read_an_item_at_a_time(piece, indent, monkeypatch):
    monkeypatch.setattr(jsonfiles, "_PIECE", piece)
    records = [its | {"x": [True, None, -1.5e-7, "é\n😀"]} for its in mixed_records(5)]
    data = json.dumps(records, indent=indent).encode()
    assert [its for _, its in jsonfiles.read_objects(data, "f")] == records
    assert [its for _, its in jsonfiles.read_objects(data, "f", {1, 4})] == records[1::3]
    for cut in range(1, len(data), 97):
        with pytest.raises(BenchError, match="not valid JSON"):
            list(jsonfiles.read_objects(data[:cut], "f"))


def test_a_plain_file_has_no_limit_of_size_and_a_gzip_one_of_ratio(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_UNPACKED", 20_000)
    records = mixed_records(200)
    plain, packed = write_lines(tmp_path / "train.jsonl", records), tmp_path / "train.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    for train in (plain, packed):
        found = nev_bench.audit(train=train, records=records[:3])["findings"][0]
        assert found["figures"]["training_records"] == 200
    packed.write_bytes(gzip.compress(lines(records[:1]).encode() * 2000))
    with pytest.raises(BenchError, match="larger than the limit"):
        nev_bench.audit(train=packed, records=records[:3])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "unit", "count", "words"),
    [
        ("", "\n", 3_000_000, "blank lines"),
        ("[", "{},", 9_000_000, "item 1"),
        ('{"id": [', "{},", 9_000_000, "values in one piece"),
        ('{\n"id": [', "[],\n", 4_500_000, "values in one piece"),
        ("id,prediction\na,b\n", "c,d\n", 6_000_000, "lines"),
    ],
)
def test_a_hostile_file_is_refused(start, unit, count, words, tmp_path):
    (path := tmp_path / "p").write_bytes(gzip.compress((start + unit * count).encode(), 1))
    with pytest.raises(BenchError, match=words):
        nev_bench.score(path, records=mixed_records(1))


def test_a_survey_is_remembered_until_the_content_changes(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(remembered, "WORTH_IT", 0)
    path, surveys, of = write_lines(tmp_path / "r.jsonl", mixed_records(3)), [], Survey.of
    monkeypatch.setattr(Survey, "of", lambda records: surveys.append(1) or of(records))
    first, again = (nev_bench.load(records=path, split="test").to_list() for _ in range(2))
    assert (len(surveys), first) == (1, again)
    status = path.stat()
    path.write_text(path.read_text().replace('"r0"', '"x0"'))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert nev_bench.load(records=path, split="test")[0]["id"] == "x0"
    monkeypatch.setenv("NEV_BENCH_CACHE", str(path))
    assert len(nev_bench.load(records=path, split="test")) == 3


def test_many_ids_keep_their_order(tmp_path):
    records = mixed_records(300)
    ids = random.Random(0).sample([its["_meta"]["id"] for its in records], 250)
    nev_bench.export(tmp_path / "out.jsonl", records=records, ids=ids)
    written = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["_meta"]["id"] for line in written] == ids


def test_predictions_on_disk_score_as_those_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 100)
    records = mixed_records(20)
    by_id = {
        its["_meta"]["id"]: found for its, found in zip(records, answered(records), strict=True)
    }
    path = write_lines(tmp_path / "p", [{"id": id, "prediction": p} for id, p in by_id.items()])
    assert nev_bench.score(path, records=records) == nev_bench.score(by_id, records=records)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["score", "compare", "calibrate", "report", "audit", "export"])
def test_no_command_keeps_the_requests(command, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 1)
    monkeypatch.setattr("nevkit.analysis.report.mistakes.VIEW_BUDGET", 1)
    records, run = tmp_path / "records.jsonl", tmp_path / "run.jsonl"
    arguments = {"compare": [run, run], "audit": [], "export": [tmp_path / "out.jsonl"]}

    def peak(count):
        write_large(records, [run], count)
        tracemalloc.start()
        getattr(nev_bench, command)(*arguments.get(command, [run]), records=records)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(2)
    # Now and then Python rebuilds its table of interned strings. That takes megabytes, whatever
    # the input, and never happens in two runs in a row.
    small, large = (min(peak(count), peak(count + 1)) for count in (150, 400))
    assert (large - small) / 250 < 14_000
