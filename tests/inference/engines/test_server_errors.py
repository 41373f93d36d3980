"""Which errors are retried, which fail a row, which stop the run, and how settings give way."""

import warnings

import pytest

import nev_bench
from nevkit.benchmarks.wci.replies import read_reply
from nevkit.core.errors import BenchError, BenchWarning
from tests.support.running import ask, hurry, number_of, scored
from tools.fixtures import providers
from tools.fixtures.made_up_rows import chat_rows, read_lines, step_rows
from tools.fixtures.model_server import ModelServer

pytestmark = pytest.mark.slow

NO_THINKING = (400, {"error": {"message": '"smol" does not support thinking'}})
TOO_LARGE = (
    500,
    {"error": {"code": 500, "message": "input (2041 tokens) is too large to process"}},
)


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    hurry(monkeypatch)


def openrouter(status, headers=None, **metadata):
    return status, {"error": {"code": status, "message": "No.", "metadata": metadata}}, headers


def cloudflare(status, code):
    return status, {"success": False, "result": None, "errors": [{"code": code, "message": "No."}]}


def once_on_row_1(fault):
    left = [fault]
    return lambda body: left.pop() if left and number_of(body) == 1 else None


@pytest.mark.parametrize(
    "fault",
    [
        openrouter(402, {"Retry-After": 0}, limit_source="openrouter_in_flight_budget"),
        cloudflare(429, 3040),
        cloudflare(200, 3040),
        cloudflare(529, 1),
    ],
)
def test_a_passing_error_is_retried(fault):
    with ModelServer(fault=once_on_row_1(fault)) as server:
        assert ask(step_rows(3), server.url)[1].tally.answered == 3
    assert len(server.bodies) == 4


@pytest.mark.parametrize(
    "fault",
    [
        openrouter(403, reasons=["violence"], flagged_input="…"),
        (403, {"error": {"code": 403, "message": "Blocked by a guardrail"}}),
        cloudflare(413, 5021),
        cloudflare(422, 5012),
        cloudflare(200, 5006),
        TOO_LARGE,
    ],
)
def test_an_error_about_one_row_refuses_that_row_at_once(fault):
    with ModelServer(fault=once_on_row_1(fault)) as server:
        lines, outcome = ask(step_rows(3), server.url)
    assert lines["r1"]["error"].startswith("refused (HTTP ")
    assert "{" not in lines["r1"]["error"]
    assert (outcome.tally.answered, len(server.bodies)) == (2, 3)


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (openrouter(402), "Add credit"),
        (openrouter(403, limit_source="guardrail_budget"), "spending limit"),
        (cloudflare(429, 4006), "daily allowance"),
        (cloudflare(429, 3036), "daily allowance"),
        (cloudflare(400, 7000), "a model's name"),
        (cloudflare(401, 10000), "No key was sent"),
        ((429, {"error": {"code": "insufficient_quota", "message": "No."}}), "Add credit"),
        ((501, {"error": {"message": "no decision model"}}), "--model"),
    ],
)
def test_a_permanent_error_is_not_retried(fault, fix):
    with ModelServer(fault=lambda body: fault) as server, pytest.raises(BenchError, match=fix):
        ask(step_rows(9), server.url, concurrency=1)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(("code", "attempts", "kind"), [(502, 8, "failed"), (400, 1, "refused")])
