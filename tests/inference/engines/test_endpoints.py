"""Endpoints, against a server on loopback."""

import gzip
import json
import logging
import socket
import time
from collections import Counter
from email.utils import formatdate

import pytest
from typesafe_sdk import TypeSafeClient

from nevkit.core.errors import BenchError
from nevkit.sources.retries import retry_after
from tests.support.running import ask, hurry, number_of
from tools.fixtures.made_up_rows import chat_rows, read_lines, record, request_of, step_rows
from tools.fixtures.model_server import ModelServer

pytestmark = pytest.mark.slow

KEY = "sk-made/up-0123456789"
SHAPE = '{"answers": {question name: answer, …}}'


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    hurry(monkeypatch)


def on_row(number, fault, times=10**6):
    left = iter(range(times))
    return lambda body: (
        fault if number_of(body) == number and next(left, None) is not None else None
    )


def test_the_vendors_client_accepts_the_test_server():
    request = request_of(1)
    request["questions"]["size"] = {"type": "score", "instructions": "?", "criteria": ["s", "l"]}
    with (
        ModelServer(key=KEY) as server,
        TypeSafeClient(api_key=KEY, base_url=server.url, compression=False) as client,
    ):
        response = client.system_one(request["state"], request["questions"])
        assert [model.name for model in client.models.list().models] == ["made-up"]
        server.complaints.clear()
    assert [answer.type for answer in response.answers.values()] == [
        "choice",
        "choice",
        "noul",
        "score",
    ]


def test_the_test_server_notices_a_label_meta_and_sorted_keys():
    server = ModelServer(expected=[request_of(1)])
    server.server_close()
    server.check({"model": "m", **request_of(1)})
    assert not server.complaints
    resorted = json.loads(json.dumps(request_of(1)["questions"], sort_keys=True))
    for body in (record(1), request_of(1) | {"_meta": {}}, request_of(1) | {"questions": resorted}):
        server.complaints.clear()
        server.check({"model": "m", **body})
        assert server.complaints


def test_requests_overlap_on_kept_connections():
    with ModelServer(latency=0.05, expected=map(request_of, range(40))) as server:
        lines, outcome = ask(step_rows(40), server.url, concurrency=4)
    assert (len(server.bodies), server.most_busy, len(server.connections)) == (40, 4, 1 + 4)
    assert lines["r3"]["prediction"] == server.reply({"model": "", **request_of(3)})["answers"]
    assert lines["r3"]["latency_ms"] >= 50
    assert (lines["r3"]["input_tokens"], lines["r3"]["output_tokens"]) == (9, 1)
    assert (outcome.meta["model"], outcome.meta["served_model"]) == ("runs/first", "made-up")


def test_a_server_that_names_no_model_is_called_by_its_address():
    with ModelServer() as server:
        server.checkpoint = None
        assert ask(step_rows(1), server.url)[1].meta["model"] == server.url
        assert ask(step_rows(1), server.url, model="mine")[1].meta["model"] == "mine"
    assert server.bodies[0]["model"] == "jev-latest"


def test_a_label_added_to_a_request_is_not_sent():
    (row,) = step_rows(1)
    row.request.update(record(0))
    with ModelServer(expected=[request_of(0)]) as server:
        ask([row], server.url)
    assert len(server.bodies) == 1


PASSING = ["reset", "stall", "drip", "cut_short", (200, b"<html>"), (200, {"answers": {}})]
PASSING += [(status, b"upstream timed out") for status in (408, 429, 500, 503, 524, 529)]
PASSING += [(200, {"error": {"code": 502, "message": "The provider failed."}}), (200, b"[" * 9999)]


@pytest.mark.parametrize("fault", PASSING, ids=lambda fault: str(fault)[:30])
def test_a_passing_fault_is_retried(fault):
    timeout = 2 if fault in ("stall", "drip") else None
    with ModelServer(fault=on_row(1, fault, times=1)) as server:
        _, outcome = ask(step_rows(3), server.url, timeout=timeout)
    assert outcome.tally.answered == 3
    assert Counter(map(number_of, server.bodies)) == {0: 1, 1: 2, 2: 1}


