"""Scoring texts against their contexts, with a cross-encoder or with an embedding model."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from nevkit.inference.engines.encoder.tokens import Encoded, Template

Scorer = Callable[[Any, Template, Sequence[Encoded]], Any]
"""From a network to one tensor, with a logit for each text of each context in turn."""

_TOKENS_AT_ONCE = 2048
_SHARPNESS = 20.0
"""Cosines become logits as sentence-transformers scales them for training."""
_WEIGHT_OF_THE_REST = 0.25


def score_pairs(network: Any, template: Template, batch: Sequence[Encoded]) -> Any:
    def logit(inputs: dict[str, Any]) -> Any:
        logits = network(**inputs).logits.float()
        return logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]

    pairs = [template.filled(its.context, text) for its in batch for text in its.texts]
    return _in_batches(logit, pairs, template, network.device)


def embedding_scorer(pooling: str) -> Scorer:
    def score(network: Any, template: Template, batch: Sequence[Encoded]) -> Any:
        def embed(inputs: dict[str, Any]) -> Any:
            states, mask = network(**inputs).last_hidden_state.float(), inputs["attention_mask"]
            if pooling == "mean":
                return _unit((states * mask[..., None]).sum(1))
            return _unit(states[range(len(states)), 0 if pooling == "cls" else mask.sum(1) - 1])

        # In one text, a page would drown the instruction.
        texts = [
            [its.context[: its.n_instruction], its.context[its.n_instruction :], *its.texts]
            for its in batch
        ]
        distinct = list(dict.fromkeys(tuple(text) for its in texts for text in its))
        filled = [template.filled(text or [template.pad]) for text in distinct]
        vectors = dict(
            zip(distinct, _in_batches(embed, filled, template, network.device), strict=True)
        )
        logits = []
        for instruction, rest, *options in texts:
            query = vectors[tuple(instruction)] * bool(instruction)
            query = _unit(query + _WEIGHT_OF_THE_REST * bool(rest) * vectors[tuple(rest)])
            logits.append(torch.stack([vectors[tuple(its)] for its in options]) @ query)
        return torch.cat(logits) * _SHARPNESS

    return score


def _unit(vectors: Any) -> Any:
    return torch.nn.functional.normalize(vectors, dim=-1)


def _in_batches(
    run: Callable[[dict[str, Any]], Any],
    texts: Sequence[tuple[list[int], list[int]]],
    template: Template,
    device: Any,
) -> Any:
    """Texts of a like length go together, so that little is padding."""
    order = sorted(range(len(texts)), key=lambda at: -len(texts[at][0]))
    outputs, start = [], 0
    while start < len(order):
        width = len(texts[order[start]][0])
        rows = [texts[at] for at in order[start : start + max(_TOKENS_AT_ONCE // width, 1)]]
        columns = {
            "input_ids": [ids + [template.pad] * (width - len(ids)) for ids, _ in rows],
            "attention_mask": [[1] * len(ids) + [0] * (width - len(ids)) for ids, _ in rows],
        }
        if template.has_types:
            columns["token_type_ids"] = [types + [0] * (width - len(types)) for _, types in rows]
        outputs.append(run({key: torch.tensor(its, device=device) for key, its in columns.items()}))
        start += len(rows)
    return torch.cat(outputs)[torch.tensor(order, device=device).argsort()]