def test_an_error_inside_a_choice_is_read_like_any(code, attempts, kind):
    error = {"code": code, "message": "The provider gave up."}
    choice = {"message": {"content": "half"}, "finish_reason": "error", "error": error}
    with ModelServer(fault=lambda body: (200, {"choices": [choice]})) as server:
        lines, _ = ask(chat_rows("?"), server.url)
    assert lines["c0"]["error"] == f"{kind} (HTTP {code}): The provider gave up."
    assert len(server.bodies) == attempts


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize(
    ("fault", "flags", "fix"),
    [
        (TOO_LARGE, [], "-ub 8192 -b 8192"),
        ((400, {"detail": "unknown field max_len"}), ["--set", "max_len=9"], "--set max_len=null"),
        ((413, {"detail": "too many choice options for 'x' (120 > 100)"}), [], "--engine laya"),
        ((400, {"detail": "The context length is 9."}), [], "a longer context"),
        ((400, {"detail": "What?"}), [], "--model"),
    ],
)
def test_a_run_whose_first_rows_are_all_refused_stops(
    fault, flags, fix, concurrency, cli, tmp_path
):
    out = tmp_path / "out.jsonl"
    with ModelServer(fault=lambda body: fault) as server:
        server.check = lambda body: None
        given = ["--engine", server.url, "--concurrency", concurrency, "--out", out, *flags]
        status, printed, err = cli("run", "nev", "--demo", *given)
    assert (status, printed) == (1, "")
    assert fix in err.partition("error: Stopped, because all of the first")[2]
    assert len(server.bodies) == len(read_lines(out)[1]) == max(5, concurrency) + 1


def test_messages_that_differ_in_their_numbers_are_one():
    def refuse(body):
        return 400, {"detail": f"{number_of(body)},000 tokens (request a{number_of(body)}f)"}

    with ModelServer(fault=refuse) as server, pytest.raises(BenchError, match="Stopped"):
        ask(step_rows(30), server.url)


@pytest.mark.parametrize("concurrency", [1, 8])
def test_large_first_rows_do_not_stop_a_run(concurrency):
    rows = [*step_rows(20, padding=500), *list(step_rows(23))[20:]]
    with (
        ModelServer(fault=lambda body: number_of(body) < 20 and TOO_LARGE) as server,
        pytest.warns(BenchWarning, match="-ub 8192"),
    ):
        _, outcome = ask(rows, server.url, concurrency=concurrency)
    assert sorted(map(number_of, server.bodies)) == list(range(23))
    assert (outcome.tally.answered, outcome.tally.asked) == (3, 23)


def test_a_function_may_decline_its_first_rows():
    ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO)
    assert set(nev_bench.predict(ds, lambda request: None)["prediction"]) == {None}


def test_openais_shape_on_another_host_gets_the_way_to_openrouter():
    with ModelServer(fault=lambda body: (400, {"error": {"message": "No `input`."}})) as server:
        server.routes = ("/v1/decisions",)
        with pytest.raises(BenchError, match="--engine openrouter"):
            ask(step_rows(30), f"{server.url}/v1/decisions")


@pytest.mark.parametrize(
    ("model", "changed"),
    [
        (
            "gpt-5.4",
            {"reasoning": None, "reasoning_effort": "low", "temperature": None}
            | {"max_tokens": None, "max_completion_tokens": 800},
        ),
        ("gpt-4.1", {"reasoning": None}),
    ],
)
def test_wcis_settings_give_way_to_openai_and_the_score_says_how(model, changed, cli, tmp_path):
    out = tmp_path / "out.jsonl"
    with providers.OpenAIChat() as server:
        run = ["run", "wci", "--demo", "--engine", server.url, "--model", model, "--out", out]
        scored(cli, *run, "--sample", 1)
        n_refused = len(server.refused)
        result = scored(cli, *run, "--resume")
    assert (result["run"]["reused"], result["run"]["unanswered"]) == (1, {})
    assert len(server.refused) == n_refused
    assert result["changed_settings"] == changed
    assert "reasoning=null" in result["signature"]
    assert read_lines(out)[0]["settings"] == {
        name: value
        for name, value in server.bodies[-1].items()
        if name not in ("model", "messages")
    }


def test_the_flags_of_the_warnings_give_the_same_run():
    rows = chat_rows(*"abcdefghijklmnopqrst")
    with providers.OpenAIChat() as server:
        with pytest.warns(
            BenchWarning, match="--set max_tokens=null --set max_completion_tokens=9"
        ):
            _, found = ask(rows, server.url, model="gpt-5", settings={"max_tokens": 9})
        server.refused.clear()
        _, told = ask(rows, server.url, model="gpt-5", settings=found.meta["changed_settings"])
    assert (found.tally.answered, server.refused) == (20, [])
    assert told.meta["settings"] == found.meta["settings"]


