"""The predictions file: what is reused, what is refused, and what survives."""

import json
import os
import threading

import pytest

from nevkit.core.errors import BenchError
from tests.support.running import ask, hurry, number_of
from tools.fixtures.made_up_rows import chat_rows, read_lines, step_rows
from tools.fixtures.model_server import ModelServer


@pytest.fixture
def server(monkeypatch):
    hurry(monkeypatch)
    with ModelServer() as running:
        yield running


@pytest.fixture
def out(tmp_path):
    return tmp_path / "new folder" / "out.jsonl"


def asked_again(server, out, rows=6, **more):
    server.bodies.clear()
    _, outcome = ask(step_rows(rows), server.url, out, **more)
    assert sorted(line["id"] for line in read_lines(out)[1] if line["prediction"]) == [
        f"r{number}" for number in range(rows)
    ]
    assert outcome.tally.reused + outcome.tally.asked == rows
    return sorted(map(number_of, server.bodies))


def refused(message, out, *arguments, **more):
    before = out.read_bytes()
    with pytest.raises(BenchError, match=message):
        ask(*arguments, out, **more)
    assert out.read_bytes() == before


def test_only_what_is_missing_or_failed_is_asked_again(server, out, capsys):
    server.fault = lambda body: number_of(body) == 1 and (422, {})
    ask(step_rows(4), server.url, out)
    server.fault = lambda body: None
    assert asked_again(server, out) == [1, 4, 5]
    assert "3 answers reused, 3 asked for." in capsys.readouterr().err
    assert asked_again(server, out) == []
    assert asked_again(server, out, overwrite=True) == [0, 1, 2, 3, 4, 5]
    assert os.listdir(out.parent) == [out.name]


def test_each_answer_is_on_disk_before_the_next_is_asked(out):
    found = []

    def engine(request):
        found.append(len(read_lines(out)[1]) if out.exists() else 0)
        return {"done": True}

    ask(step_rows(4), engine, out)
    assert found == [0, 1, 2, 3]


def test_a_file_cut_at_any_byte_resumes(out):
    def engine(request):
        return {"done": "é"}

    ask(step_rows(2), engine, out, model="m")
    whole = out.read_bytes()
    for length in [*range(12), *range(12, len(whole), 17), *range(len(whole) - 30, len(whole))]:
        out.write_bytes(whole[:length])
        _, outcome = ask(step_rows(2), engine, out, model="m")
        assert outcome.tally.reused == max(whole[: length + 1].count(b"\n") - 1, 0)
        assert [json.loads(line)["id"] for line in out.read_text().splitlines()[1:]] == ["r0", "r1"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-16"),
        lambda text: "\n".join(reversed(text.split("\n"))).encode(),
        lambda text: text.encode() + bytes(300),
        lambda text: text.encode() + b'{"id": "r4", "prediction": "\\u00',
    ],
)
def test_a_resaved_file_resumes(resave, server, out):
    ask(step_rows(4), server.url, out)
    out.write_bytes(resave(out.read_text()))
    assert asked_again(server, out) == [4, 5]


def test_damage_in_the_middle_is_named(server, out):
    ask(step_rows(4), server.url, out, concurrency=1)
    meta, first, *rest = out.read_text().splitlines(keepends=True)
    out.write_text("".join([meta, first[:20], "\n", *rest]))
    refused("line 2: not a JSON object", out, step_rows(4), server.url)
    out.write_text("".join([meta, first, *rest, first]))
    refused("line 6: a second line for 'r0'", out, step_rows(4), server.url)
    out.write_bytes("".join([meta, first, *rest]).replace("\n", "\r").encode())
    refused("bare carriage return", out, step_rows(4), server.url)
    out.write_text("".join([meta.replace('"format":1', '"format":2'), first]))
    refused("format 2", out, step_rows(4), server.url)


@pytest.mark.parametrize("resume", [False, True])
def test_another_checkpoint_behind_the_address_is_refused(server, out, resume):
    ask(step_rows(3), server.url, out)
    server.checkpoint = "runs/second"
    server.bodies.clear()
    refused("runs/first.*runs/second", out, step_rows(6), server.url, resume=resume)
    assert not server.bodies


def test_a_file_that_may_be_of_two_checkpoints_is_marked_and_never_resumed(server, out):
    server.fault = lambda body: setattr(server, "checkpoint", "runs/second")
    with pytest.raises(BenchError, match="may be of both"):
        ask(step_rows(3), server.url, out)
    meta, lines = read_lines(out)
    assert ("runs/second" in meta["mixed"], len(lines)) == (True, 3)
    server.checkpoint, server.fault = "runs/first", lambda body: None
    refused("two models' answers", out, step_rows(6), server.url, resume=True)
    assert asked_again(server, out, overwrite=True) == [0, 1, 2, 3, 4, 5]
    assert "mixed" not in read_lines(out)[0]


