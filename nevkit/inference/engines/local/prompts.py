"""Requests as tokens, in the model's own chat format."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from nevkit.core import jsontext
from nevkit.systemone.protocol import options_of

PROMPT_VERSION = 1
"""Part of a model's identity: raise it with any change to the wording below."""

Messages = Sequence[Mapping[str, Any]]
_SLOT = "NEVBENCHSLOT{}END"


def question_text(state: Any, question: Mapping[str, Any]) -> str:
    """The state comes first, so that all of a request's questions start with the same tokens."""
    options, criteria = options_of(question), question.get("criteria") or {}
    described = (
        criteria if isinstance(criteria, dict) else dict(zip(options, criteria, strict=False))
    )
    listed = [
        option if described.get(option) is None else f"{option}: {_text(described[option])}"
        for option in options
    ]
    return "\n".join(
        [
            f"State:\n{_text(state)}\n",
            f"Question:\n{_text(question.get('instructions', ''))}\n",
            "Options:",
            *listed,
            "\nReply with the name of one option and nothing else.",
        ]
    )


class Prompter:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.template = getattr(tokenizer, "chat_template", None)
        added = getattr(tokenizer, "added_tokens_decoder", {}).values()
        self._special = {*tokenizer.all_special_tokens, *(t.content for t in added if t.special)}
        self.end_of_reply = self._end_of_reply()

    def prompt(self, messages: Messages, **switches: Any) -> list[int]:
        """Up to where the model's reply starts."""
        contents = [jsontext.encodable(_text(message["content"])) for message in messages]
        if not self.template:
            text = "\n\n".join([*contents, "Answer:"])
            return self._encode(text, literal=True, add_special_tokens=True)
        if not any(token in content for token in self._special for content in contents):
            return self._encode(self._render(messages, contents, switches))
        # Page text that spells a control token stays text, so it is encoded apart from the frame.
        slots = [_SLOT.format(index) for index in range(len(contents))]
        pieces = re.split(_SLOT.format(r"(\d+)"), self._render(messages, slots, switches))
        tokens = []
        for index, piece in enumerate(pieces):
            tokens += self._encode(contents[int(piece)], True) if index % 2 else self._encode(piece)
        return tokens

    def reply(self, option: str) -> list[int]:
        """The tokens of a reply that is this option and no more, so "1" does not match "12"."""
        lead, space = ("\n", "") if self.template else (":", " ")
        option = space + jsontext.encodable(option)
        # Some tokenizers put a space before a text that stands alone.
        before, both = self._encode(lead, True), self._encode(lead + option, True)
        joined = both[: len(before)] == before
        return [*(both[len(before) :] if joined else self._encode(option, True)), self.end_of_reply]

    def _end_of_reply(self) -> int:
        if not self.template:
            return self._encode("a\n")[-1]
        slot = _SLOT.format(0)
        talk = [{"role": "user", "content": "a"}, {"role": "assistant", "content": slot}]
        after = self.tokenizer.apply_chat_template(talk, tokenize=False).partition(slot)[2]
        closers = [token for token in self._special if after.strip().startswith(token)]
        if closers:
            return int(self.tokenizer.convert_tokens_to_ids(max(closers, key=len)))
        return int(self.tokenizer.eos_token_id)

    def _render(self, messages: Messages, contents: list[str], switches: Mapping[str, Any]) -> str:
        from jinja2 import TemplateError

        talk = [{**m, "content": content} for m, content in zip(messages, contents, strict=True)]
        options = {"tokenize": False, "add_generation_prompt": True, **switches}
        try:
            return str(self.tokenizer.apply_chat_template(talk, **options))
        except TemplateError:
            # Some templates have no system role.
            merged = [{"role": "user", "content": "\n\n".join(contents)}]
            return str(self.tokenizer.apply_chat_template(merged, **options))

    def _encode(
        self, text: str, literal: bool = False, add_special_tokens: bool = False
    ) -> list[int]:
        encoded = self.tokenizer(
            text,
            add_special_tokens=add_special_tokens,
            split_special_tokens=literal,
            truncation=False,
            verbose=False,
        )
        return list(encoded["input_ids"])


def _text(value: Any) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value)