@pytest.mark.parametrize(
    "refusal", [NO_THINKING, (422, {"detail": "Unexpected fields in the request: {'reasoning'}"})]
)
def test_a_model_without_thinking_gets_through(refusal):
    with (
        ModelServer(fault=lambda body: "reasoning" in body and refusal) as server,
        pytest.warns(BenchWarning, match="as with --set reasoning=null"),
    ):
        _, outcome = ask(chat_rows(*"abcdefghijkl"), server.url)
    assert (outcome.tally.answered, outcome.meta["changed_settings"]) == (12, {"reasoning": None})


def test_the_users_own_setting_is_never_left_out():
    with (
        ModelServer(fault=lambda body: "reasoning" in body and NO_THINKING) as server,
        pytest.raises(BenchError, match=r"thinking.*--set reasoning=null"),
    ):
        ask(chat_rows(*"abcdefghijkl"), server.url, settings={"reasoning": {"effort": "high"}})


def test_settings_stay_once_a_row_is_answered():
    with ModelServer(fault=lambda body: len(server.bodies) > 1 and NO_THINKING) as server:
        _, outcome = ask(chat_rows("a", "b"), server.url, concurrency=1)
    assert (outcome.tally.answered, outcome.meta["changed_settings"]) == (1, {})


def test_a_prompt_beyond_the_context_changes_no_setting():
    message = "'max_tokens' or 'max_completion_tokens' is too large: 800. The context is 4096."
    with (
        ModelServer(fault=lambda body: (400, {"error": {"message": message}})) as server,
        warnings.catch_warnings(action="ignore"),
    ):
        _, outcome = ask(chat_rows("a"), server.url)
    assert (len(server.bodies), outcome.meta["changed_settings"]) == (1, {})


def test_a_model_that_ollama_pulled_again_is_another(tmp_path):
    entry, out = {"id": "me/smol:latest", "owned_by": "me"}, tmp_path / "out.jsonl"
    with ModelServer() as server:
        server.listing = lambda path: {"data": [entry]}
        ask(chat_rows("a"), server.url, out)
        # The file is now like one of a release that kept no date.
        entry["created"] = 1
        with pytest.raises(BenchError, match=r"less was known.*--resume"):
            ask(chat_rows("a"), server.url, out)
        ask(chat_rows("a"), server.url, out, resume=True)
        entry["created"] = 2
        with pytest.raises(BenchError, match="holds another model's answers"):
            ask(chat_rows("a"), server.url, out, resume=True)


@pytest.mark.parametrize(
    ("content", "reasoning", "reply"),
    [
        (" #a ", "#b", " #a "),
        (None, "First this.\n\n #buy\r\n\n", "#buy"),
        (" \n", "x" * 120, "x" * 120),
        ("", "y\n" + "x" * 121, "y\n" + "x" * 121),
        ("", "So " * 100 + "it is #buy", ("So " * 100 + "it is #buy")[-200:].strip()),
        ("", "a " + "😀" * 100 + "b", "\ude00" + "😀" * 99 + "b"),
        (None, " ", ""),
    ],
)
def test_an_empty_reply_falls_back_to_the_reasoning(content, reasoning, reply, tmp_path):
    response = {"choices": [{"message": {"content": content, "reasoning": reasoning}}]}
    with ModelServer(fault=lambda body: (200, response)) as server:
        ask(chat_rows("?"), server.url, tmp_path / "out.jsonl")
    (line,) = read_lines(tmp_path / "out.jsonl")[1]
    assert line["prediction"] == read_reply(response).text == reply
    assert line.get("from_reasoning", False) == (reply != (content or ""))
