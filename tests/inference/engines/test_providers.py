"""Hosted providers, against mocks that enforce their documented limits."""

import json

import openrouter
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nevkit.core.errors import BenchError
from nevkit.inference.engines.http.limits import fit
from nevkit.inference.engines.http.providers import CLOUDFLARE
from tests.support.running import ask, scored
from tools.fixtures import providers
from tools.fixtures.made_up_rows import read_lines, request_of, step_rows
from tools.fixtures.model_server import ModelServer

pytestmark = pytest.mark.slow

KEY = "sk-made-up-0123456789"
HOSTED = {
    "typesafe": (providers.TypeSafe, None, "jev-latest"),
    "zen": (providers.Zen, "jev-1.13-free", "jev-1.13-free"),
    "openrouter-jev": (providers.OpenRouter, None, "typesafe/jev-1.14"),
    "openrouter-clef": (providers.OpenRouter, "cloudflare/clef-flash", "cloudflare/clef-flash"),
    "openrouter-openai": (providers.OpenRouter, providers.OPENAI_MODEL, providers.OPENAI_MODEL),
    "openrouter-alpha": (providers.OpenRouterAlpha, None, "typesafe/jev-1.14"),
    "cloudflare": (providers.Cloudflare, None, "clef-flash"),
}
UNCHANGED = "tools.fixtures.providers:answers_to"
NOUL = {"type": "noul", "instructions": "?"}


def address_of(server):
    return server.url + server.routes[0]


def choice(n_options):
    return {
        "type": "choice",
        "instructions": "?",
        "criteria": dict.fromkeys(map(str, range(n_options))),
    }


def row_asking(questions):
    (row,) = step_rows(1)
    row.request["questions"] = questions
    return row


def predictions_in(path):
    return {line["id"]: line["prediction"] for line in read_lines(path)[1]}


def check_all_are_answered(name, data, cli, tmp_path, monkeypatch):
    """With the answers that the same model gives to the requests as they stand."""
    mock, model, filed_under = HOSTED[name]
    out, plain = tmp_path / "out.jsonl", tmp_path / "plain.jsonl"
    monkeypatch.setenv("OPENROUTER_API_KEY" if mock is providers.OpenRouter else "MINE", KEY)
    with mock(key=KEY) as server:
        engine = ["--engine", address_of(server), "--key-env", "MINE"]
        if mock is providers.OpenRouter:
            monkeypatch.setenv("OPENROUTER_BASE_URL", f"{server.url}/api/v1")
            engine = ["--engine", "openrouter"]
        result = scored(
            cli, "run", *data, *engine, *(["--model", model] if model else []), "--out", out
        )
    scored(cli, "run", *data, "--engine", UNCHANGED, "--out", plain)
    assert (server.refused, result["run"]["unanswered"]) == ([], {})
    assert predictions_in(out) == predictions_in(plain)
    assert read_lines(out)[0]["model"] == filed_under
    assert "truncated_requests" not in result["faults"]
    return result["run"], read_lines(out)[0]


@pytest.mark.parametrize("name", HOSTED)
def test_all_of_web4_is_accepted(name, reference, cli, tmp_path, monkeypatch):
    data = ["web4", "--data", reference / "web4/data/v1"]
    run, meta = check_all_are_answered(name, data, cli, tmp_path, monkeypatch)
    assert run["answered"] == 409
    assert ("question_names" in meta.get("adapted", {})) == (
        name in ("cloudflare", "openrouter-clef")
    )
    assert run["cost"] == (0.10225 if name.startswith("openrouter") else None)


@pytest.mark.parametrize("name", HOSTED)
@pytest.mark.parametrize("rows", [[], ["--config", "mind2web-explicit", "--split", "train"]])
def test_the_nev_bench_demo_is_accepted(name, rows, cli, tmp_path, monkeypatch):
    run, meta = check_all_are_answered(name, ["nev", "--demo", *rows], cli, tmp_path, monkeypatch)
    assert run["answered"] > 0
    if rows:
        needs_two = name in ("cloudflare", "openrouter-clef", "openrouter-openai")
        assert ("one_option_questions" in meta.get("adapted", {})) == needs_two


