"""`nev-bench serve`, in a process of its own."""

import gzip
import http.client
import json
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing

import pytest
from typesafe_sdk import TypeSafeClient

from nevkit.core.errors import BenchError
from tests.support.running import ask, scored
from tools.fixtures import providers
from tools.fixtures.made_up_rows import read_lines, request_of, step_rows
from tools.fixtures.model_server import ModelServer
from tools.fixtures.served import served

pytestmark = pytest.mark.slow

KEY = "made-up-key-0123456789"
ENGINES = "tools.fixtures.engines"
QUESTIONS = {
    "yes": {"type": "noul", "instructions": "Is it paid?"},
    "which": {"type": "choice", "criteria": {"b": "Pay.", "a": None}},
    "how": {"type": "score", "instructions": "How much?", "criteria": ["none", "some", "all"]},
}


def call(server, body=None, path="/v1/systemone", headers=None, timeout=60):
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=timeout)) as client:
        client.request("GET" if data is None else "POST", path, data, headers or {})
        response = client.getresponse()
        return response.status, json.loads(response.read()), response.headers


def asking(state="", **questions):
    return {"model": "any", "state": state, "questions": questions or QUESTIONS}


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def scripted():
    with served("--engine", f"{ENGINES}:scripted") as server:
        yield server


def test_the_vendors_client_gets_all_three_types():
    with (
        served("--engine", "lexical", env={"NEV_BENCH_SERVE_KEY": KEY}) as server,
        TypeSafeClient(api_key=KEY, base_url=server.url) as client,
    ):
        # Long enough for the client to compress it.
        response = client.system_one("Pay. It is paid, all of it. " * 99, QUESTIONS)
        assert [model.name for model in client.models.list().models] == [response.model]
    yes, which, how = response.answers.values()
    assert (response.model, response.usage.output_tokens) == ("lexical", 0)
    assert (yes.noul > 0.5, which.choice, list(which.probabilities)) == (True, "b", ["b", "a"])
    assert which.confidence == pytest.approx(2 * which.probabilities["b"] - 1)
    assert how.score == pytest.approx(sum(int(n) * p for n, p in how.probabilities.items()))
    assert list(how.legend.values()) == ["none", "some", "all"]


def check_the_same_score(engine, data, cli, tmp_path):
    with served("--engine", engine) as server:
        direct, through = (
            scored(cli, "run", *data, "--engine", its, "--out", tmp_path / name)
            for its, name in ((engine, "direct"), (server.url, "through"))
        )
    assert through["run"]["unanswered"] == {}
    # The client also says why a declined answer is missing.
    through["faults"].pop("declined_answers", None)
    through["warnings"] = [its for its in through["warnings"] if "model declined" not in its]
    assert {**through, "run": None} == {**direct, "run": None}


@pytest.mark.parametrize("engine", ["lexical", "random", f"{ENGINES}:numpy_logits"])
@pytest.mark.parametrize("bench", ["nev", "web4"])
def test_a_run_through_it_scores_as_the_engine_does(bench, engine, reference, cli, tmp_path):
    data = ["--demo"] if bench == "nev" else ["--data", reference / "web4/data/v1"]
    check_the_same_score(engine, [bench, *data], cli, tmp_path)


@pytest.mark.parametrize("engine", ["bare", "declining"])
def test_so_does_an_engine_without_probabilities_or_one_that_declines(engine, cli, tmp_path):
    check_the_same_score(f"{ENGINES}:{engine}", ["nev", "--demo"], cli, tmp_path)


@pytest.mark.model
def test_a_local_model_is_served(cli, tmp_path):
    from huggingface_hub import snapshot_download

    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    folder = snapshot_download(name, local_files_only=True, allow_patterns=["config.json"])
    check_the_same_score(f"hf:{folder}", ["nev", "--demo", "--sample", 2], cli, tmp_path)
    direct, through = (read_lines(tmp_path / its)[1] for its in ("direct", "through"))
    assert sorted(its["input_tokens"] for its in through) == sorted(
        its["input_tokens"] for its in direct
    )


