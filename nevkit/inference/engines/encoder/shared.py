"""A BERT cross-encoder that reads a context once, however many options it has.

The context attends to itself. Each option starts with a `[CLS]` of its own, takes the positions
that follow the context, and attends to the context and to itself. So its score depends on no other
option. No token is padding, and the last layer works on the `[CLS]` tokens alone.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch.nn.functional import scaled_dot_product_attention

from nevkit.inference.engines.encoder.tokens import Encoded, Template

_BLOCK_TOKENS = 160
"""Options share an attention call up to this size. A larger one is mostly masked."""
_PASS_TOKENS = 2048
"""More options than this are read in several passes, so that memory does not grow with them."""


class _Block(NamedTuple):
    """Tokens that lie together: a context, or some of its options."""

    size: int
    context: int | None = None
    """For options, the place of their context among the blocks."""
    mask: Any = None
    starts: Any = None


def can_share(config: Any) -> bool:
    is_absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    return config.model_type == "bert" and is_absolute and config.type_vocab_size > 1


def score_shared(network: Any, template: Template, batch: Sequence[Encoded]) -> Any:
    passes: list[list[Encoded]] = [[]]
    size = 0
    for encoded in batch:
        for texts in _chunks(encoded.texts, _PASS_TOKENS):
            if size > _PASS_TOKENS:
                passes.append([])
                size = 0
            passes[-1].append(encoded._replace(texts=texts))
            size += len(encoded.context) + sum(map(len, texts))
    return torch.cat([_score(network, template, its) for its in passes])


def _score(network: Any, template: Template, batch: Sequence[Encoded]) -> Any:
    (first, last), device = template.filled([])[0], network.device
    tokens, types, positions, blocks = list[int](), list[int](), list[int](), list[_Block]()
    firsts = []
    for encoded in batch:
        context, n = len(blocks), len(encoded.context) + 2
        tokens += [first, *encoded.context, last]
        types += [0] * n
        positions += range(n)
        blocks.append(_Block(n))
        for texts in _chunks(encoded.texts, _BLOCK_TOKENS):
            for text in texts:
                firsts.append(len(tokens))
                tokens += [first, *text]
                types += [0] + [1] * len(text)
                positions += [0, *range(n, n + len(text))]
            blocks.append(_options_block([len(text) + 1 for text in texts], context, n, device))
    ids, kinds, places = torch.tensor([[tokens], [types], [positions]], device=device)
    states = network.bert.embeddings(input_ids=ids, token_type_ids=kinds, position_ids=places)[0]
    *layers, final = network.bert.encoder.layer
    for layer in layers:
        states = _layer(layer, states, blocks, None)
    states = _layer(final, states, blocks, torch.tensor(firsts, device=device))
    return network.classifier(network.bert.pooler(states[:, None]))[:, 0].float()


def _chunks(texts: Sequence[list[int]], most: int) -> Iterator[list[list[int]]]:
    chunk, size = list[list[int]](), 0
    for text in texts:
        if chunk and size + len(text) > most:
            yield chunk
            chunk, size = [], 0
        chunk.append(text)
        size += len(text) + 1
    yield chunk


def _options_block(sizes: Sequence[int], context: int, n_context: int, device: Any) -> _Block:
    owners = torch.repeat_interleave(torch.tensor(sizes))
    mask = torch.ones(len(owners), n_context + len(owners), dtype=torch.bool)
    mask[:, n_context:] = owners[:, None] == owners
    starts = torch.tensor([0, *accumulate(sizes[:-1])], device=device)
    return _Block(len(owners), context, mask.to(device), starts)


def _layer(layer: Any, states: Any, blocks: Sequence[_Block], only: Any) -> Any:
    """The new states of all tokens, or of `only` the first of each option."""
    attention, sizes = layer.attention.self, [block.size for block in blocks]
    asking = states if only is None else states[only]

    def by_block(projected: Any, sizes: Sequence[int]) -> Any:
        heads = projected.unflatten(1, (attention.num_attention_heads, -1))
        return heads.transpose(0, 1)[None].split(sizes, dim=2)

    firsts = [0 if block.starts is None else len(block.starts) for block in blocks]
    queries = by_block(attention.query(asking), sizes if only is None else firsts)
    keys, values = by_block(attention.key(states), sizes), by_block(attention.value(states), sizes)
    attended = []
    for block, query, key, value in zip(blocks, queries, keys, values, strict=True):
        mask = block.mask
        if block.context is not None:
            key = torch.cat([keys[block.context], key], dim=2)
            value = torch.cat([values[block.context], value], dim=2)
            mask = mask if only is None else mask[block.starts]
        elif only is not None:
            continue
        attended.append(scaled_dot_product_attention(query, key, value, mask)[0].transpose(0, 1))
    mixed = layer.attention.output(torch.cat(attended).flatten(1), asking)
    return layer.output(layer.intermediate(mixed), mixed)
