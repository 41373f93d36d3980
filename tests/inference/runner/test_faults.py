"""Whole processes, under faults, kills, Ctrl-C and a full disk."""

import json
import random
import signal
import subprocess
import sys
import time

import pytest

from tests.support.running import number_of, scored
from tools.fixtures.made_up_rows import request_of, write_records
from tools.fixtures.model_server import ModelServer

pytestmark = pytest.mark.slow

ROWS = 400
FAULTS = [(429, {}, {"retry-after-ms": 20}), (503, b"busy"), "reset", "stall", (200, b"{not json")]


@pytest.fixture
def records(tmp_path):
    return write_records(tmp_path / "records.jsonl", ROWS)


def arguments(records, server, out):
    return ["run", "nev", "--records", str(records), "--engine", server.url, "--out", str(out)]


def start(*given, **more):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "nevkit", *given], **pipes, **more)


def wait_for_requests(server, count, process):
    while len(server.bodies) < count:
        assert process.poll() is None, process.communicate()
        time.sleep(0.001)


def saved(out):
    """A last line that lacks only its line feed is whole."""
    texts, lines = out.read_bytes().split(b"\n")[1:] if out.exists() else [], []
    for number, text in enumerate(texts, 1):
        try:
            lines.append(json.loads(text))
        except ValueError:
            assert number == len(texts)
    return [int(line["id"][1:]) for line in lines if line["prediction"]]


def without_run(result):
    return {key: value for key, value in result.items() if key != "run"}


def test_a_fifth_of_faults_and_twenty_kills_change_nothing(records, tmp_path, cli):
    out, draw, moments = tmp_path / "out.jsonl", random.Random(0), random.Random(1)
    with ModelServer(expected=map(request_of, range(ROWS)), latency=0.005) as server:
        clean = scored(cli, *arguments(records, server, tmp_path / "clean.jsonl"))
        server.fault = lambda body=None: draw.random() < 0.2 and draw.choice(FAULTS)
        server.listing_fault = server.fault
        given = [*arguments(records, server, out), "--timeout", "1", "--format", "json"]
        for kills_left in range(20, -1, -1):
            before = saved(out)
            server.bodies = []
            process = start(*given)
            if kills_left:
                wait_for_requests(server, moments.randint(1, 20), process)
                time.sleep(moments.random() * 0.005)
                process.kill()
            printed, said = process.communicate(timeout=120)
            assert process.returncode == (-signal.SIGKILL if kills_left else 0), said
            assert saved(out)[: len(before)] == before
            assert not set(before) & set(map(number_of, server.bodies))
    result = json.loads(printed)
    assert 0 < result["run"]["reused"] < ROWS
    assert sorted(saved(out)) == list(range(ROWS))
    assert without_run(result) == without_run(clean)


def test_ctrl_c_ends_at_once_and_says_what_is_saved(records, tmp_path):
    out = tmp_path / "out.jsonl"
    with ModelServer(fault=lambda body: number_of(body) >= 10 and "stall") as server:
        # A test runner in the background ignores the signal, and its children would too.
        process = start(
            *arguments(records, server, out),
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        wait_for_requests(server, 18, process)
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=30)
    assert (process.returncode, sorted(saved(out))) == (130, list(range(10)))
    assert (
        said
        == f"0 answers reused, 10 asked for. Saved in {out}. To go on, run it again.\ninterrupted\n"
    )


def test_a_full_disk_loses_no_saved_answer(records, tmp_path, cli):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    out = tmp_path / "out.jsonl"
    with ModelServer() as server:
        given = [*arguments(records, server, out), "--sample", "40"]
        for _ in range(2):
            process = start(*given, preexec_fn=small_disk)
            _, said = process.communicate(timeout=60)
            assert process.returncode == 2
            assert f"{out}: cannot be written" in said
            assert "Traceback" not in said
        before = saved(out)
        result = scored(cli, *given)
    assert result["run"]["reused"] == len(before) > 5
    assert (result["n_rows"], result["n_unanswered"]) == (40, 0)


def test_a_line_that_lost_only_its_line_feed_is_reused(records, tmp_path, cli):
    out = tmp_path / "out.jsonl"
    with ModelServer() as server:
        scored(cli, *arguments(records, server, out), "--sample", "5")
        out.write_bytes(out.read_bytes()[:-1])
        before = saved(out)
        result = scored(cli, *arguments(records, server, out), "--sample", "8")
    assert (result["run"]["reused"], len(before), len(saved(out))) == (5, 5, 8)