@pytest.mark.parametrize("bench", ["nev", "web4"])
def test_the_temperature_is_the_one_that_calibrate_applies(bench, cli, tmp_path):
    engine, raw, tempered = f"{ENGINES}:numpy_logits", tmp_path / "raw", tmp_path / "tempered"
    scored(cli, "run", bench, "--demo", "--engine", engine, "--out", raw)
    fit = ["--fit", tmp_path / "fit"] if bench == "nev" else []
    if fit:
        scored(
            cli, "run", bench, "--demo", "--split=calibration", "--engine", engine, "--out", fit[1]
        )
    found = scored(cli, "calibrate", bench, raw, "--demo", *fit, "--out", tempered)["temperature"]
    with served("--engine", engine, "--temperature", repr(found)) as server:
        scored(cli, "run", bench, "--demo", "--engine", server.url, "--out", tmp_path / "served")
        assert call(server, path="/v1/models")[1]["models"][0]["temperature"] == found != 1
    ours, theirs = (
        {line["id"]: line["prediction"] for line in read_lines(path)[1]}
        for path in (tmp_path / "served", tempered)
    )
    assert theirs
    assert {id: ours[id] for id in theirs} == theirs


def test_a_run_resumes_only_against_the_same_checkpoint(tmp_path):
    def again(*flags):
        with served(*flags, "--port", port) as server:
            return ask(step_rows(2), server.url, tmp_path / "out.jsonl")[1].tally.reused

    with served("--engine", "lexical") as first:
        port = first.port
        ask(step_rows(1), first.url, tmp_path / "out.jsonl")
    assert again("--engine", "lexical") == 1
    with pytest.raises(BenchError, match="another model's answers"):
        again("--engine", "lexical", "--temperature", 2)


def test_a_function_without_a_name_claims_no_checkpoint(scripted, tmp_path):
    assert ask(step_rows(1), scripted.url, tmp_path / "out.jsonl")[1].meta["model"] == "scripted"
    with pytest.raises(BenchError, match="--resume"):
        ask(step_rows(2), scripted.url, tmp_path / "out.jsonl")


def test_bare_values_and_whole_responses_are_completed(scripted):
    whole = {"answers": {"how": 2, "which": "a", "yes": False, "more": 1}}
    whole["usage"] = {"input_tokens": 7, "truncated": True}
    _, response, _ = call(scripted, asking({"return": whole}))
    assert response == {
        "model": "scripted",
        "answers": {
            "yes": {"type": "noul", "noul": 0, "scaled_from": 0},
            "which": {"type": "choice", "choice": "a", "confidence": 1, "scaled_from": 0}
            | {"probabilities": {"b": 0, "a": 1}},
            "how": {"type": "score", "score": 2, "confidence": 1, "scaled_from": 0}
            | {"legend": {"0": "none", "1": "some", "2": "all"}}
            | {"probabilities": {"0": 0, "1": 0, "2": 1}},
        },
        "usage": {"input_tokens": 7, "output_tokens": 0, "truncated": True},
    }


def test_weights_are_scaled_and_say_so(scripted):
    given = {
        "yes": 0.25,
        "which": {"probabilities": [1, 3]},
        "how": {"probabilities": [0, 0.5, 0.5]},
    }
    yes, which, how = call(scripted, asking({"return": given}))[1]["answers"].values()
    assert (yes["noul"], how["score"], "scaled_from" in how) == (0.25, 1.5, False)
    assert (which["probabilities"], which["scaled_from"]) == ({"b": 0.25, "a": 0.75}, 4)


def test_the_engine_sees_no_label_and_the_keys_in_their_order(scripted):
    question = {"criteria": {"2": "\ud800", "10": ""}, "label": "2", "type": "choice"}
    status, response, _ = call(scripted, asking("echo", **{"\udc00": question}) | {"_meta": {}})
    assert (status, list(response["answers"])) == (200, ["\udc00"])
    del question["label"]
    assert str({"state": "echo", "questions": {"\udc00": question}}) in scripted.log()


