"""Both routes to the Hub, with a fault at each of the requests that they make."""

import socket
from itertools import count
from pathlib import Path

import pytest

from nevkit.benchmarks.nev.mind2web.facts import upstream
from nevkit.benchmarks.nev.mind2web.remote import fetch_shards
from nevkit.core.errors import UnreachableError
from nevkit.sources.hub import snapshot
from tests.support import faults
from tests.support.faults import fail_next, inject, refusal
from tests.support.hub import Hub
from tools.fixtures.mind2web import row_of, shard_bytes

pytestmark = pytest.mark.slow

REPO = "datasets/me/data"
SPENT = refusal(429, RateLimit='"api";r=0;t=40')


def whole_file():
    return Path(snapshot("me/data", ["f"], [], None, None), "f").read_bytes()


def shard():
    return [path.read_bytes() for path, _ in fetch_shards("train", None)]


every_route = pytest.mark.parametrize("route", [whole_file, shard])


@pytest.fixture
def waits(monkeypatch):
    return faults.record_waits(monkeypatch)


@pytest.fixture
def hub(monkeypatch, tmp_path, waits):
    rows = [row_of("<button data-is=target>Go</button>", id="1-1")]
    shards = {"data/train-00000-of-00001-0a1b.parquet": shard_bytes(rows)}
    with Hub({REPO: {"f": b"old"}, f"datasets/{upstream()['repo']}": shards}) as server:
        server.patch(monkeypatch, tmp_path)
        inject(server, lambda handler: None)
        yield server


@every_route
@pytest.mark.parametrize("fault", [SPENT, refusal(503), faults.reset], ids=["429", "503", "reset"])
def test_any_request_may_fail_until_there_has_been_a_wait(
    hub, waits, monkeypatch, tmp_path, route, fault
):
    expected, n_requests = route(), len(hub.requests)
    needed = 40 if fault is SPENT else 1
    for first in range(n_requests):

        def fault_for(handler, seen=count(), first=first):  # noqa: B008
            return fault if next(seen) >= first and sum(waits) < needed else None

        hub.patch(monkeypatch, tmp_path / str(first))
        waits.clear()
        inject(hub, fault_for)
        assert route() == expected
        assert needed <= sum(waits) < 2 * needed


@every_route
def test_a_lasting_429_suggests_a_token(hub, waits, capsys, route):
    inject(hub, lambda handler: SPENT)
    with pytest.raises(UnreachableError, match=r"HTTP 429.*HF_TOKEN"):
        route()
    assert waits == [40] * 4
    assert "HF_TOKEN. Try 2 of 5 in 40 s" in capsys.readouterr().err


@every_route
def test_a_longer_wait_stops(hub, waits, route):
    fail_next(hub, refusal(429, Retry_After=3600))
    with pytest.raises(UnreachableError, match=r"a wait of 3,600 s.*HF_TOKEN"):
        route()
    assert waits == []


@every_route
@pytest.mark.parametrize(
    "error", [socket.gaierror(-3, "no name server"), ConnectionRefusedError(), TimeoutError()]
)
def test_a_missing_network_fails_at_once(hub, waits, monkeypatch, route, error):
    def connect(*_):
        raise error

    monkeypatch.setattr(socket.socket, "connect", connect)
    with pytest.raises(UnreachableError):
        route()
    assert waits == []


def test_a_cached_copy_is_preferred_to_a_long_wait(hub, waits, capsys):
    whole_file()
    inject(hub, lambda handler: SPENT)
    assert (whole_file(), waits) == (b"old", [])
    assert "the cached copy is used" in capsys.readouterr().err


def test_a_failed_listing_does_not_pass_off_the_cached_copy_as_the_latest(hub):
    whole_file()
    hub.repos[REPO] = {"f": b"new"}
    fail_next(hub, None, refusal(503))
    assert whole_file() == b"new"
