"""The pretrained encoder that a training starts from."""

import os
from contextlib import suppress
from pathlib import Path

import torch
import transformers
from huggingface_hub import metadata_load

from nevkit.core.errors import BenchError, quoted
from nevkit.inference.engines.encoder.model import CONFIG_KEY, MODEL_FORMAT, Encoder, trained_facts
from nevkit.inference.engines.encoder.shared import can_share
from nevkit.inference.engines.local.checkpoint import is_encoder, loading

_DROPOUTS = ("hidden_dropout_prob", "attention_probs_dropout_prob")


def load_base(name: str, seed: int) -> Encoder:
    """With a new head that gives one score, unless the base is an earlier training."""
    path = os.path.expanduser(name)
    with loading(name, "an encoder"):
        config = transformers.AutoConfig.from_pretrained(path, trust_remote_code=False)
        is_ours = bool(trained_facts(config, name))
        if not is_encoder(config):
            raise BenchError(
                f"{quoted(name)} is a {config.model_type} model. The base must be an encoder, such "
                "as BERT. For a causal model, `export` writes records for Kev's trainer."
            )
        layout = "shared" if can_share(config) else "pairs"
        # Dropout costs a processor much time, and a run this short does not need it.
        config.update({key: 0.0 for key in _DROPOUTS if hasattr(config, key)})
        config.update({CONFIG_KEY: {"format": MODEL_FORMAT, "layout": layout, "temperature": 1.0}})
        config.num_labels = 1
        tokenizer = transformers.AutoTokenizer.from_pretrained(path, trust_remote_code=False)
        transformers.set_seed(seed)
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            path,
            config=config,
            dtype=torch.float32,
            ignore_mismatched_sizes=True,
            trust_remote_code=False,
        )
    # A reranker's own head is so sure of its mistakes that it would learn little from them.
    for part, module in () if is_ours else network.named_modules():
        is_head = "pooler" in part or not part.startswith(network.base_model_prefix)
        if is_head and isinstance(module, torch.nn.Linear):
            module.reset_parameters()
    # Half of the weights, and words that training never meets must stay where the others are.
    network.get_input_embeddings().requires_grad_(False)
    return Encoder(network, tokenizer)


def about_base(name: str) -> dict[str, object]:
    """Its name, without any path of this machine, and the licence that its card states."""
    path, stated = os.path.expanduser(name), None
    with suppress(OSError, ValueError):
        card = transformers.utils.cached_file(path, "README.md")
        stated = ((card and metadata_load(card)) or {}).get("license")
    on_hub = not os.path.isdir(path)
    return {
        "name": name if on_hub else Path(path).resolve().name,
        "on_hub": on_hub,
        "license": stated if isinstance(stated, str) else None,
    }
