"""nev-bench's default source, against a loopback Hub."""

from pathlib import Path

import pytest

from nevkit.core.errors import UnreachableError
from nevkit.predictions.selection import Selection
from tests.support.faults import record_waits
from tests.support.hub import Hub
from tools.fixtures.steps import lines, mixed_records, write_lines

REPO = "datasets/akshat-OwO/nev-bench"


def files(n):
    return {
        "heldout/test.jsonl": lines(mixed_records(n)).encode(),
        "heldout/calibration.jsonl": lines(mixed_records(2)).encode(),
        "scripts/never_fetched.py": b"",
    }


def count(**keywords):
    return len(Selection.of("nev", keywords).references())


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with Hub({REPO: files(5)}) as server:
        server.patch(monkeypatch, tmp_path)
        yield server


def test_files_are_downloaded_once_and_again_when_they_change(hub):
    assert count() == count() == 5
    assert hub.sent["heldout/test.jsonl"] == len(files(5)["heldout/test.jsonl"])
    assert not any("scripts/" in path for _, path, _ in hub.requests)
    hub.repos[REPO] = files(7)
    assert count() == 7


def test_a_revision(hub):
    hub.revisions[REPO, "v1"] = files(3)
    assert count(revision="v1") == 3
    with pytest.raises(UnreachableError, match="404"):
        count(revision="v2")


def test_a_gated_repository_takes_the_token(hub, monkeypatch):
    hub.gated[REPO] = "hf_secret"
    with pytest.raises(UnreachableError, match="HF_TOKEN"):
        count()
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    assert count() == 5


def test_a_404_names_the_ways_out(hub):
    del hub.repos[REPO]
    with pytest.raises(UnreachableError, match=r"404.*data_dir.*demo"):
        count()


@pytest.mark.slow
def test_a_cut_connection_leaves_no_half_file(hub, monkeypatch):
    record_waits(monkeypatch)
    hub.cuts["heldout/test.jsonl"] = 1
    assert (count(), hub.cuts["heldout/test.jsonl"]) == (5, 0)


def test_offline_mode_uses_a_warm_cache_and_asks_nothing(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(UnreachableError, match=r"offline mode.*data_dir"):
        count()
    assert not hub.requests
    monkeypatch.delenv("HF_HUB_OFFLINE")
    count()
    hub.requests.clear()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert (count(), hub.requests) == (5, [])


def test_a_warm_cache_stands_in_for_a_hub_that_fails_and_says_so(hub, capsys):
    count()
    del hub.repos[REPO]
    assert count() == 5
    assert "the cached copy is used" in capsys.readouterr().err


def test_without_a_network_the_error_names_the_ways_out(monkeypatch, tmp_path):
    with Hub() as gone:
        gone.patch(monkeypatch, tmp_path)
    with pytest.raises(UnreachableError, match=r"data_dir.*demo"):
        count()


def test_a_folder_made_by_upstreams_instructions_is_used_and_named(hub, capsys):
    write_lines(Path("nev-bench/heldout/test.jsonl"), mixed_records(4))
    write_lines(Path("nev-bench/heldout/calibration.jsonl"), mixed_records(1))
    assert (count(), hub.requests) == (4, [])
    assert "from the folder" in capsys.readouterr().err


@pytest.mark.slow
def test_a_whole_process_honours_hf_endpoint(tmp_path):
    code = "import nev_bench, datasets; print(len(datasets.load_dataset('nev-bench')['test']))"
    with Hub({REPO: files(5)}) as hub:
        done = hub.python(tmp_path, "-c", code)
    assert done.stdout == "5\n", done.stderr
