"""Laya's real package, as a server and in process, with tiny random checkpoints."""

import json
import socket
import threading
from contextlib import contextmanager

import pytest

from nevkit.core.errors import BenchError, BenchWarning
from tests.support.running import ask, scored
from tools.fixtures.made_up_rows import read_lines, step_rows

pytestmark = pytest.mark.model

PUBLISHED = ["--model", "multilingual", "--set", "max_len=8192", "--set", "head_max_len=4096"]
NAMES = ("english", "multilingual", "typed-decisions")


def write_checkpoint(folder, seed, max_len):
    import torch
    from laya.common import DecisionModel
    from safetensors.torch import save_file
    from transformers import AutoTokenizer, ModernBertConfig, ModernBertModel

    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=True)
    tokenizer.save_pretrained(folder / "tokenizer")
    ids = dict.fromkeys(("pad", "bos", "eos", "cls", "sep"), 0)
    config = ModernBertConfig(
        vocab_size=len(tokenizer),
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        **{f"{token}_token_id": id for token, id in ids.items()},
    )
    config.save_pretrained(folder / "encoder")
    torch.manual_seed(seed)
    model = DecisionModel(ModernBertModel(config), head_layers=1, n_act=1)
    save_file(model.state_dict(), folder / "model.safetensors")
    facts = {"encoder": "tiny", "head_layers": 1, "max_len": max_len, "head_max_len": 192}
    (folder / "rl_agent_config.json").write_text(json.dumps(facts | {"act_costs": {}}))
    return str(folder)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    lengths = zip(NAMES, (512, 1024, 512), strict=True)
    return {
        name: write_checkpoint(tmp_path_factory.mktemp(name), seed, max_len)
        for seed, (name, max_len) in enumerate(lengths)
    }


@pytest.fixture(autouse=True)
def _no_download(folders, monkeypatch):
    monkeypatch.setattr("laya.router.DEFAULT_MODELS", folders)


@contextmanager
def laya_server(folders):
    import uvicorn
    from laya.router import Router
    from laya.serve import create_app

    app = create_app(Router(models=folders, device="cpu"))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def url(folders):
    with laya_server(folders) as found:
        yield found


def by_id(path):
    """Without the field that only the server adds."""
    lines = {line["id"]: line for line in read_lines(path)[1]}
    for line in lines.values():
        del line["latency_ms"]
        for answer in line["prediction"].values():
            answer.pop("x_jev_confidence", None)
    return lines


@pytest.mark.parametrize("flags", [["--model", "english"], PUBLISHED], ids=["512", "8192"])
@pytest.mark.parametrize("bench", ["nev", "web4", "wci"])
def test_both_routes_give_the_same_answers_and_cuts(bench, flags, url, reference, cli, tmp_path):
    data = {
        "nev": ["--demo"],
        "web4": ["--data", reference / "web4/data/v1", "--split", "test", "--sample", 4],
        "wci": ["--data", reference / "wci/upstream", "--config", "systemone", "--sample", 12],
    }[bench]
    served, own = (
        scored(cli, "run", bench, *data, "--engine", engine, *flags, "--out", tmp_path / name)
        for engine, name in ((url, "served"), ("laya", "own"))
    )
    assert by_id(tmp_path / "served") == by_id(tmp_path / "own")
    assert {**served, "run": None} == {**own, "run": None}
    for name in ("served", "own"):
        assert read_lines(tmp_path / name)[0]["model"] == f"laya-rl-agent/{flags[1]}"
    n_cut = own["faults"].get("truncated_requests", 0)
    assert n_cut == own["run"]["truncated"] == served["run"]["truncated"]
    assert own["run"]["unanswered"] == {}
    if flags is PUBLISHED:
        assert n_cut == 0
        assert "settings:head_max_len=4096+max_len=8192" in own["signature"]
    elif bench == "wci":
        assert n_cut == 12


@pytest.mark.parametrize("in_process", [False, True])
def test_a_run_is_filed_under_the_checkpoints_that_answered(in_process, url, tmp_path):
    rows, out = list(step_rows(2)), tmp_path / "out.jsonl"
    rows[0].request["state"] = "Please open the first of the results that are on this page."
    rows[1].request["state"] = "Откройте первый результат на этой странице."
    engine = "laya" if in_process else url
    assert ask(rows[:1], engine, out)[1].meta["model"] == "laya-rl-agent/english"
    with pytest.warns(BenchWarning, match=r"more than one has answered.*--model"):
        lines, _ = ask(rows, engine, out, resume=True)
    assert [lines[id]["model"] for id in ("r0", "r1")] == ["english", "multilingual"]
    assert read_lines(out)[0]["model"] == "laya-rl-agent/english+multilingual"


def test_a_mistyped_name_is_not_taken_for_the_checkpoint(url):
    (row,) = step_rows(1)
    row.request["state"] = "Please open the first of the results that are on this page."
    assert ask([row], url, model="multilingul")[1].meta["model"] == "laya-rl-agent/english"
    with pytest.raises(BenchError, match=r"no checkpoint 'multilingul'.*multilingual"):
        ask([row], "laya", model="multilingul")


def test_a_folder_is_known_again_by_its_weights(folders, tmp_path):
    folder, out = write_checkpoint(tmp_path / "mine", 7, 512), tmp_path / "out.jsonl"
    assert ask(step_rows(1), "laya", out, model=folder)[1].meta["model"] == folder
    assert ask(step_rows(2), "laya", out, model=folder)[1].tally.reused == 1
    write_checkpoint(tmp_path / "mine", 8, 512)
    with pytest.raises(BenchError, match="another model's answers"):
        ask(step_rows(2), "laya", out, model=folder)
    with pytest.raises(BenchError, match="Cannot load Laya's checkpoint"):
        ask(step_rows(1), "laya", model=str(tmp_path))


@pytest.mark.parametrize("in_process", [False, True])
def test_options_that_do_not_fit_stop_the_run_with_the_flag(in_process, url):
    with pytest.raises(BenchError, match=r"Stopped.*--set max_len=8192"):
        ask(step_rows(30), "laya" if in_process else url, model="english", settings={"max_len": 9})


def test_without_the_package_the_engine_says_what_to_install(monkeypatch):
    monkeypatch.setattr("nevkit.inference.engines.laya.find_spec", lambda name: None)
    with pytest.raises(BenchError, match=r"pip install '\.\[laya\]'"):
        ask(step_rows(1), "laya")
