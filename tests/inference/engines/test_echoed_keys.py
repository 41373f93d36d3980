"""A key that a server echoes is neither saved nor printed, however it is encoded."""

import base64
import json
from urllib.parse import quote

import pytest

import nev_bench
import wci_bench
from tools.fixtures.made_up_rows import read_lines
from tools.fixtures.model_server import ModelServer

pytestmark = pytest.mark.slow

KEY = "sk-a+b/c"
SPELLINGS = [
    r"sk-a\u002Bb/c",
    r"sk-a\u002bb\/c",
    r"sk-a\\u002Bb\\\/c",
    r"sk-a\x2bb/c",
    "".join(f"\\u{ord(char):04x}" for char in KEY),
    "sk-a%2bb/c",
    "sk-a%252Bb%252Fc",
    "%73k%2Da+b%2Fc",
    "sk-a b/c",
    "sk-a&#43;b&#x2F;c",
    "sk-a&plus;b&sol;c",
    "sk-a&amp;#043;b/c",
    r"sk-a\u0026#43;b/c",
    quote(r"sk-a\u002Bb&#47;c"),
    KEY.encode().hex(),
]


def chat(content):
    return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """The saved line, if any, and all that was printed, when a server gives this reply."""

    def run(*reply, key=KEY):
        monkeypatch.setenv("MY_KEY", key)
        out = tmp_path / "out.jsonl"
        with ModelServer(fault=lambda body: reply) as server:
            given = ["--engine", server.url, "--key-env", "MY_KEY", "--out", out, "--overwrite"]
            _, *printed = cli("run", "wci", "--demo", "--sample", 1, *given)
        return read_lines(out)[1][0] if out.exists() else None, "".join(printed)

    return run


def test_an_escape_in_an_error_is_masked(run):
    line, printed = run(400, rb'{"error": {"message": "Bad key sk-a\u002Bb/c."}}')
    assert line["error"] == "refused (HTTP 400): Bad key [key]."
    assert "Bad key [key]." in printed
    assert KEY not in printed


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_is_masked_and_the_rest_is_kept(run, spelling):
    text = f"a%20b {spelling} &lt; \\u00e9 {spelling}{spelling}"
    masked = text.replace(spelling, "[key]")
    assert run(400, text.encode())[0]["error"] == f"refused (HTTP 400): {masked}"
    assert run(400, {"detail": text})[0]["error"] == f"refused (HTTP 400): {masked}"
    assert run(200, chat(text))[0]["prediction"] == masked
    nested = json.dumps({"said": json.dumps([text])})
    assert json.loads(run(200, chat(nested))[0]["prediction"]) == {"said": json.dumps([masked])}


@pytest.mark.parametrize("before", ["", ":", "u:", "user:", "Bearer "])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_base64_is_masked(run, before, encode):
    key = "sk-" + "a+b/c?>~" * 9
    encoded = encode(f"{before}{key}:".encode()).decode().strip()
    for text in (encoded, quote(encoded, safe="")):
        left = run(200, chat(text), key=key)[0]["prediction"]
        assert "[key]" in left
        assert len(left) < 25


@pytest.mark.parametrize("key", ['sk-%41"b\\n+&amp;', "sk-a\\b+c"])
def test_a_key_may_look_encoded_itself(run, key):
    for text in (key, quote(key), json.dumps(key)[1:-1].replace("+", r"\u002B")):
        assert run(200, chat(f"<{text}>"), key=key)[0]["prediction"] == "<[key]>"


def test_a_body_in_utf_16_is_masked(run):
    assert "[key]" in run(400, KEY.encode("utf-16-le"))[0]["error"]


@pytest.mark.parametrize(
    "reply",
    [
        (401, rb'{"detail": "sk-a\u002Bb/c"}'),
        (307, b"", {"Location": "/sk-a%2bb%2fc"}),
    ],
)
def test_an_error_that_stops_the_run_is_masked(run, reply):
    line, printed = run(*reply)
    assert line is None
    assert "[key])" in printed


def test_the_models_name_and_checkpoint_are_masked(tmp_path):
    ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO, sample=1)
    with ModelServer() as server:
        server.served = server.checkpoint = f"for {KEY}"
        nev_bench.predict(ds, server.url, api_key=KEY, out=tmp_path / "out.jsonl")
    assert read_lines(tmp_path / "out.jsonl")[0]["model"] == "for [key]"
    assert KEY not in (tmp_path / "out.jsonl").read_text()


@pytest.mark.parametrize("key", ["EMPTY", "not-needed", "123456"])
def test_a_placeholder_does_not_change_an_answer(key):
    ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO, sample=1)
    with ModelServer(fault=lambda body: (200, chat(f"#{key}"))) as server:
        assert wci_bench.predict(ds, server.url, api_key=key)[0]["prediction"] == f"#{key}"
