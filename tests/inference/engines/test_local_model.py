"""A few rows of each benchmark through a real model from the Hub's cache."""

import json

import pytest

import nev_bench
import wci_bench
import web4_bench
from nevkit.core.errors import BenchError
from tests.support.running import ask, scored
from tools.fixtures.made_up_rows import chat_rows, step_rows

pytestmark = pytest.mark.model
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def pair():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(SMOL, local_files_only=True, dtype="float32")
    return model, AutoTokenizer.from_pretrained(SMOL, local_files_only=True)


def test_by_name_and_loaded_are_one_model(pair, tmp_path, cli, capsys, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    out = tmp_path / "out.jsonl"
    given = ["run", "nev", "--demo", "--sample", 1, "--engine", f"hf:{SMOL}", "--out", out]
    result = scored(cli, *given)
    assert (result["n_unanswered"], result["n_invalid"]) == (0, 0)
    assert 0 < result["nll"] < 20
    nev_bench.predict(
        nev_bench.load(split="test", data_dir=nev_bench.DEMO, sample=2), pair, out=out
    )
    assert "1 answers reused, 1 asked for" in capsys.readouterr().err


def test_web4s_three_types_of_question(pair):
    def one_of_each_type(row):
        request = json.loads(row["request"])
        kept = {
            question["type"]: (name, question) for name, question in request["questions"].items()
        }
        return {"request": json.dumps(request | {"questions": dict(kept.values())})}

    ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO, sample=1).map(one_of_each_type)
    predicted = web4_bench.predict(ds, pair)
    given = json.loads(predicted[0]["prediction"]).values()
    assert sorted(answer["type"] for answer in given) == ["choice", "noul", "score"]
    assert web4_bench.score(predicted)["n_invalid"] == 0


def test_wci_through_a_pipeline(pair):
    from transformers import pipeline

    ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO, sample=1)
    engine = pipeline("text-generation", model=pair[0], tokenizer=pair[1], device="cpu")
    predicted = wci_bench.predict(ds, engine, settings={"max_tokens": 4})
    assert predicted[0]["prediction"]
    assert wci_bench.score(predicted)["changed_settings"] == {"max_tokens": 4}


def test_a_reply_that_ends_by_itself(pair):
    rows = chat_rows("What is the capital of France?")
    line = ask(rows, pair, settings={"max_tokens": 40})[0]["c0"]
    assert ("Paris" in line["prediction"], line["finish_reason"]) == (True, "stop")


def test_what_cannot_be_a_local_engine_is_explained(pair, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "head.pt").touch()
    for engine, message in [
        ("hf:somebody/Nev-0.8B", "own head.*kev.serve"),
        (f"hf:{tmp_path / 'own'}", "own head.*kev.serve"),
        (f"hf:{tmp_path}", "Cannot load"),
        (pair[0], "as a pair"),
    ]:
        with pytest.raises(BenchError, match=message):
            ask(step_rows(1), engine)
    for settings in ({"reasoning": {"effort": "high"}}, {"max_tokens": "9"}):
        with pytest.raises(BenchError, match="setting"):
            ask(chat_rows("?"), pair, settings=settings)