@pytest.mark.parametrize(
    ("fault", "error", "attempts"),
    [
        ((400, {"detail": "max_tokens_exceeded"}), "refused (HTTP 400): max_tokens_exceeded", 1),
        ((413, b"too\nlarge \x1b[2J"), "refused (HTTP 413): too large \\x1b[2J", 1),
        ((422, {"detail": [{"msg": "too long"}]}), "refused (HTTP 422): too long", 1),
        ((500, {"error": {"message": "no memory"}}), "failed (HTTP 500): no memory", 8),
        ((200, b"\xff\xfe"), "failed (the reply is not JSON)", 4),
        ((200, [1]), f"failed (the reply has no answers): expected {SHAPE}", 4),
        ("cut_short", "failed (the reply was cut short)", 8),
        ("endless", "failed (a reply over 16 MiB)", 1),
        (
            (200, gzip.compress(bytes(2**25), mtime=0), {"Content-Encoding": "gzip"}),
            "failed (a reply over 16 MiB)",
            1,
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_lasting_fault_fails_its_row_only(fault, error, attempts):
    with ModelServer(fault=on_row(1, fault)) as server:
        lines, outcome = ask(step_rows(3), server.url)
    assert (lines["r1"]["error"], outcome.tally.answered) == (error, 2)
    assert len(server.bodies) == 2 + attempts


@pytest.mark.parametrize(
    ("status", "fix"), [(401, "JEV_API_KEY"), (402, "credit"), (403, "key"), (404, "model's name")]
)
def test_a_fatal_status_stops_the_run_and_keeps_what_came(status, fix, tmp_path):
    out = tmp_path / "out.jsonl"
    with ModelServer(fault=on_row(2, (status, {"detail": "no"}))) as server:
        message = f"{server.url}/v1/systemone answered HTTP {status} .*{fix}"
        with pytest.raises(BenchError, match=message):
            ask(step_rows(50), server.url, out, concurrency=1)
    assert len(server.bodies) == 3
    assert [line["id"] for line in read_lines(out)[1]] == ["r0", "r1"]


def test_a_server_that_is_down_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.undo()
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}"
        for address in (url, f"{url}/no/listing"):
            with pytest.raises(BenchError, match=f"Cannot reach {url}.*refused.*Start the server"):
                ask(step_rows(50), address, tmp_path / "out.jsonl")
    assert not list(tmp_path.iterdir())


def test_a_server_that_goes_down_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr("nevkit.inference.engines.http.client.DOWN_AFTER", 0.03)

    def fault(body):
        if number_of(body) == 5:
            server.stop()

    with ModelServer(fault=fault) as server, pytest.raises(BenchError, match="Cannot reach"):
        ask(step_rows(50), server.url, tmp_path / "out.jsonl", concurrency=1)
    assert len(read_lines(tmp_path / "out.jsonl")[1]) == 5


def test_a_server_that_never_speaks_stops_the_run():
    with ModelServer() as server:
        server.listing_fault = lambda: "stall"
        with pytest.raises(BenchError, match="sends nothing"):
            ask(step_rows(3), server.url, timeout=0.4)


def test_a_server_that_only_fails_stops_the_run_but_bad_rows_cannot_block_it(tmp_path):
    out = tmp_path / "out.jsonl"
    with ModelServer(fault=lambda body: number_of(body) < 6 and (500, b"")) as server:
        with pytest.raises(BenchError, match="answered none of the last 5 rows"):
            ask(step_rows(20), server.url, out, concurrency=1)
        _, outcome = ask(step_rows(20), server.url, out, concurrency=1)
    assert outcome.tally.answered == 14


def test_retry_after_holds_back_every_request(monkeypatch):
    heard = []

    def noted(headers):
        heard.append(time.monotonic())
        return retry_after(headers)

    monkeypatch.setattr("nevkit.inference.engines.http.client.retry_after", noted)
    slow_down = (429, {}, {"Retry-After": "1"})
    with ModelServer(fault=on_row(0, slow_down, times=1), latency=0.02) as server:
        ask(step_rows(30), server.url, concurrency=3)
    # Only the two that may have been on their way can arrive during the pause.
    assert sum(heard[0] < at < heard[0] + 1 for at in server.times) <= 2
    assert len(server.times) == 31


def test_a_pause_of_hours_stops_the_run():
    with (
        ModelServer(fault=lambda body: (429, {}, {"Retry-After": 7200})) as server,
        pytest.raises(BenchError, match="a pause of 120 minutes"),
    ):
        ask(step_rows(3), server.url)


def test_the_forms_of_retry_after():
    assert retry_after({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert 50 < retry_after({"retry-after": formatdate(time.time() + 60, usegmt=True)}) <= 60
    assert [retry_after({"retry-after": text}) for text in ("soon", "nan", "-1")] == [None] * 3


def test_the_rate_limit_spaces_requests():
    with ModelServer() as server:
        start = time.monotonic()
        ask(step_rows(10), server.url, rate_limit=25)
    assert all(at - start >= number / 25 for number, at in enumerate(server.times))


def test_a_key_is_sent_and_never_repeated(tmp_path, monkeypatch, capsys, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("JEV_API_KEY", f" {KEY}\n")
    echo = json.dumps({"detail": f"{'x' * 185} {KEY}"}).replace("/", "\\/").encode()
    with ModelServer(key=KEY, fault=on_row(1, (400, echo))) as server:
        server.served = f"tuned for {KEY}"
        lines, _ = ask(step_rows(3), f"{server.url}?token={KEY[::-1]}", tmp_path / "out.jsonl")
        server.key = "another"
        with pytest.raises(BenchError, match="Check that JEV_API_KEY is valid") as caught:
            ask(step_rows(3), server.url)
    assert lines["r1"]["error"].endswith("[key]")
    written = (tmp_path / "out.jsonl").read_text() + str(capsys.readouterr()) + str(caught.value)
    assert "sk-made" not in written + caplog.text
    assert KEY[::-1] not in written + caplog.text


def test_a_redirect_is_not_followed():
    with ModelServer() as other, ModelServer() as server:
        moved = (307, b"", {"Location": f"{other.url}/v1/systemone"})
        server.fault, server.listing_fault = lambda body: moved, lambda: moved
        with pytest.raises(BenchError, match=f"HTTP 307 .{other.url}.*not followed"):
            ask(step_rows(3), server.url, api_key=KEY)
    assert not other.connections


def test_a_proxy_is_not_used_for_loopback(monkeypatch):
    with ModelServer() as proxy, ModelServer() as server:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        ask(step_rows(1), server.url)
    assert (len(server.bodies), proxy.connections) == (1, [])


def test_another_host_is_reached_through_the_environments_proxy(monkeypatch):
    monkeypatch.setattr("nevkit.inference.engines.http.address.Address.is_loopback", False)
    with ModelServer() as proxy, ModelServer() as server:
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("http_proxy", proxy.url.replace("http", "socks5"))
        with pytest.raises(BenchError, match="not an HTTP proxy"):
            ask(step_rows(1), server.url)
        monkeypatch.setenv("http_proxy", proxy.url)
        ask(step_rows(1), server.url)
    assert (len(proxy.bodies), server.connections) == (1, [])
    assert server.url.endswith(proxy.headers[-1]["Host"])


@pytest.mark.parametrize(("loopback", "private", "told"), [(0, 1, 1), (1, 1, 0), (0, 0, 0)])
def test_private_content_is_announced_before_it_leaves(
    loopback, private, told, monkeypatch, capsys
):
    monkeypatch.setattr("nevkit.inference.engines.http.address.Address.is_loopback", bool(loopback))
    monkeypatch.setenv("no_proxy", "*")
    said = []
    with ModelServer(fault=lambda body: said.append(capsys.readouterr().err)) as server:
        ask(step_rows(1, private=bool(private)), server.url)
    assert said[0].count("Sending Mind2Web test content to 127.0.0.1") == told


def test_private_content_is_not_quoted_from_a_complaint():
    with ModelServer(fault=lambda body: (422, {"detail": body["state"]})) as server:
        lines, _ = ask(step_rows(1, private=True), server.url)
    assert lines["r0"]["error"] == "refused (HTTP 422)"


def test_a_restart_with_another_checkpoint_is_noticed(tmp_path):
    def fault(body):
        if number_of(body) == 4:
            server.checkpoint = "runs/second"
            return "reset"
        return None

    with ModelServer(fault=fault) as server, pytest.raises(BenchError, match="changed during"):
        ask(step_rows(9), server.url, tmp_path / "out.jsonl", concurrency=1)
    assert len(read_lines(tmp_path / "out.jsonl")[1]) == 4


def test_a_checkpoint_swapped_without_any_fault_is_noticed_at_the_end():
    def fault(body):
        if number_of(body) == 4:
            server.checkpoint = "runs/second"

    with ModelServer(fault=fault) as server, pytest.raises(BenchError, match="may be of both"):
        ask(step_rows(9), server.url)


def test_a_stopped_run_leaves_no_request_behind():
    with ModelServer(fault=lambda body: (402, {}) if number_of(body) == 3 else (503, {})) as server:
        with pytest.raises(BenchError, match="402"):
            ask(step_rows(50), server.url, concurrency=4)
        time.sleep(0.1)
        sent = len(server.bodies)
        time.sleep(0.2)
        assert len(server.bodies) == sent


def test_chat_uses_the_benchmarks_settings_and_the_servers_one_model():
    rows = chat_rows("Which button?")
    with ModelServer() as server:
        lines, outcome = ask(rows, server.url)
    own = {"temperature": 0, "max_tokens": 800, "reasoning": {"effort": "low"}}
    assert server.bodies == [{"model": "made-up", **rows[0].request, **own}]
    assert lines["c0"]["prediction"].startswith("#button-")
    assert (lines["c0"]["finish_reason"], lines["c0"]["input_tokens"]) == ("stop", 30)
    assert (outcome.meta["settings"], outcome.meta["changed_settings"]) == (own, {})


def test_chat_needs_a_model_where_the_server_lists_none():
    with ModelServer() as server:
        server.checkpoint = None
        with pytest.raises(BenchError, match="Say which model"):
            ask(chat_rows("?"), server.url)


@pytest.mark.parametrize(
    ("choice", "prediction"),
    [
        ({"message": {"content": None}, "finish_reason": "length"}, ""),
        ({"message": {"content": [{"type": "reasoning"}, {"type": "text", "text": "a"}]}}, "a"),
        ({"message": {"content": "half"}, "finish_reason": "error"}, None),
        ({"message": None}, None),
    ],
)
def test_the_shapes_of_a_chat_reply(choice, prediction):
    with ModelServer(fault=lambda body: (200, {"choices": [choice]})) as server:
        lines, _ = ask(chat_rows("?"), server.url)
    assert lines["c0"]["prediction"] == prediction