BAD = {
    "no JSON": (b"{", 400),
    "empty": (b"", 400),
    "no UTF-8": (b'{"state": "\xff"}', 400),
    "NaN": (b'{"state": [NaN]}', 400),
    "deep": (b"[" * 100_000, 400),
    "no object": ([], 400),
    "no state": ({"questions": QUESTIONS}, 422),
    "no question": ({"state": "", "questions": {}}, 422),
    "a model's name": (asking() | {"model": 3}, 422),
    "images": (asking() | {"assets": {"a": {}}}, 422),
    "a question": (asking(q=[]), 422),
    "a type": (asking(q={"type": ["noul"]}), 422),
    "box": (asking(q={"type": "box"}), 422),
    "no options": (asking(q={"type": "choice", "criteria": {}}), 422),
    "256 options": (asking(q={"type": "score", "criteria": ["a"] * 256}), 422),
    "a level": (asking(q={"type": "score", "criteria": [None]}), 422),
    "instructions": (asking(q={"type": "noul", "instructions": 1}), 422),
    "513 questions": (asking(**{f"q{n}": {"type": "noul"} for n in range(513)}), 413),
    "9 MiB": (asking("x" * 9 * 2**20), 413),
    "declined": (asking({"return": None}), 422),
    "an exception": (asking("raise"), 500),
    "sys.exit": (asking("exit"), 500),
    "a missing answer": (asking({"return": {"yes": 1}}), 500),
    "an unknown option": (asking({"return": {"yes": 1, "which": "c", "how": 0}}), 500),
    "no answers": (asking({"return": 3}), 500),
}


@pytest.mark.parametrize("name", BAD)
def test_a_fault_fails_its_request_only(name, scripted):
    status, response, _ = call(scripted, BAD[name][0])
    assert (status, type(response["detail"])) == (BAD[name][1], str)
    assert "secret" not in response["detail"]
    assert call(scripted, asking())[0] == 200


def test_an_exception_is_in_the_log_as_text(scripted):
    call(scripted, asking("raise"))
    assert "RuntimeError: a secret \\x1b[2J" in scripted.log()


def test_other_routes_and_methods(scripted):
    assert call(scripted, path="/")[0] == 404
    status, _, headers = call(scripted)
    assert (status, headers["Allow"]) == (405, "POST")


def test_the_limit_holds_however_the_body_comes(scripted):
    packed = {"Content-Encoding": "gzip"}
    assert call(scripted, gzip.compress(json.dumps(asking()).encode()), headers=packed)[0] == 200
    assert call(scripted, gzip.compress(bytes(2**27)), headers=packed)[0] == 413
    with closing(http.client.HTTPConnection("127.0.0.1", scripted.port)) as client:
        client.request("POST", "/v1/systemone", [b" " * 2**20] * 9, encode_chunked=True)
        assert client.getresponse().status == 413


def test_a_client_that_waits_for_leave_to_send_gets_it(scripted):
    body = json.dumps(asking()).encode()
    head = b"POST /v1/systemone HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", scripted.port), timeout=60) as client:
        client.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body))
        assert client.recv(99).startswith(b"HTTP/1.1 100 ")
        client.sendall(body)
        assert client.recv(99).startswith(b"HTTP/1.1 200 ")


def test_a_slow_model_blocks_no_connection_and_a_full_queue_gives_503(tmp_path):
    release, held = tmp_path / "go", asking({"hold": str(tmp_path / "go")})
    with (
        served("--engine", f"{ENGINES}:scripted", "--max-queue", 3) as server,
        ThreadPoolExecutor(4) as pool,
    ):
        calls = [pool.submit(call, server, held) for _ in range(4)]
        status, _, headers = next(as_completed(calls)).result()
        assert (status, headers["Retry-After"]) == (503, "1")
        assert call(server, path="/v1/models")[0] == 200
        release.touch()
        assert sorted(its.result()[0] for its in calls) == [200, 200, 200, 503]
        assert call(server, asking())[0] == 200


def test_a_request_whose_client_has_gone_is_not_worked_on(tmp_path):
    held = asking({"hold": str(tmp_path / "go")})
    with served("--engine", f"{ENGINES}:scripted") as server, ThreadPoolExecutor(1) as pool:
        first = pool.submit(call, server, held)
        until(lambda: list(tmp_path.iterdir()))
        with pytest.raises(TimeoutError):
            call(server, held, timeout=0.2)
        call(server, path="/v1/models")
        (tmp_path / "go").touch()
        assert (first.result()[0], call(server, asking())[0]) == (200, 200)
    assert len(list(tmp_path.glob("go.*"))) == 1


def test_a_run_outlasts_a_queue_that_is_too_short():
    with served("--engine", "lexical", "--max-queue", 2) as server:
        assert ask(step_rows(12), server.url)[1].tally.answered == 12


