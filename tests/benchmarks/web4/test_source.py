"""Finding the data, checking its hash, and the rows that it gives."""

import gzip
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from nevkit.benchmarks.web4.source import content_hash, open_dataset, upstream
from nevkit.core.errors import BenchError, BenchWarning, UnreachableError
from nevkit.core.options import DataOptions
from nevkit.hf.api import load
from tests.support.faults import record_waits
from tests.support.hub import Hub
from tests.support.web4 import DEMO, TASK, rows_of
from tools.web4_demo import write_demo

PUBLISHED_HASH = "cd35b17ca8b0aa78513119e26ac3176e0236edb86708e3abc08b63555fb2ecce"
DEMO_HASH = json.loads(Path(DEMO, "dataset.json").read_bytes())["contentHash"]
ITEMS = "ferry.items.jsonl.gz"


def unpacked(folder):
    return {path.stem: gzip.decompress(path.read_bytes()) for path in Path(folder).glob("*.gz")}


def opened(location):
    return open_dataset(DataOptions(data_dir=location and str(location)))


def rewrite(folder, name, change, *, rehash=True):
    path = folder / name
    path.write_bytes(gzip.compress(change(gzip.decompress(path.read_bytes()))))
    if rehash:
        index = json.loads((folder / "dataset.json").read_bytes())
        index["contentHash"] = content_hash(unpacked(folder))
        (folder / "dataset.json").write_text(json.dumps(index))


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(DEMO, tmp_path / "web4kit/bench/data/v1"))


@pytest.fixture
def github(cache, monkeypatch):
    """The default address on loopback, where the demo plays the published data."""
    for switch in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"):
        monkeypatch.delenv(switch, raising=False)
    static = {f"/c/bench/data/v1/{path.name}": path.read_bytes() for path in Path(DEMO).iterdir()}
    with Hub(static=static) as server:
        sites = json.loads(static["/c/bench/data/v1/dataset.json"])["sites"]
        monkeypatch.setitem(upstream(), "address", f"{server.url}/c/bench/data/v1")
        monkeypatch.setitem(upstream(), "fallback_address", f"{server.url}/second")
        monkeypatch.setitem(upstream(), "content_hash", DEMO_HASH)
        monkeypatch.setitem(upstream(), "sites", sites)
        yield server


def test_the_real_data_has_its_published_counts_and_hash(reference):
    rows = rows_of(reference / "web4/data/v1")
    items, labels = Counter(), Counter()
    for row in rows:
        items[row.reference["split"]] += 1
        labels[row.reference["split"]] += row.columns["n_labels"]
    assert (items, labels) == ({"dev": 277, "test": 132}, {"dev": 1277, "test": 602})
    assert {(r.reference["source"], r.reference["data"]) for r in rows} == {
        (PUBLISHED_HASH, "official")
    }
    for site, facts in upstream()["sites"].items():
        its = [row.reference for row in rows if row.columns["site"] == site]
        assert facts == {
            "split": its[0]["split"],
            "items": len(its),
            "labels": sum(len(item["labels"]) for item in its),
            "labels_with_question": sum(
                "accept" in q for i in its for q in i["questions"].values()
            ),
            "invariants": sum(len(item["invariants"]) for item in its),
        }


def test_the_real_data_passes_the_checks_made_on_changed_data(reference, monkeypatch):
    folder = reference / "web4/data/v1"
    official = [row.request for row in rows_of(folder)]
    monkeypatch.setitem(upstream(), "content_hash", "another")
    source = TASK.open(DataOptions(data_dir=str(folder)))
    assert [row.request for split in ("dev", "test") for row in source.rows(split)] == official


def test_the_index_of_the_real_data_is_not_relied_on(reference, tmp_path):
    folder = Path(shutil.copytree(reference / "web4/data/v1", tmp_path / "v1"))
    folder.chmod(0o700)
    index = json.loads((folder / "dataset.json").read_bytes())
    (folder / "dataset.json").unlink()
    (folder / "dataset.json").write_text(json.dumps(index, sort_keys=True))
    assert list(opened(folder).sites) == ["restaurant", "explorer", "hotel", "welcome"]


def test_the_demo_is_what_its_script_writes(tmp_path):
    write_demo(tmp_path)
    assert unpacked(tmp_path) == unpacked(DEMO)
    assert (tmp_path / "dataset.json").read_bytes() == Path(DEMO, "dataset.json").read_bytes()


def test_a_request_is_the_items_state_and_questions_and_nothing_else():
    files = unpacked(DEMO)
    lines = [line for name in files if ".items." in name for line in files[name].splitlines()]
    items = {item["id"]: item for item in map(json.loads, lines)}
    assert len(items) == len(rows_of(DEMO)) == 50
    for row in rows_of(DEMO):
        sent = {key: items[row.id][key] for key in ("state", "questions")}
        assert json.dumps(row.request) == json.dumps(sent)


def test_a_folder_a_clone_and_a_zip_read_alike(copy, tmp_path):
    archive = shutil.make_archive(tmp_path / "main", "zip", tmp_path, "web4kit")
    for location in (copy, tmp_path / "web4kit", archive):
        dataset = opened(location)
        with pytest.warns(BenchWarning, match="not the published"):
            load("web4", data_dir=location)
        assert (dataset.files, dataset.data) == (unpacked(DEMO), "changed")


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.decode().encode("utf-16"),
    ],
)
def test_a_resaved_file_gives_the_same_data(copy, change):
    rewrite(copy, ITEMS, change, rehash=False)
    assert opened(copy).files == unpacked(DEMO)