def test_a_list_that_only_describes_and_dates_its_model_identifies_it(server, out):
    entry = {"name": "m", "description": "checkpoint A", "release_date": "2026-01-01"}
    server.listing = lambda path: {"models": [entry]}
    ask(step_rows(3), server.url, out)
    assert asked_again(server, out) == [3, 4, 5]
    entry["description"] = "checkpoint B"
    refused("checkpoint A.*checkpoint B", out, step_rows(6), server.url, resume=True)


def test_another_name_engine_or_setting_is_refused(server, out):
    ask(step_rows(3), server.url, out, model="a")
    refused("its model was 'a' and is now 'b'", out, step_rows(3), server.url, model="b")
    refused("its engine was 'systemone'", out, step_rows(3), "first", resume=True)
    ask(chat_rows("?"), server.url, out, overwrite=True)
    refused("its settings", out, chat_rows("?"), server.url, settings={"max_tokens": 9})


def test_an_alias_that_has_moved_is_refused(server, out):
    server.served = "jev-1.13.0"
    ask(step_rows(3), server.url, out, model="jev-latest")
    assert read_lines(out)[0]["model"] == "jev-1.13.0"
    server.served = "jev-1.14.0"
    with pytest.raises(BenchError, match=r"now answers as 'jev-1.14.0'"):
        ask(step_rows(6), server.url, out, model="jev-latest")
    assert len(read_lines(out)[1]) == 3


def test_other_requests_are_refused(server, out):
    ask(step_rows(3), server.url, out)
    refused("has changed", out, step_rows(3, padding=1), server.url, resume=True)
    refused("this run has no row 'r2'", out, step_rows(2), server.url)
    refused("its benchmark is 'nev-bench'", out, chat_rows("?"), server.url)


def test_an_unknown_model_needs_the_users_word(server, out):
    server.checkpoint = None
    ask(step_rows(3), server.url, out)
    refused("does not say which checkpoint.*--resume", out, step_rows(6), server.url)
    assert asked_again(server, out, resume=True) == [3, 4, 5]


def test_a_new_address_needs_the_users_word(server, out):
    with ModelServer() as earlier:
        ask(step_rows(3), earlier.url, out)
    refused("they came from.*--resume", out, step_rows(6), server.url)
    assert asked_again(server, out, resume=True) == [3, 4, 5]


def test_a_file_of_failures_holds_nothing_to_mix(server, out):
    server.fault = lambda body: (400, {})
    ask(step_rows(6), server.url, out, model="mistyped")
    server.fault = lambda body: None
    assert asked_again(server, out) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        b"notes",
        b"a,b\n1,2\n",
        b"\x89PNG\xff",
        b"[1]",
        json.dumps({"id": "r0", "prediction": 1}).encode(),
    ],
)
def test_somebody_elses_file_is_never_touched(content, overwrite, tmp_path):
    (out := tmp_path / "out.jsonl").write_bytes(content)
    refused("was not written by a run", out, step_rows(1), "first", overwrite=overwrite)


def test_overwrite_mends_a_damaged_file_but_not_before_an_answer_comes(server, out):
    ask(step_rows(3), server.url, out)
    out.write_text(out.read_text() + "damage\nmore\n")
    server.fault = lambda body: (402, {})
    # One at a time: a request still under way could reach the server during the next run.
    refused("402", out, step_rows(3), server.url, overwrite=True, concurrency=1)
    server.fault = lambda body: None
    assert asked_again(server, out, overwrite=True) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("name", "message"), [("a.jsonl.gz", "plain JSON Lines"), (".", "is not a file")]
)
def test_an_unfit_place_is_refused_before_asking(name, message, server, tmp_path):
    with pytest.raises(BenchError, match=message):
        ask(step_rows(1), server.url, tmp_path / name)
    assert not server.connections


def test_two_runs_cannot_write_one_file_even_through_a_link(out, tmp_path):
    (link := tmp_path / "link.jsonl").symlink_to(out)
    started, release = threading.Event(), threading.Event()

    def slow(request):
        started.set()
        assert release.wait(30)
        return {}

    first = threading.Thread(target=ask, args=(step_rows(1), slow, out))
    first.start()
    assert started.wait(30)
    try:
        for path in (out, link):
            with pytest.raises(BenchError, match="being written by another run"):
                ask(step_rows(1), "first", path, overwrite=True)
    finally:
        release.set()
        first.join()
    assert read_lines(link)[0]["engine"] == "function"
