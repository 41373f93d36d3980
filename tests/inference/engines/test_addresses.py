"""Where requests and keys would go. Nothing here opens a connection."""

import sys

import pytest

from nevkit.core import registry
from nevkit.core.errors import BenchError
from nevkit.inference.engines.base import EngineOptions
from nevkit.inference.engines.choose import choose_engine
from nevkit.inference.engines.http.listing import Listing

KEYS = ["JEV_API_KEY", "TYPESAFE_API_KEY", "OPENROUTER_API_KEY", "OPENAI_API_KEY"]
KEYS += ["CLOUDFLARE_API_TOKEN"]
CLEF = "https://api.cloudflare.com/client/v4/accounts/1/ai/run/@cf/cloudflare/clef"


def chosen(engine, benchmark="nev", **options):
    return choose_engine(engine, registry.benchmark(benchmark).task(), EngineOptions(**options))


@pytest.mark.parametrize(
    ("typed", "benchmark", "address"),
    [
        (None, "nev", "http://127.0.0.1:8009/v1/systemone"),
        ("localhost:8009", "nev", "http://localhost:8009/v1/systemone"),
        ("http://[::1]:1/", "nev", "http://[::1]:1/v1/systemone"),
        ("https://a.test/zen/v1/", "web4", "https://a.test/zen/v1/systemone"),
        ("https://A.test:443/v1/systemone", "nev", "https://a.test/v1/systemone"),
        ("https://a.test/api/alpha/decisions?key=1", "nev", "https://a.test/api/alpha/decisions"),
        ("http://a.test:8000", "wci", "http://a.test:8000/v1/chat/completions"),
        ("openrouter", "wci", "https://openrouter.ai/api/v1/chat/completions"),
        ("openrouter", "web4", "https://openrouter.ai/api/v1/systemone"),
        (CLEF, "nev", CLEF),
    ],
)
def test_an_address_is_completed(typed, benchmark, address):
    assert str(chosen(typed, benchmark).address) == address


def test_each_benchmark_reads_upstreams_variable(monkeypatch):
    monkeypatch.setenv("JEV_URL", "http://jev.test/v1/systemone")
    assert chosen(None, "web4").address.host == "jev.test"
    monkeypatch.setenv("W4_LOCAL_ENGINE_URL", "http://w4.test")
    assert [chosen(None, name).address.host for name in ("nev", "web4")] == ["jev.test", "w4.test"]


@pytest.mark.parametrize(
    ("url", "benchmark", "set_too", "key"),
    [
        ("http://127.0.0.1:1", "nev", {}, "JEV_API_KEY"),
        ("http://127.0.0.1:1", "nev", {"JEV_URL": "http://127.0.0.1:2"}, None),
        ("https://a.test", "nev", {"JEV_URL": "https://a.test/v1/systemone"}, "JEV_API_KEY"),
        (None, "nev", {"JEV_URL": "a.test:8009"}, "JEV_API_KEY"),
        ("http://a.test", "nev", {"JEV_URL": "https://a.test"}, None),
        ("https://a.test", "nev", {}, None),
        ("https://api.typesafe.ai", "nev", {"JEV_URL": "https://a.test"}, "TYPESAFE_API_KEY"),
        ("https://api.typesafe.ai.a.test", "nev", {}, None),
        ("https://openrouter.ai/api/alpha/decisions", "nev", {}, "OPENROUTER_API_KEY"),
        ("openrouter", "wci", {}, "OPENROUTER_API_KEY"),
        ("openrouter", "nev", {}, "OPENROUTER_API_KEY"),
        ("openrouter", "wci", {"OPENROUTER_BASE_URL": "https://a.test/v1"}, "OPENROUTER_API_KEY"),
        ("https://b.test", "nev", {"OPENROUTER_BASE_URL": "https://a.test/v1"}, None),
        (CLEF, "nev", {}, "CLOUDFLARE_API_TOKEN"),
        (CLEF.replace("api.cloudflare.com", "a.test"), "nev", {}, None),
        ("https://opencode.ai/zen/v1", "nev", {}, "JEV_API_KEY"),
        ("http://openrouter.ai/api/v1", "wci", {}, None),
        ("http://127.0.0.1:1", "wci", {}, None),
        ("https://api.openai.com", "wci", {}, "OPENAI_API_KEY"),
        ("https://api.openai.com", "wci", {"OPENAI_BASE_URL": "https://a.test/v1"}, None),
        ("https://a.test", "wci", {"OPENAI_BASE_URL": "https://a.test/v1"}, "OPENAI_API_KEY"),
    ],
)
def test_a_key_is_meant_for_one_host(url, benchmark, set_too, key, monkeypatch):
    for name, value in ({name: name for name in KEYS} | set_too).items():
        monkeypatch.setenv(name, value)
    found = chosen(url, benchmark).client.key
    assert (found and found.value) == key