def test_calls_of_an_async_engine_overlap_and_a_hung_one_frees_its_place():
    with served("--engine", f"{ENGINES}:meeting", "--max-queue", 3) as server:
        assert call(server, asking("raise"))[0] == 500
        for _ in range(4):
            with pytest.raises(TimeoutError):
                call(server, asking("99"), timeout=0.2)
        with ThreadPoolExecutor(2) as pool:
            assert [its[0] for its in pool.map(call, [server] * 2, [asking("2")] * 2)] == [200] * 2


def test_another_server_is_an_engine_too():
    body = request_of(1) | {"questions": {"a:b": {"type": "noul", "instructions": "?"}}}
    with (
        providers.Cloudflare() as clef,
        served("--engine", clef.url + clef.routes[0], env={"NEV_BENCH_SERVE_KEY": KEY}) as server,
    ):
        _, response, _ = call(server, body, headers={"Authorization": f"Bearer {KEY}"})
    assert (response["model"], response["answers"]) == ("clef-flash", providers.answers_to(body))
    assert KEY not in str(clef.headers)


def test_what_the_other_server_says_is_passed_on(tmp_path):
    routed = {"model": "router", "routing": {"model": "english"}, "usage": {"cost": 0.5}}
    replies = [(200, routed | {"answers": {"a": {"noul": 0.5}, "b": {"type": "refusal"}}})]
    replies += [(402, {}), (500, {"detail": "too large to process"})]
    body = asking(a={"type": "noul"}, b={"type": "noul"})
    with (
        ModelServer(fault=lambda body: replies.pop(0)) as other,
        served("--engine", other.url) as server,
    ):
        answered, unpaid, large = (call(server, body) for _ in range(3))
        (listed,) = call(server, path="/v1/models")[1]["models"]
    assert answered[1] == routed | {
        "answers": {"a": {"type": "noul", "noul": 0.5}, "b": {"type": "refusal"}},
        "usage": {"input_tokens": 0, "output_tokens": 0, "cost": 0.5},
    }
    assert (unpaid[0], "Add credit" in unpaid[1]["detail"]) == (422, True)
    assert (large[0], "-ub 8192" in large[1]["detail"]) == (422, True)
    assert not listed.keys() & {"run", "digest"}


def test_a_nouls_bare_number_takes_the_temperature():
    with served("--engine", f"{ENGINES}:scripted", "--temperature", 2) as server:
        _, response, _ = call(server, asking({"return": {"q": 0.9}}, q={"type": "noul"}))
    assert response["answers"]["q"] == {"type": "noul", "noul": pytest.approx(0.75)}


def test_a_key_guards_every_route():
    with served("--engine", "first", "--key-env", "MINE", env={"MINE": KEY}) as server:
        for given in ("", f"Bearer {KEY}x", f"Basic {KEY}", "Bearer é"):
            for body, path in ((asking(), "/v1/systemone"), (None, "/v1/models")):
                assert call(server, body, path, {"Authorization": given})[0] == 401
        headers = {"Authorization": f"bearer {KEY}", "Host": "model.test"}
        assert call(server, asking(), headers=headers)[0] == 200
        assert KEY not in server.log()


@pytest.mark.parametrize(("host", "status"), [("model.test", 403), ("[::1]:8", 200), ("a b", 403)])
def test_without_a_key_it_answers_to_loopbacks_names_only(host, status, scripted):
    assert call(scripted, asking(), headers={"Host": host})[0] == status


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--engine", "rules"], "cannot be served"),
        (["--engine", "nothing"], "has no engine"),
        (["--host", "0.0.0.0"], "needs a key"),
        (["--host", ""], "needs a key"),
        (["--key-env", "NOT_SET"], "names no environment variable"),
        (["--temperature", "0"], "from 0.05 to 20"),
        (["--temperature", "nan"], "from 0.05 to 20"),
        (["--port", "70000"], "1 to 65535"),
        (["--max-queue", "0"], "from 1"),
        ([], "Cannot listen"),
    ],
)
def test_a_mistake_stops_it_before_it_listens(flags, message, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = cli("serve", "--engine", "first", "--port", port, *flags)
    assert (status, message in err) == (2, True)


def test_ctrl_c_stops_it_in_the_middle_of_a_request(tmp_path):
    with served("--engine", f"{ENGINES}:scripted") as server, ThreadPoolExecutor(1) as pool:
        pool.submit(call, server, asking({"hold": str(tmp_path / "never")}))
        until(lambda: list(tmp_path.iterdir()))
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 130
        assert "Traceback" not in server.log()
