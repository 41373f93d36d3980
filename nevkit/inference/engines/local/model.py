"""A loaded causal language model."""

import inspect
from typing import Any

import torch

from nevkit.core import jsontext
from nevkit.core.errors import BenchError
from nevkit.inference.engines.base import Reply
from nevkit.inference.engines.local.prompts import PROMPT_VERSION, Prompter
from nevkit.inference.engines.local.weights import weights_digest

_CONTEXT_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
_UNSTATED_CONTEXT = 2048


class LocalModel:
    def __init__(self, network: Any, tokenizer: Any) -> None:
        if getattr(network.config, "is_encoder_decoder", False):
            raise BenchError(
                "A model with an encoder and a decoder is no engine. Wrap it in a function."
            )
        self.network, self.prompter = network, Prompter(tokenizer)
        self.name = str(network.config.name_or_path or type(network).__name__)
        self.config = network.config.get_text_config()
        stated = [getattr(self.config, key, None) for key in _CONTEXT_KEYS]
        # A tokenizer that does not know its limit states an enormous one.
        stated.append(tokenizer.model_max_length if tokenizer.model_max_length < 10**8 else None)
        self.context: int = next(filter(None, stated), _UNSTATED_CONTEXT)
        inner = network.get_base_model() if hasattr(network, "get_base_model") else network
        self.takes = frozenset(inspect.signature(inner.forward).parameters)

    def fingerprint(self) -> dict[str, Any]:
        return {
            "weights": weights_digest(self.network),
            "template": jsontext.digest(str(self.prompter.template))[:16],
            "prompt": PROMPT_VERSION,
        }

    def tensor(self, values: Any) -> Any:
        return torch.tensor(values, device=self.network.device)

    def too_long(self, n_tokens: int) -> Reply:
        detail = f"{n_tokens:,} tokens, and the model takes {self.context:,}"
        return Reply(error=f"refused (beyond the model's context): {detail}")