def test_openrouters_own_client_accepts_its_mock():
    request = request_of(1)
    request["questions"]["a:b"] = {"type": "score", "instructions": "?", "criteria": ["s", "l"]}
    with providers.OpenRouter(key=KEY) as server:
        client = openrouter.OpenRouter(api_key=KEY, server_url=f"{server.url}/api/v1")
        response = client.system_one.create(model="jev-latest", **request)
        with pytest.raises(openrouter.errors.BadRequestResponseError, match="name is not allowed"):
            client.system_one.create(model="cloudflare/clef-flash", **request)
        ask([row_asking(request["questions"])], address_of(server), model="jev-latest", api_key=KEY)
    assert [its.type for its in response.answers.values()] == ["choice", "choice", "noul", "score"]
    assert (response.model, response.usage.cost) == ("typesafe/jev-1.14", server.COST)
    assert server.bodies[0]["questions"] == server.bodies[-1]["questions"]
    assert server.bodies[0].keys() == server.bodies[-1].keys()


@pytest.mark.parametrize(
    ("questions", "why"),
    [
        ({f"q{n}": NOUL for n in range(65)}, "65 questions, and it takes 64"),
        ({"q": choice(256)}, "a question with 256 options, and it takes 255"),
        (
            {"q": {"type": "score", "instructions": "?", "criteria": ["x"] * 11}},
            "a question with 11 levels, and it takes 10",
        ),
        ({"q": {"type": "noul"}}, "a question without `instructions`, which it requires"),
    ],
)
def test_a_row_beyond_the_limits_is_a_counted_refusal(questions, why):
    assert providers.breach_of_clef({"questions": questions})
    rows = list(step_rows(12))
    for row in rows[:11]:
        row.request["questions"] = questions
    with providers.Cloudflare() as server:
        lines, outcome = ask(rows, address_of(server))
    assert lines["r0"]["error"] == f"refused (beyond Cloudflare's limits): {why}"
    assert (outcome.tally.answered, outcome.tally.faults.total(), len(server.bodies)) == (1, 11, 1)


def test_a_row_at_the_limits_is_sent():
    questions = {f"q{n}": NOUL for n in range(63)} | {"most": choice(255), "only": choice(1)}
    with providers.Cloudflare() as server:
        lines, _ = ask([row_asking(questions)], address_of(server))
    assert list(lines["r0"]["prediction"]) == list(questions)


def test_a_row_with_nothing_to_decide_is_not_sent():
    with providers.Cloudflare() as server:
        lines, _ = ask([row_asking({"only": choice(1)})], address_of(server))
    assert (server.bodies, lines["r0"]["prediction"]["only"]["probabilities"]) == ([], {"0": 1})


def test_what_was_adapted_survives_a_resumed_run(tmp_path):
    out, rows = tmp_path / "out.jsonl", list(step_rows(2))
    rows[0].request["questions"]["a:b"] = NOUL
    with providers.Cloudflare() as server:
        ask(rows[:1], address_of(server), out)
        ask(rows, address_of(server), out, resume=True)
    assert (len(server.bodies), list(read_lines(out)[0]["adapted"])) == (2, ["question_names"])


@given(st.lists(st.text("a:_1é", max_size=4) | st.text("ab", min_size=99), unique=True, max_size=9))
def test_any_names_map_back_exactly(names):
    questions = {name: NOUL | {"instructions": name} for name in names}
    fitted = fit(questions, CLOUDFLARE.limits)
    assert not names or providers.breach_of_clef({"questions": fitted.sent}) is None
    echoed = {name: question["instructions"] for name, question in reversed(fitted.sent.items())}
    assert list(fitted.restored(echoed).items()) == [(name, name) for name in names]


def test_a_gateways_chat_model_is_never_the_default():
    with providers.Zen() as server, pytest.raises(BenchError, match=r"--model.*lists 'jev-1\.13'"):
        ask(step_rows(1), address_of(server))
    assert server.bodies == []


def test_aliases_of_one_checkpoint_need_no_model():
    with ModelServer() as server:
        server.listing = lambda path: {"models": [{"name": n, "run": "x"} for n in ("kev", "k")]}
        ask(step_rows(1), server.url)
    assert server.bodies[0]["model"] == "kev"


def test_openrouter_is_asked_for_its_decision_models(monkeypatch):
    with providers.OpenRouter() as server:
        monkeypatch.setenv("OPENROUTER_BASE_URL", f"{server.url}/api/v1")
        _, outcome = ask(step_rows(1), "openrouter", model="typesafe/jev-1.14")
    assert outcome.meta["identity"]["checkpoint"]["canonical_slug"] == "typesafe/jev-1.14-2026"


