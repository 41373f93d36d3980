"""System One answers from the likelihood that the model's whole reply is each option.

A request's state is encoded once, each question once, and its options together as a tree.
"""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer

from nevkit.core.errors import BenchError
from nevkit.inference.engines.answers import answers
from nevkit.inference.engines.base import Reply
from nevkit.inference.engines.local.model import LocalModel
from nevkit.inference.engines.local.prompts import question_text
from nevkit.systemone.protocol import options_of

Tokens = Sequence[int]
MAX_TREE = 512
"""Tokens in one pass. Each needs a whole row of logits."""


def answer(model: LocalModel, request: Mapping[str, Any]) -> Reply:
    prompts, replies, logits = {}, {}, {}
    for name, question in request["questions"].items():
        options = options_of(question)
        if len(options) == 1:
            logits[name] = [0.0]
        elif options:
            message = {"role": "user", "content": question_text(request["state"], question)}
            prompts[name] = model.prompter.prompt([message], enable_thinking=False)
            replies[name] = [model.prompter.reply(option) for option in options]
            if (length := len(prompts[name]) + max(map(len, replies[name]))) > model.context:
                return model.too_long(length)

    cache = None
    if shared := _n_shared(list(prompts.values())):
        _, cache = _forward(model, next(iter(prompts.values()))[:shared], None)
    for name, prompt in prompts.items():
        logits[name] = _likelihoods(model, cache, prompt[shared:], replies[name])
        if any(map(math.isnan, logits[name])):
            return Reply(error="failed (the model gave NaN)")
    n_tokens = shared + sum(len(prompt) - shared for prompt in prompts.values())
    return Reply(answers(request, logits=logits), input_tokens=n_tokens, output_tokens=0)


def _n_shared(prompts: list[list[int]]) -> int:
    """How many tokens all start with. Each keeps at least one of its own."""
    if len(prompts) < 2:
        return 0
    most = min(map(len, prompts)) - 1
    low, high = min(prompts), max(prompts)
    return next((index for index in range(most) if low[index] != high[index]), most)


def _likelihoods(
    model: LocalModel, shared: Any, question: Tokens, replies: Sequence[Tokens]
) -> list[float]:
    first, cache = _forward(model, question, _branch(shared))
    # The log-probabilities of the next token, for the tokens that follow each start of a reply.
    following: dict[tuple[int, ...], dict[int, float]] = {}
    for reply in replies:
        for length, token in enumerate(reply):
            following.setdefault(tuple(reply[:length]), {})[token] = 0.0

    def fill(start: tuple[int, ...], row: Any) -> None:
        tokens = list(following[start])
        following[start] = dict(zip(tokens, row[tokens].tolist(), strict=True))

    fill((), first[0])
    as_tree = _takes_trees(model, cache)
    for starts in _trees(replies, MAX_TREE if as_tree else 0):
        layout = _layout(model, starts, cache.get_seq_length()) if as_tree else {}
        tokens = [start[-1] for start in starts]
        rows, _ = _forward(model, tokens, _branch(cache), len(tokens), **layout)
        for start, row in zip(starts, rows, strict=True):
            fill(start, row)
    return [
        math.fsum(following[tuple(reply[:length])][token] for length, token in enumerate(reply))
        for reply in replies
    ]


def _trees(replies: Sequence[Tokens], size: int) -> list[list[tuple[int, ...]]]:
    """The starts of the replies, in groups of about `size` that hold each one's own starts."""
    trees: list[dict[tuple[int, ...], None]] = []
    for reply in replies:
        if not trees or len(trees[-1]) >= size:
            trees.append({})
        trees[-1] |= dict.fromkeys(tuple(reply[:length]) for length in range(1, len(reply)))
    return [list(tree) for tree in trees if tree]


def _layout(model: LocalModel, starts: list[tuple[int, ...]], past: int) -> dict[str, Any]:
    """Positions and a mask by which each token sees the prompt and its own reply only."""
    dtype = model.network.dtype
    index = {start: position for position, start in enumerate(starts)}
    mask = torch.zeros(len(starts), past + len(starts), dtype=dtype)
    mask[:, past:] = torch.finfo(dtype).min
    for position, start in enumerate(starts):
        mask[position, [past + index[start[: n + 1]] for n in range(len(start))]] = 0
    return {
        "attention_mask": mask[None, None].to(model.network.device),
        "position_ids": model.tensor([[past + len(start) - 1 for start in starts]]),
    }


def _forward(
    model: LocalModel, tokens: Tokens, cache: Any, keep: int = 1, **layout: Any
) -> tuple[Any, Any]:
    """The log-probabilities after each of the last `keep` tokens, and the grown cache."""
    if "logits_to_keep" in model.takes:
        layout["logits_to_keep"] = keep
    # transformers 5 renames the argument.
    name = "cache" if "cache" in model.takes else "past_key_values"
    layout[name] = cache
    output = model.network(input_ids=model.tensor([list(tokens)]), use_cache=True, **layout)
    if (grown := getattr(output, name, None)) is None:
        raise BenchError(
            f"{model.name} keeps no attention cache, which scoring options needs. "
            "Wrap it in a function that calls answers()."
        )
    return output.logits[0, -keep:].float().log_softmax(-1), grown


def _branch(cache: Any) -> Any:
    """A cache that can grow and leave this one as it is."""
    if not _is_plain(cache):
        return copy.deepcopy(cache)
    # A plain layer grows into new tensors, so the old ones can be shared.
    branch = copy.copy(cache)
    branch.layers = [copy.copy(layer) for layer in cache.layers]
    return branch


def _is_plain(cache: Any) -> bool:
    layers = getattr(cache, "layers", ())
    return bool(layers) and all(type(layer) is DynamicLayer for layer in layers)


def _takes_trees(model: LocalModel, cache: Any) -> bool:
    """Sliding windows, ALiBi and recurrent layers go by a token's place in the sequence."""
    return (
        _is_plain(cache)
        and "position_ids" in model.takes
        and model.config._attn_implementation in ("sdpa", "eager")
        and not any(getattr(model.config, key, None) for key in ("alibi", "window_size"))
    )