@pytest.mark.parametrize(
    ("engine", "options", "message"),
    [
        ("https://me:hunter2@a.test", {}, "user name or password"),
        ("me:hunter2@a.test/v1", {}, "has no engine"),
        ("https://a.test", {"api_key": "hunter2\nX: 1"}, "line break"),
        ("http://a.test:99999?hunter2", {}, "not a valid URL"),
        ("ftp://a.test", {}, "not a valid URL"),
        ("http://a.test/v1/chat/completions", {}, "ends in /systemone"),
        ("rules", {}, "one of: random, first, lexical"),
        ("no_such_module:f", {}, "no module 'no_such_module'"),
        ("json:nothing", {}, "no function 'nothing'"),
        (3, {}, "not an engine"),
        ("first", {"concurrency": 0}, "from 1 to 512"),
        ("first", {"rate_limit": float("nan")}, "above 0"),
        ("http://a.test", {"settings": {"state": 1}}, "'state' cannot be set"),
        ("hf:any", {"settings": {"max_tokens": 1}}, "no inference settings"),
        ("laya", {"settings": {"max_tokens": 1}}, "Laya has no setting 'max_tokens'"),
        ("laya", {"settings": {"max_len": "8192"}}, "a whole number"),
        ("https://api.openai.com/v1/decisions", {}, "--engine openrouter --model openai/"),
        ("https://api.openai.com", {}, "--engine openrouter --model openai/"),
        (CLEF, {"model": "clef-flash"}, "serves 'clef', not 'clef-flash'"),
    ],
)
def test_a_bad_engine_is_refused_without_its_secret(engine, options, message, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    with pytest.raises(BenchError, match=message) as caught:
        chosen(engine, **options)
    assert "hunter2" not in str(caught.value)


def test_a_choice_without_effect_is_pointed_out():
    (warning,) = chosen("http://a.test", batch_size=4).warnings
    assert warning == "--batch-size (batch_size=) has no effect on an endpoint."


@pytest.mark.parametrize(
    ("body", "facts"),
    [
        ({"models": [{"name": "a"}, {"name": "b"}], "run": "x"}, {"name": "a", "run": "x"}),
        ({"data": [{"id": "m", "root": "/w", "created": 7}]}, {"name": "m", "root": "/w"}),
        ({"data": [{"id": "a.gguf", "meta": {"size": 5}}]}, {"name": "a.gguf", "size": 5}),
        ({"data": [{"id": "m", "owned_by": "library", "created": 7}]}, {"name": "m", "created": 7}),
        (
            {"data": [{"id": "hf.co/me/m:q4", "owned_by": "me", "created": 7}]},
            {"name": "hf.co/me/m:q4", "created": 7},
        ),
        (
            {"data": [{"id": n, "owned_by": "library", "created": 7} for n in ("a:1", "m:latest")]},
            {"name": "m:latest", "created": 7},
        ),
        ({"data": [{"id": "me/m:q4", "owned_by": "vllm", "created": 7}]}, {"name": "me/m:q4"}),
        ({"revisions": {"m": "abc", "n": "def"}}, {"name": "m", "revision": "abc"}),
        ({"revisions": {"n": "def"}}, {}),
        ({"data": [{"id": "a"}, {"id": "b"}]}, {}),
        ({"models": "none"}, {}),
    ],
)
def test_only_a_listings_lasting_facts_count(body, facts):
    assert Listing.read(body).checkpoint("m") == facts