def test_ollama_is_known_by_its_list_and_gets_no_one_option_choice():
    with ModelServer() as server:
        server.listing = lambda path: {"data": [{"id": "kev:0.8b", "owned_by": "library"}]}
        lines, _ = ask([row_asking({"only": choice(1), "done": NOUL})], server.url)
    assert list(server.bodies[0]["questions"]) == ["done"]
    assert list(lines["r0"]["prediction"]) == ["only", "done"]


def test_an_envelope_is_read_from_any_server():
    inner = {"model": "m", "answers": {"done": {"noul": 1}}, "usage": {"input_tokens": 3}}
    with ModelServer(fault=lambda body: (200, {"result": inner})) as server:
        line = ask(step_rows(1), server.url)[0]["r0"]
    assert (line["prediction"], line["input_tokens"], line["model"]) == (inner["answers"], 3, "m")


def test_a_declined_question_is_unanswered_and_not_malformed(cli, tmp_path):
    def decline(body):
        answers = providers.answers_to(body)
        return 200, {"answers": answers | {next(iter(answers)): {"type": "refusal"}}}

    for bench in ("nev", "web4"):
        with ModelServer(fault=decline) as server:
            out = tmp_path / f"{bench}.jsonl"
            given = ["--engine", server.url, "--out", out]
            result = scored(cli, "run", bench, "--demo", *given)
        n_alone = sum(len(body["questions"]) == 1 for body in server.bodies)
        refused = {"refused (the model declined every question)": n_alone} if bench == "nev" else {}
        assert result["run"]["unanswered"] == refused
        assert result["faults"]["declined_answers"] == len(server.bodies) - n_alone
        assert "malformed_rows" not in result["faults"]


def test_a_setting_reaches_a_system_one_server_and_the_signature(cli, tmp_path):
    with providers.TypeSafe() as server:
        run = ["run", "nev", "--demo", "--engine", server.url, "--out", tmp_path / "out.jsonl"]
        result = scored(cli, *run, "--set", "max_len=8192")
        status, _, err = cli(*run, "--set", "max_len=512")
    assert {body["max_len"] for body in server.bodies} == {8192}
    assert "|settings:max_len=8192|" in result["signature"]
    assert (status, "another model's answers" in err) == (2, True)
    (row,) = [
        r for r in scored(cli, "leaderboard", "nev", run[-1], "--demo")["rows"] if r["signature"]
    ]
    assert row["not_comparable"][0] == "demo data"
    assert "settings" not in json.dumps(row["not_comparable"])


def test_a_price_gives_an_estimate_before_and_after(cli, tmp_path):
    dry = scored(cli, "run", "wci", "--demo", "--dry-run", "--price", "2.5/15")
    spend = (dry["estimated_input_tokens"] * 2.5 + dry["requests"] * 800 * 15) / 1e6
    assert dry["estimated_cost"] == pytest.approx(spend)
    assert "estimated cost" in cli("run", "nev", "--demo", "--dry-run", "--price", "$0.04")[1]
    assert scored(cli, "run", "nev", "--demo", "--dry-run")["estimated_cost"] is None
    with ModelServer() as server:
        given = ["--engine", server.url, "--out", tmp_path / "out.jsonl", "--price", "1000/2000"]
        run = scored(cli, "run", "nev", "--demo", *given)["run"]
    assert run["estimated_cost"] == pytest.approx(run["answered"] * 0.011)


def test_a_cost_says_how_many_answers_it_leaves_out(cli, tmp_path):
    def uncounted(body):
        return len(server.bodies) <= 3 and (200, {"answers": providers.answers_to(body)})

    with ModelServer(fault=uncounted) as server:
        given = ["--engine", server.url, "--out", tmp_path / "out.jsonl", "--price", "1"]
        assert "$0.000261 (without 3 answers" in cli("run", "nev", "--demo", *given)[1]


@pytest.mark.parametrize("price", ["0,04", "-1", "nan", "1/2/3", ""])
def test_a_price_that_could_be_misread_is_refused(price, cli):
    status, _, err = cli("run", "nev", "--demo", "--dry-run", f"--price={price}")
    assert (status, "is not a price" in err) == (2, True)
