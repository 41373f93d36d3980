"""Loading a causal language model, and knowing it again."""

import inspect
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from nevkit.core import jsontext
from nevkit.core.errors import BenchError, quoted
from nevkit.inference.engines.base import Reply
from nevkit.inference.engines.local.prompts import PROMPT_VERSION, Prompter
from nevkit.inference.engines.local.weights import weights_digest
from nevkit.sources.cache import hub_cache

_OWN_HEAD = re.compile(r"(nev|kev)([-_]v?\d.*)?", re.IGNORECASE)
_CONTEXT_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
_UNSTATED_CONTEXT = 2048


class LocalModel:
    def __init__(self, network: Any, tokenizer: Any) -> None:
        if getattr(network.config, "is_encoder_decoder", False):
            raise BenchError(
                "Only causal language models can be engines. Wrap this one in a function."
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

    @classmethod
    def load(cls, name: str) -> "LocalModel":
        path = os.path.expanduser(name)
        own_head = os.path.exists(os.path.join(path, "head.pt"))
        if own_head or (not os.path.isdir(path) and _OWN_HEAD.fullmatch(name.rpartition("/")[2])):
            raise BenchError(
                f"{quoted(name)} is a Nev or Kev checkpoint, which answers through its own head. "
                "Serve it with kev.serve --port 8009, and give that address as the engine."
            )
        from transformers import AutoModelForCausalLM, AutoTokenizer

        device = (
            torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
        )
        try:
            tokenizer = AutoTokenizer.from_pretrained(path, trust_remote_code=False)
            # Most processors have no quick half-precision arithmetic.
            network = AutoModelForCausalLM.from_pretrained(
                path, dtype="auto" if device else torch.float32, trust_remote_code=False
            )
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            if fault := hub_cache().fault(error):
                raise fault from None
            cause = str(error).strip().partition("\n")[0][:300].rstrip(".")
            raise BenchError(
                f"Cannot load {quoted(name)} as a causal language model ({cause}). Check the name "
                "or the folder. A Nev or Kev checkpoint runs through kev.serve instead."
            ) from None
        return cls(network.to(device or "cpu"), tokenizer)

    def fingerprint(self) -> dict[str, Any]:
        return {
            "weights": weights_digest(self.network),
            "template": jsontext.digest(str(self.prompter.template))[:16],
            "prompt": PROMPT_VERSION,
        }

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Without dropout or gradients. A model that was training is left training."""
        training = [module for module in self.network.modules() if module.training]
        self.network.eval()
        try:
            with torch.no_grad():
                yield
        finally:
            for module in training:
                module.training = True

    def tensor(self, values: Any) -> Any:
        return torch.tensor(values, device=self.network.device)

    def too_long(self, n_tokens: int) -> Reply:
        detail = f"{n_tokens:,} tokens, and the model takes {self.context:,}"
        return Reply(error=f"refused (beyond the model's context): {detail}")
