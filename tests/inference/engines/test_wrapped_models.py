"""A model inside the wrappers of a training script is the same engine as the bare one."""

import copy

import pytest

import nev_bench
import wci_bench

pytestmark = pytest.mark.model
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def pair():
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMOL, local_files_only=True)
    shape = {"n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": 8192, "initializer_range": 0.3}
    torch.manual_seed(0)
    config = AutoConfig.for_model("gpt2", vocab_size=len(tokenizer), **shape)
    return AutoModelForCausalLM.from_config(config), tokenizer


@pytest.fixture
def wrappers(tmp_path, monkeypatch):
    import torch
    from accelerate import Accelerator
    from accelerate.utils import compile_regions
    from torch.nn.parallel import DataParallel, DistributedDataParallel

    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/group", rank=0, world_size=1)
    yield {
        "parallel": DataParallel,
        "distributed": DistributedDataParallel,
        "compiled": lambda model: torch.compile(model, backend="eager"),
        "regions": lambda model: compile_regions(model, backend="eager"),
        "prepared": lambda model: Accelerator(cpu=True).prepare(model),
    }
    torch.distributed.destroy_process_group()


@pytest.mark.parametrize(
    "layers",
    [
        "parallel",
        "distributed",
        "compiled",
        "regions",
        "compiled distributed",
        "distributed compiled",
        "prepared parallel",
    ],
)
def test_a_wrapped_model_answers_as_the_bare_one(pair, wrappers, layers, tmp_path, capsys):
    model, out = copy.deepcopy(pair[0]), tmp_path / "out.jsonl"
    for layer in layers.split():
        model = wrappers[layer](model)
    ds = nev_bench.load(split="test", data_dir=nev_bench.DEMO, sample=1)
    bare = nev_bench.predict(ds, pair, out=out)[0]["prediction"]
    assert bare
    assert nev_bench.predict(ds, (model, pair[1]))[0]["prediction"] == bare
    nev_bench.predict(ds, (model, pair[1]), out=out)
    assert "1 answers reused, 0 asked for" in capsys.readouterr().err
    assert all(module.training for module in model.modules())


def test_a_wrapped_model_generates(pair, wrappers):
    ds = wci_bench.load(split="test", data_dir=wci_bench.DEMO, sample=1)
    bare, wrapped = (
        wci_bench.predict(ds, (model, pair[1]), settings={"max_tokens": 3})[0]["prediction"]
        for model in (pair[0], wrappers["parallel"](pair[0]))
    )
    assert wrapped == bare
    assert bare


def test_what_is_wrong_with_a_wrapped_model_is_said(pair, wrappers):
    ds, parallel = nev_bench.load(split="test", data_dir=nev_bench.DEMO), wrappers["parallel"]
    for engine, message in [
        (parallel(pair[0]), "A GPT2LMHeadModel is not an engine.*as a pair"),
        ((parallel(pair[0].transformer), pair[1]), "a GPT2Model, is not a causal language model"),
        (pair[::-1], r"\(model, tokenizer\) in that order"),
    ]:
        with pytest.raises(ValueError, match=message):
            nev_bench.predict(ds, engine)
