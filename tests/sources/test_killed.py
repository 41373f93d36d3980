"""What a killed process leaves is cleared by the next, and nothing else is."""

import errno
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import nev_bench
from tests.support.hub import Hub
from tools.fixtures.made_up_rows import record, write_records

pytestmark = pytest.mark.slow

# Holds the process at the moment when it would move a finished draft into its place.
PAUSING = """
import os, sys, nev_bench
from nevkit.cli.main import main
def pause(event, arguments):
    if event == "os.rename" and not paused:
        paused.append(os.write(1, b"paused\\n"))
        sys.stdin.readline()
paused = []
sys.addaudithook(pause)
"""


@contextmanager
def paused(code):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PAUSING + code], **pipes) as process:
        try:
            assert process.stdout.readline() == "paused\n"
            yield process
        finally:
            process.kill()


def command(*arguments):
    return f"sys.exit(main({list(map(str, arguments))}))"


def hidden(folder):
    return set(folder.rglob(".*"))


@pytest.mark.parametrize("exists", [False, True])
def test_a_build_clears_a_killed_one_and_spares_a_running_one(tmp_path, cli, exists):
    if exists:
        (tmp_path / "out").mkdir()
    build = ("build", "nev", "--demo", "--out", tmp_path / "out")
    with paused(command(*build)):
        running = hidden(tmp_path)
        assert running
        assert cli(*build)[0] == 0
        assert hidden(tmp_path) == running
    assert cli(*build)[0] == 0
    assert not hidden(tmp_path)


def test_a_download_clears_a_killed_one_and_spares_a_running_one(cache):
    files = {f"/{name}/heldout/test.jsonl": json.dumps(record(1)).encode() for name in "abc"}
    with Hub(static=files) as hub:
        a, b = (f"nev_bench.load(data_dir='{hub.url}/{name}')" for name in "ab")
        with paused(a) as survivor:
            running = hidden(cache)
            with paused(b):
                assert hidden(cache) > running
            nev_bench.load(data_dir=f"{hub.url}/c")
            assert hidden(cache) == running
            survivor.communicate("\n", timeout=300)
    assert survivor.returncode == 0
    assert not hidden(cache)


def test_a_load_clears_the_cache_even_if_it_writes_nothing_there(cache):
    files = {"/a/heldout/test.jsonl": json.dumps(record(1)).encode()}
    with Hub(static=files) as hub, paused(f"nev_bench.load(data_dir='{hub.url}/a')"):
        assert hidden(cache)
    nev_bench.load(data_dir=nev_bench.DEMO)
    assert not hidden(cache)


def test_a_load_clears_the_rows_of_a_killed_one(tmp_path):
    records, folder = write_records(tmp_path / "records.jsonl", 2), tmp_path / "datasets"
    with paused(f"nev_bench.load(records={str(records)!r}, cache_dir={str(folder)!r})"):
        nev_bench.load(records=[record(1)], cache_dir=folder)
        assert len(list(folder.rglob("*.incomplete"))) == 1
    nev_bench.load(records=[record(1)], cache_dir=folder)
    assert not list(folder.rglob("*.incomplete"))


def test_a_run_clears_a_killed_one(tmp_path, cli):
    run = ("run", "nev", "--demo", "--engine", "first", "--out", tmp_path / "out.jsonl")
    with paused(command(*run)):
        assert hidden(tmp_path)
    assert cli(*run)[0] == 0
    assert not hidden(tmp_path)


def test_only_our_own_drafts_are_cleared(tmp_path, cli):
    def make(age, *names):
        for name in names:
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            for its in (path, *path.parents[: name.count("/")]):
                os.utime(its, (time.time() - age,) * 2)
        return [tmp_path / name for name in names]

    others = ["video.part", ".video.0123abcd.part", ".nev-bench-notes/draft/a", "kept/a"]
    kept = make(10**6, *others, ".nev-bench-my_notes/a", ".nev-bench-0123456789abcdef.txt")
    # Those of 0.1.0, which takes no lock.
    kept += make(0, ".out.jsonl.aaaaaaaa.part", ".nev-bench-aaaaaaaa/draft/a")
    old = make(10**6, ".out.jsonl.bbbbbbbb.part", ".nev-bench-bbbbbbbb/draft/a")
    (tmp_path / ".nev-bench-0123456789abcdef.part").symlink_to(tmp_path / "kept")
    assert cli("build", "nev", "--demo", "--out", tmp_path / "out")[0] == 0
    assert cli("export", "nev", "--demo", "--out", tmp_path / "out.jsonl")[0] == 0
    assert [path for path in (*kept, *old) if path.exists()] == kept


def test_a_file_system_without_locks_is_written_and_not_cleared(tmp_path, cli, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    (unknown := tmp_path / ".nev-bench-0123456789abcdef.part").touch()
    monkeypatch.setattr("fcntl.flock", refuse)
    assert cli("export", "nev", "--demo", "--out", tmp_path / "out.jsonl")[0] == 0
    assert {path.stem for path in hidden(tmp_path)} == {unknown.stem}
    assert unknown.exists()
