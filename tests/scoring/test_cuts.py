"""Prompts that a server cut are counted wherever the run is shown, and others are not."""

import json

import pytest

import wci_bench
from nevkit.core.cuts import Ceiling
from nevkit.core.errors import BenchWarning
from nevkit.core.prediction import Details
from nevkit.inference.engines.base import Reply
from nevkit.inference.engines.http.prompts import measured
from tests.support.running import scored
from tools.fixtures.made_up_rows import read_lines
from tools.fixtures.model_server import ModelServer


@pytest.mark.parametrize(
    ("counts", "n_cut"),
    [
        ([(4096, 13_000), (3000, 9000)], 1),
        ([(4096, None), (4096.0, None), (900, None)], 2),
        ([(5001, 13_000), (5001, 14_000), (5001, 20_000), (4999, 12_000)], 3),
        ([(5000, 13_094), (5000, 13_097)], 2),
        ([(4095, 13_094), (4095, 13_097)], 2),
        ([(5000, 13_094)], 0),
        # A longer prompt was counted whole.
        ([(4096, 13_000), (4096, 14_000), (4097, 13_000)], 0),
        # Requests that differ in a word.
        ([(5633, 22_690), (5633, 22_697), (5633, 22_680)], 0),
        ([(5001, 13_000), (5001, 14_000)], 0),
        ([(128, 13_000), (128, 14_000), (128, 15_000)], 0),
        ([("4096", 1), (float("nan"), 1), (float("inf"), 1), (10**400, 1)], 0),
    ],
)
def test_the_highest_count_shows_a_context(counts, n_cut):
    for order in (counts, counts[::-1]):
        ceiling = Ceiling()
        for tokens, length in order:
            ceiling.add(Details(input_tokens=tokens, input_characters=length))
        assert ceiling.n_cut == n_cut


def test_a_server_that_says_it_cut_nothing_is_believed():
    ceiling = Ceiling()
    ceiling.add(Details(input_tokens=4096, truncated=False))
    assert ceiling.n_cut == 0


@pytest.mark.parametrize(
    ("text", "tokens", "is_cut"),
    [
        ("some long words " * 900, 1000, True),
        ("some long words " * 900, 2700, None),
        ("word" + " " * 50_000, 1000, None),
        ("some long words " * 900, 9, None),
    ],
)
def test_too_few_tokens_for_the_words_show_a_cut(text, tokens, is_cut):
    for request in ({"messages": [{"content": text}]}, {"state": {"a": [text]}, "questions": {}}):
        assert measured(Reply("x", input_tokens=tokens), request).truncated is is_cut


def cutting_at(context):
    """Counts three characters to a token, so dividing by four would show nothing."""

    def reply(body):
        tokens = sum(len(message["content"]) for message in body["messages"]) // 3
        choice = {"message": {"content": "#a"}, "finish_reason": "stop"}
        cut.append(tokens >= context)
        return 200, {"choices": [choice], "usage": {"prompt_tokens": min(tokens, context)}}

    cut = []
    return ModelServer(fault=reply), cut


@pytest.mark.slow
@pytest.mark.parametrize("context", [1100, 4096, 32_768])
def test_every_view_of_a_run_has_the_count(context, reference, cli, tmp_path):
    out, page = tmp_path / "out.jsonl", tmp_path / "report.html"
    data = ["--data", reference / "wci/upstream"]
    server, cut = cutting_at(context)
    with server:
        given = ["--config", "all", "--engine", server.url, "--out", out]
        run = scored(cli, "run", "wci", *data, *given)
    n = sum(cut)
    assert (0 < n < 250) == (context < 32_768)
    result = scored(cli, "score", "wci", out, *data)
    (row,) = [r for r in scored(cli, "leaderboard", "wci", out, *data)["rows"] if r["signature"]]
    assert run["run"]["truncated"] == row["truncated_requests"] == n
    assert result["faults"].get("truncated_requests", 0) == n
    assert (f"|truncated:{n}|" in result["signature"]) == bool(n)
    assert ("requests cut" in cli("leaderboard", "wci", out, *data)[1]) == bool(n)
    cli("report", "wci", out, *data, "--out", page)
    assert (f"{n} requests cut" in page.read_text()) == bool(n)
    assert ("that the server cut" in page.read_text()) == bool(n)


@pytest.mark.slow
def test_a_predicted_dataset_knows_of_its_cuts():
    ds = wci_bench.load("raw-html", "test", data_dir=wci_bench.DEMO)
    server, cut = cutting_at(512)
    with server, pytest.warns(BenchWarning, match="OLLAMA_CONTEXT_LENGTH"):
        predicted = wci_bench.predict(ds, server.url)
    assert wci_bench.score(predicted)["faults"]["truncated_requests"] == sum(cut) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "flag",
    [
        {"truncated": True},
        {"usage": {"truncated": True}},
        {"usage": {"truncated": False, "options": {"click_target": {"distinct": 3}}}},
    ],
)
@pytest.mark.parametrize("bench", ["nev", "web4"])
def test_a_servers_own_flag_is_counted(bench, flag, cli, tmp_path):
    response, out = {"answers": {"done": {"noul": 1}}, **flag}, tmp_path / "out.jsonl"
    with ModelServer(fault=lambda body: len(server.bodies) == 1 and (200, response)) as server:
        result = scored(cli, "run", bench, "--demo", "--engine", server.url, "--out", out)
    assert result["run"]["truncated"] == result["faults"]["truncated_requests"] == 1
    out.write_text(json.dumps({"id": read_lines(out)[1][0]["id"], "prediction": response}))
    assert scored(cli, "score", bench, out, "--demo")["faults"]["truncated_requests"] == 1


@pytest.mark.slow
def test_an_export_warns_of_a_teacher_that_was_cut(cli, tmp_path):
    def cut_the_first(body):
        return 200, server.reply(body) | {"truncated": len(server.bodies) == 1}

    teacher, rows = tmp_path / "teacher.jsonl", ["nev", "--demo", "--split", "calibration"]
    with ModelServer(fault=cut_the_first) as server:
        scored(cli, "run", *rows, "--engine", server.url, "--out", teacher)
    _, _, err = cli("export", *rows, "--teacher", teacher, "--out", tmp_path / "out.jsonl")
    assert "cut the requests of 1 rows" in err
