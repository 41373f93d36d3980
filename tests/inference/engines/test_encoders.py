"""Encoders as engines, without any training."""

import json

import pytest

import nev_bench
import wci_bench
import web4_bench
from nevkit.core.errors import BenchError
from tests.support.running import ask, scored
from tools.fixtures.made_up_rows import step_rows
from tools.fixtures.tiny_encoders import tiny_encoder

pytestmark = pytest.mark.model
EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L4-v2"
HTML = "<a href=#>Careers</a> <a href=#>Delivery costs</a> <a href=#>Privacy</a>"


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


def rows_of(*records):
    return nev_bench.load(split="test", records=list(records))


def target_of(ds, engine):
    return json.loads(nev_bench.predict(ds, engine)[0]["prediction"])["click_target"]


@pytest.mark.parametrize("name", [EMBEDDING, CROSS_ENCODER])
def test_a_real_one_answers_all_three_benchmarks(name):
    ds = rows_of(nev_bench.step("Find the price of shipping.", HTML, target="2"))
    assert target_of(ds, f"hf:{name}")["choice"] == "2"
    ds = web4_bench.load(split="test", data_dir=web4_bench.DEMO, sample=1)
    result = web4_bench.score(web4_bench.predict(ds, f"hf:{name}"))
    assert (result["n_unanswered"], result["n_invalid"]) == (0, 0)
    ds = wci_bench.load("all", split="test", data_dir=wci_bench.DEMO).select(range(5))
    for row in wci_bench.predict(ds, f"hf:{name}"):
        chosen = json.loads(row["prediction"])["final_action"]
        assert chosen in [its["answer"] for its in row["candidates"]]


def test_a_cross_encoder_is_shown_the_texts_of_questions(tmp_path):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder = tiny_encoder(tmp_path / "tiny")
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    html = "<a href=#>Home</a> <a href=#>Our story and help</a> <button>Save</button>"
    ds = rows_of(nev_bench.step("Save it.", html, target="3", recent_actions=["CLICK Home"]))
    asked = nev_bench.questions(ds)[1]
    inputs = tokenizer([asked["context"]] * 3, asked["options"], padding=True, return_tensors="pt")
    with torch.no_grad():
        expected = model(**inputs).logits[:, 0].softmax(0).tolist()
    assert max(expected) - min(expected) > 1e-3
    for engine in (f"hf:{folder}", (model, tokenizer)):
        found = list(target_of(ds, engine)["probabilities"].values())
        assert found == pytest.approx(expected, abs=1e-6)


def test_a_shared_context_is_bert_with_a_mask(tmp_path):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from nevkit.inference.engines.encoder.shared import score_shared
    from nevkit.inference.engines.encoder.tokens import Encoded, Template

    folder = tiny_encoder(tmp_path / "tiny")
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    template = Template(AutoTokenizer.from_pretrained(folder))

    def alone(context, text):
        n, m = len(context) + 2, len(text) + 1
        mask = torch.zeros(1, 1, n + m, n + m)
        mask[..., :n, n:] = -1e9
        states = model.bert.embeddings(
            input_ids=torch.tensor([[2, *context, 3, 2, *text]]),
            token_type_ids=torch.tensor([[0] * (n + 1) + [1] * len(text)]),
            position_ids=torch.tensor([[*range(n), 0, *range(n, n + len(text))]]),
        )
        states = model.bert.encoder(states, attention_mask=mask).last_hidden_state
        return model.classifier(model.bert.pooler(states[:, n:])).item()

    # Enough for several blocks and several passes.
    many = [list(range(5 + n, 5 + n + n % 60)) for n in range(150)]
    batch = [Encoded([7, 8, 9], many, 0, False, False), Encoded([], [[9], [10]], 0, False, False)]
    expected = [alone(its.context, text) for its in batch for text in its.texts]
    assert score_shared(model, template, batch).tolist() == pytest.approx(expected, abs=1e-5)


def test_what_does_not_fit_is_counted(tmp_path, cli):
    records = [
        nev_bench.step("Open it.", HTML, target="1"),
        nev_bench.step("Open it.", HTML, target="1", content=["a line of the page"] * 100),
        nev_bench.step("Open it. " * 100, HTML, target="1"),
    ]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, records)))
    given = ["--records", tmp_path / "r.jsonl", "--out", tmp_path / "out.jsonl"]
    run = scored(cli, "run", "nev", *given, "--engine", f"hf:{tiny_encoder(tmp_path / 't')}")["run"]
    assert (run["answered"], run["shortened"], run["truncated"]) == (3, 2, 1)


@pytest.mark.parametrize(
    ("architecture", "changes", "message"),
    [
        ("BertForMaskedLM", {}, "is a BertForMaskedLM.*--base"),
        ("BertForTokenClassification", {}, "is a BertForTokenClassification"),
        ("BertForSequenceClassification", {"num_labels": 3}, "classifier of 3 classes"),
        ("BertForSequenceClassification", {"nev_bench": {"format": 2}}, "Upgrade nev-bench"),
        ("BertForSequenceClassification", {"nev_bench": {"format": 1}}, "did not write"),
    ],
)
def test_any_other_kind_is_refused_before_its_weights_load(
    architecture, changes, message, tmp_path
):
    folder = tiny_encoder(tmp_path / "tiny", architecture, **changes)
    (folder / "model.safetensors").write_text("no weights")
    with pytest.raises(BenchError, match=message):
        ask(step_rows(1), f"hf:{folder}")


@pytest.mark.parametrize("family", ["t5", "vit", "whisper"])
def test_a_model_of_another_job_is_refused(family, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": family}))
    with pytest.raises(BenchError, match=f"is a {family}.*An engine is"):
        ask(step_rows(1), f"hf:{tmp_path}")


def test_the_stated_pooling_is_used(tmp_path):
    folder, ds = (
        tiny_encoder(tmp_path / "t", "BertModel"),
        rows_of(nev_bench.step("Help", HTML, target="1")),
    )
    unstated = target_of(ds, f"hf:{folder}")
    modules = [{"type": "sentence_transformers.models.Pooling", "path": "pool"}]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "pool").mkdir()

    def with_pooling(way):
        (folder / "pool/config.json").write_text(json.dumps({f"pooling_mode_{way}": True}))
        return target_of(ds, f"hf:{folder}")

    assert with_pooling("mean_tokens") == unstated != with_pooling("cls_token")
    with pytest.raises(BenchError, match="max_tokens, which only sentence-transformers"):
        with_pooling("max_tokens")
