"""Setting a server's count of a prompt's tokens against the prompt that it was sent."""

import re
from dataclasses import replace

from nevkit.core import jsontext
from nevkit.core.cuts import SMALLEST_CONTEXT
from nevkit.core.row import Request
from nevkit.inference.engines.base import Reply
from nevkit.systemone.baselines import strings_in

_WORD = re.compile("[A-Za-z]+|[0-9]+")
_MOST_CHARACTERS_PER_TOKEN = 6


def measured(reply: Reply, request: Request) -> Reply:
    """With the prompt's length, and marked as cut if so few tokens cannot hold it.

    A server that says whether it cut the prompt is believed.
    """
    tokens = reply.input_tokens or 0
    if reply.truncated is not None or tokens < SMALLEST_CONTEXT:
        return reply
    # Servers differ in whether they count keys and questions, and all count the state's text.
    text = " ".join(strings_in(request.get("messages", request.get("state"))))
    # Runs of spaces or dashes may be one token each, but no tokenizer joins words.
    is_cut = tokens * _MOST_CHARACTERS_PER_TOKEN < len(text) and tokens < len(_WORD.findall(text))
    length = len(text) if "messages" in request else len(jsontext.encoded(request))
    return replace(reply, truncated=is_cut or None, input_characters=length)
