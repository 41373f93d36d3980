"""Engines without a model. They read the prompt, and reply in the form that it asks for."""

import random
from collections.abc import Callable

from nevkit.benchmarks.wci.listed import Asked, Option, read_prompt
from nevkit.core import jsontext
from nevkit.core.benchmark import Baseline
from nevkit.core.row import Request
from nevkit.systemone.baselines import words


def _engine(pick: Callable[[Asked, str], Option], *, is_blind: bool = False) -> Baseline:
    def answer(request: Request) -> str:
        user = request["messages"][-1]["content"]
        asked = read_prompt(user)
        return asked.reply(pick(asked, user) if asked.options else None)

    return Baseline(answer, is_blind=is_blind)


def _randomly(asked: Asked, user: str) -> Option:
    return asked.options[int(random.Random(jsontext.digest(user)).random() * len(asked.options))]


def _lexically(asked: Asked, _: str) -> Option:
    goal = words(asked.goal)
    return max(asked.options, key=lambda option: len(goal & words(option.text)))


def _blindly(asked: Asked, _: str) -> Option:
    return max(asked.options, key=lambda option: option.singled_out)


BASELINES = {
    "random": _engine(_randomly, is_blind=True),
    "first": _engine(lambda asked, _: asked.options[0], is_blind=True),
    "lexical": _engine(_lexically),
    "goal-blind": _engine(_blindly, is_blind=True),
}
