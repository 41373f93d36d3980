import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nevkit.core import registry

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_with_trainer.py"


def save_tiny_model(folder):
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizerFast, set_seed

    text = Path(registry.demo_folder("nev"), "heldout/calibration.jsonl").read_text("utf-8")
    words = sorted(set(re.findall("[a-z]+", text.lower())))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    set_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(vocabulary), num_hidden_layers=1, num_labels=1, **sizes)
    BertForSequenceClassification(config).save_pretrained(folder)


@pytest.mark.model
def test_it_logs_the_figures_and_keeps_the_best_checkpoint(tmp_path):
    save_tiny_model(tmp_path / "tiny")
    flags = ["--demo", "--model", "tiny", "--out", "run", "--learning-rate", "0.02"]
    done = subprocess.run(
        [sys.executable, EXAMPLE, *flags], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    state = json.loads((tmp_path / "run/trainer_state.json").read_text())
    logged = [line for line in state["log_history"] if "eval_steps_fully_right" in line]
    assert len(logged) == 3
    for line in logged:
        assert line["eval_steps_fully_right_ci_low"] <= line["eval_steps_fully_right"]
        assert (line["eval_n_unanswered"], line["eval_n_invalid"]) == (0, 0)
    assert len({line["eval_nll"] for line in logged}) == 3, "it must score the live model"

    best = max(logged, key=lambda line: line["eval_steps_fully_right"])
    assert state["best_model_checkpoint"].endswith(f"checkpoint-{best['step']}")
    kept = json.loads((tmp_path / "run/best_results.json").read_text())
    assert kept["best_nll"] == pytest.approx(best["eval_nll"])
    assert (tmp_path / "run/best/model.safetensors").is_file()
