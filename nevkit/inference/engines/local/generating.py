"""Replies to chat prompts."""

from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.inference.engines.base import Reply
from nevkit.inference.engines.local.model import LocalModel
from nevkit.inference.engines.local.prompts import Messages


def generate(model: LocalModel, asked: Sequence[tuple[Messages, Mapping[str, Any]]]) -> list[Reply]:
    prompts = [model.prompter.prompt(messages) for messages, _ in asked]
    replies: dict[int, Reply] = {}
    alike: dict[tuple[int, float, float], list[int]] = {}
    for index, (prompt, (_, settings)) in enumerate(zip(prompts, asked, strict=True)):
        if (space := model.context - len(prompt)) < 1:
            replies[index] = model.too_long(len(prompt))
            continue
        limit = min(settings.get("max_tokens", space), space)
        key = limit, settings.get("temperature", 0), settings.get("top_p", 1.0)
        alike.setdefault(key, []).append(index)
    for key, indices in alike.items():
        generated = _generate(model, [prompts[index] for index in indices], *key)
        replies |= zip(indices, generated, strict=True)
    return [replies[index] for index in range(len(asked))]


def _generate(
    model: LocalModel, prompts: list[list[int]], limit: int, temperature: float, top_p: float
) -> list[Reply]:
    stops, width = _stops(model), max(map(len, prompts))
    pad = stops[0] if stops else 0
    # The checkpoint's own taste in decoding gives way to the benchmark's settings.
    sampling = {"temperature": float(temperature), "top_p": float(top_p), "top_k": 0}
    output = model.network.generate(
        input_ids=model.tensor([[pad] * (width - len(p)) + p for p in prompts]),
        attention_mask=model.tensor([[0] * (width - len(p)) + [1] * len(p) for p in prompts]),
        max_new_tokens=limit,
        eos_token_id=stops or None,
        pad_token_id=pad,
        do_sample=temperature > 0,
        num_beams=1,
        repetition_penalty=1.0,
        use_cache=True,
        return_dict_in_generate=False,
        **(sampling if temperature > 0 else {}),
    )
    replies = []
    for prompt, tokens in zip(prompts, output[:, width:].tolist(), strict=True):
        end = next((index for index, token in enumerate(tokens) if token in stops), None)
        replies.append(
            Reply(
                model.prompter.tokenizer.decode(tokens[:end], skip_special_tokens=True),
                input_tokens=len(prompt),
                output_tokens=len(tokens) if end is None else end + 1,
                finish_reason="length" if end is None else "stop",
            )
        )
    return replies


def _stops(model: LocalModel) -> list[int]:
    prompter, stated = model.prompter, model.network.generation_config.eos_token_id
    stops = [*(stated if isinstance(stated, list) else [stated]), prompter.tokenizer.eos_token_id]
    if prompter.template:
        stops.append(prompter.end_of_reply)
    return [token for token in dict.fromkeys(stops) if token is not None]