def test_an_unzipped_file_gives_the_same_data(copy):
    (copy / ITEMS).with_suffix("").write_bytes(gzip.decompress((copy / ITEMS).read_bytes()))
    (copy / ITEMS).unlink()
    assert opened(copy).content_hash == DEMO_HASH


def test_changed_content_is_refused_until_its_hash_is_declared(copy):
    before = TASK.open(DataOptions(data_dir=str(copy))).fingerprint
    rewrite(copy, ITEMS, lambda data: data.replace(b"passenger", b"traveller"), rehash=False)
    with pytest.raises(BenchError, match=f"content hash is .* dataset.json says {DEMO_HASH}"):
        opened(copy)
    rewrite(copy, ITEMS, bytes)
    assert TASK.open(DataOptions(data_dir=str(copy))).fingerprint != before


def test_a_damaged_or_absent_file_is_named(copy, tmp_path):
    (copy / ITEMS).write_bytes((copy / ITEMS).read_bytes()[:200])
    with pytest.raises(BenchError, match=f"{ITEMS}: the gzip is damaged"):
        opened(copy)
    (copy / ITEMS).unlink()
    with pytest.raises(BenchError, match=f"{ITEMS}: no such file"):
        opened(copy)
    (copy / "dataset.json").write_text("[]")
    with pytest.raises(BenchError, match="not web4-bench's index"):
        opened(copy)
    (copy / "dataset.json").unlink()
    with pytest.raises(BenchError, match=r"holds no dataset\.json"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        (ITEMS, '"labels":', '"tags":', "line 1: 'labels' is missing"),
        (ITEMS, '"accept":[true]', '"accept":["yes"]', r"accepts \['yes'\]"),
        (ITEMS, '"C.region:crossings"', '"B.category:crossings"', "disagree on 'B.category"),
        (ITEMS, "weather=calm,device=mobile", "weather=calm,device=desktop", "used twice"),
        (ITEMS, '"situation":{', '"situation":{"arrival":"crawler",', "crawlers"),
        (ITEMS, '"invariants":[', '"invariants":[3,', "wrong type"),
        ("ferry.manifests.json.gz", '"footer"', '"basement"', "pages do not have"),
        ("ferry.manifests.json.gz", '"minor"', '"slight"', "'slight' is missing or unknown"),
    ],
)
def test_data_that_cannot_be_scored_is_refused_with_its_location(copy, name, old, new, fault):
    rewrite(copy, name, lambda data: data.replace(old.encode(), new.encode()))
    with pytest.raises(BenchError, match=f"{name}.*{fault}"):
        list(TASK.open(DataOptions(data_dir=str(copy))).rows("test"))


def test_the_default_is_downloaded_once_and_then_works_offline(github, monkeypatch):
    assert opened(None).data == "official"
    assert len(github.requests) == 9
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert opened(None).files == unpacked(DEMO)
    assert len(github.requests) == 9


def test_offline_with_no_cache_names_the_ways_out(github, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(UnreachableError, match=r"offline.*data_dir.*DEMO"):
        opened(None)
    assert not github.requests


@pytest.mark.parametrize("name", ["dataset.json", ITEMS])
def test_a_404_names_the_file_and_the_ways_out(github, name):
    del github.static[f"/c/bench/data/v1/{name}"]
    with pytest.raises(UnreachableError, match=f"{name} .HTTP 404.*data_dir.*DEMO"):
        opened(None)


def test_a_file_that_the_pinned_commit_lacks_comes_from_the_second(github):
    good = github.static.pop(f"/c/bench/data/v1/{ITEMS}")
    github.static[f"/second/{ITEMS}"] = gzip.compress(b"{}\n")
    with pytest.raises(BenchError, match="content hash"):
        opened(None)
    github.static[f"/second/{ITEMS}"] = good
    assert opened(None).files == unpacked(DEMO)
    github.requests.clear()
    assert (opened(None).data, github.requests) == ("official", [])


def test_a_mirror_has_no_second_commit(github):
    github.static[f"/second/{ITEMS}"] = github.static.pop(f"/c/bench/data/v1/{ITEMS}")
    with pytest.raises(UnreachableError, match="404"):
        opened(f"{github.url}/c")


def test_a_cut_download_leaves_no_half_file(github, cache, monkeypatch):
    record_waits(monkeypatch)
    github.cuts[f"/c/bench/data/v1/{ITEMS}"] = 5
    with pytest.raises(UnreachableError, match=ITEMS):
        opened(None)
    assert {path.read_bytes() for path in cache.glob("downloads/*")} < set(github.static.values())
    assert opened(None).files == unpacked(DEMO)


@pytest.mark.parametrize(
    "body", [gzip.compress(b"{}\n", mtime=0), b"<html>Sign in</html>", b"\x1f\x8b\x08"]
)
def test_a_wrong_download_is_forgotten(github, body):
    path = f"/c/bench/data/v1/{ITEMS}"
    good, github.static[path] = github.static[path], body
    with pytest.raises(BenchError, match=r"content hash|damaged"):
        opened(None)
    github.static[path] = good
    assert opened(None).content_hash == DEMO_HASH


def test_the_default_must_have_the_pinned_hash_whatever_its_index_says(github, monkeypatch):
    monkeypatch.setitem(upstream(), "content_hash", PUBLISHED_HASH)
    with pytest.raises(BenchError, match=f"web4-bench v1 has {PUBLISHED_HASH}"):
        opened(None)


def test_a_mirror_may_name_the_data_or_the_repository(github, monkeypatch):
    monkeypatch.setitem(upstream(), "address", "")
    for address in (f"{github.url}/c", f"{github.url}/c/bench/data/v1/"):
        assert opened(address).files == unpacked(DEMO)
