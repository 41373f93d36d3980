"""Texts as tokens, cut to what an encoder is given."""

from collections.abc import Sequence
from typing import Any, NamedTuple

CONTEXT_TOKENS, OPTION_TOKENS = 160, 64
_CHARACTERS_PER_TOKEN = 24
"""No more of a text is tokenised, so that an enormous one costs no more than a long one."""


class Encoded(NamedTuple):
    """A context, and the texts that are scored against it. None has special tokens."""

    context: list[int]
    texts: list[list[int]]
    n_instruction: int
    """How many of the context's tokens are the instruction's."""
    shortened: bool
    is_instruction_cut: bool


def encode(tokenizer: Any, instruction: str, rest: str, texts: Sequence[str]) -> Encoded:
    # A model with a shorter reach gives up context first.
    limit = min(CONTEXT_TOKENS, max(tokenizer.model_max_length - OPTION_TOKENS - 4, 16))
    given = [instruction, rest, *texts]
    limits = [limit, limit, *[OPTION_TOKENS] * len(texts)]
    starts = [text[: n * _CHARACTERS_PER_TOKEN] for text, n in zip(given, limits, strict=True)]
    # A page that says "[SEP]" has only said some words.
    found = tokenizer(
        starts,
        add_special_tokens=False,
        split_special_tokens=True,
        return_attention_mask=False,
        return_token_type_ids=False,
        verbose=False,
    )
    first, second, *options = found["input_ids"]
    too_long = len(first + second) > limit or any(len(its) > OPTION_TOKENS for its in options)
    return Encoded(
        (first + second)[:limit],
        [its[:OPTION_TOKENS] for its in options],
        min(len(first), limit),
        too_long or starts != given,
        len(first) > limit or starts[0] != instruction,
    )


class Template:
    """Where a tokenizer puts its special tokens, as seen from what it makes of two words."""

    def __init__(self, tokenizer: Any) -> None:
        self.pad = tokenizer.pad_token_id or 0
        self._single, self._pair = tokenizer("a"), tokenizer("a", "b")
        self.has_types = "token_type_ids" in self._pair

    def filled(self, *texts: Sequence[int]) -> tuple[list[int], list[int]]:
        """The tokens of one text or of a pair, and their types."""
        sample, waiting = self._pair if texts[1:] else self._single, dict(enumerate(texts))
        kinds = sample.get("token_type_ids") or [0] * len(sample["input_ids"])
        tokens, types = list[int](), list[int]()
        for token, kind, at in zip(sample["input_ids"], kinds, sample.sequence_ids(), strict=True):
            added = [token] if at is None else waiting.pop(at, ())
            tokens += added
            types += [kind] * len(added)
        return tokens, types
